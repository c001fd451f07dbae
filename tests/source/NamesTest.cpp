#include "tests/source/Compiled.h"

using namespace irlens::test;

namespace {

std::string outlineNameOf(const std::string &symbol) {
  const std::string uri = sharedClient().open("func.func private @\"" + symbol + "\"()");
  return sharedClient().query("textDocument/documentSymbol", uri).at(0).at("name");
}

constexpr const char *overloads = R"(func.func @_ZN3geo4areaEi() { return }
func.func private @_ZN3geo4areaEf()
func.func @_ZN6Parser9parseTermEv() {
  call @_ZN3geo4areaEi() : () -> ()
  call @_ZN3geo4areaEf() : () -> ()
  return
})";

} // namespace

TEST_CASE("C++ and Rust symbols are demangled, and others are left alone") {
  CHECK(outlineNameOf("_ZNKSt6vectorIiSaIiEE4sizeEv") == "std::vector<...>::size");
  CHECK(outlineNameOf("_ZN4core3fmt5write17h0123456789abcdefE.llvm.12") == "core::fmt::write");
  CHECK(outlineNameOf("_ZN36_$LT$T$u20$as$u20$core..any..Any$GT$2id17h0123456789abcdefE") ==
        "<T as core::any::Any>::id");
  CHECK(outlineNameOf("_RNvNtCs1234_7mycrate3foo3bar") == "mycrate::foo::bar");
  CHECK(outlineNameOf("_RNvMC3geoNtB2_5Shape4area") == "geo::Shape::area");
  CHECK(outlineNameOf("_RNvMC3geoINtB2_4PairhE3sum") == "geo::Pair<...>::sum");
  CHECK(outlineNameOf("_RINvC1a1fFEuE") == "a::f::<...>");
  CHECK(outlineNameOf("_RINvC1a1fFEhE") == "a::f::<...>");
  for (const std::string symbol : {"main", "_R", "_Rx", "_Z", "_QXyz", "_QMaZb", "_QB", "_QQmain"})
    CHECK(outlineNameOf(symbol) == symbol);
}

TEST_CASE("a Rust symbol that doubles at each step stays as it is") {
  const std::string digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string path = "INvC1a1fThhE";
  for (std::size_t last = 8, step = 0; step < 60; ++step) {
    const std::string reference = {'B', digits[(last - 1) / 62], digits[(last - 1) % 62], '_'};
    last = path.size();
    path += "T" + reference + reference + "E";
  }
  CHECK(outlineNameOf("_R" + path + "E") == "_R" + path + "E");
}

TEST_CASE("Flang's procedures and variables have their Fortran names") {
  const std::string plugin = findFirPlugin().value_or("");
  if (plugin.empty())
    return;
  const Project project;
  project.write("heat.f90", R"(module heat
contains
  subroutine step(u)
    real :: u, flux
    flux = 1
    flux = 2
    call inner()
    u = flux
  contains
    subroutine inner()
    end subroutine
  end subroutine
end module
)");
  outputOf({llvmTool("flang"), "-fc1", "-emit-hlfir", "-mmlir", "--mlir-print-debuginfo",
            "heat.f90", "-o", "heat.mlir"},
           {.folder = project.path()});
  outputOf({llvmTool("flang"), "-g", "-S", "-emit-llvm", "heat.f90"}, {.folder = project.path()});
  for (const char *ir : {"heat.mlir", "heat.ll"}) {
    const auto explain = [&](const char *line) {
      return project.irlens({"explain", "--load-dialect-plugin", plugin, line, ir}).out;
    };
    CHECK_MESSAGE(contains(explain("heat.f90:5"), "'flux'"), ir);
    CHECK_MESSAGE(contains(explain("heat.f90:7"), "'heat::step::inner'"), ir);
  }
  CHECK(project.irlens({"check", "--function", "heat::step", "heat.ll"}).status == 0);
}

TEST_CASE("results have a display name beside the symbol, which tells overloads apart") {
  LspClient client;
  const std::string uri = client.open(overloads);
  const Json nodes = client.query("irlens/callGraph", uri)["nodes"];
  CHECK(nodes[0]["name"] == "_ZN3geo4areaEi");
  CHECK(nodes[0]["displayName"] == "geo::area(int)");
  CHECK(nodes[1]["displayName"] == "geo::area(float)");
  CHECK(nodes[2]["displayName"] == "Parser::parseTerm");
  const Json history = client.query("irlens/inlineHistory", uri);
  CHECK(history["functions"][1]["displayName"] == "Parser::parseTerm");
  CHECK(history["displayNames"]["_ZN3geo4areaEf"] == "geo::area(float)");
  CHECK(client.at("irlens/afterInlining", uri, {3, 3})["displayNames"]["_ZN6Parser9parseTermEv"] ==
        "Parser::parseTerm");
  CHECK(client.at("irlens/findings", uri, {3, 3})["findings"][0]["displayName"] ==
        "Parser::parseTerm");
}

TEST_CASE("a search finds a function by its name or its symbol") {
  LspClient client;
  client.open(overloads);
  for (const std::string query : {"Parser::parseTerm", "_ZN6Parser9parseTermEv"}) {
    const Json found = client.request("workspace/symbol", {{"query", query}});
    REQUIRE(found.size() == 1);
    CHECK(found[0]["name"] == query);
  }
}

TEST_CASE("an item of the call hierarchy is demangled, and is found again after an edit") {
  LspClient client;
  const std::string uri = client.open(overloads);
  const Json item = client.at("textDocument/prepareCallHierarchy", uri, {2, 12}).at(0);
  CHECK(item["name"] == "Parser::parseTerm");
  client.change(uri, {{0, 0}, {0, 0}}, "\n\n");
  const Json calls = client.request("callHierarchy/outgoingCalls", {{"item", item}});
  REQUIRE(calls.size() == 2);
  CHECK(calls[0]["to"]["name"] == "geo::area");
}

TEST_CASE("a value is named after a variable only where that is what the name is") {
  const auto messageFor = [](const std::string &value, const std::string &location) {
    const std::string uri =
        sharedClient().open("func.func @f(%x: i8) { " + value + " = arith.addi %x, %x : i8 loc(" +
                            location + ")\nreturn }");
    const std::string message = sharedClient().query(
        "irlens/findings", uri, {{"kinds", {"cse"}}})["findings"][0]["message"];
    return message.substr(0, message.find(" is never"));
  };
  CHECK(messageFor("%7", R"(callsite("acc"("k.py":1:1) at "k.py":2:1))") == "'acc' (%7)");
  CHECK(messageFor("%acc_3", R"("acc"("k.py":1:1))") == "%acc_3");
  CHECK(messageFor("%7", R"x("jit(f)/add"("k.py":1:1))x") == "%7");
  CHECK(messageFor("%7", R"("add"("frame"("k.py":1:1)))") == "%7");
}
