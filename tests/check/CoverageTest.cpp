/// No empty list stands for "not analysed".
#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <regex>

using namespace irlens::test;

namespace {

using Strings = std::vector<std::string>;

const Strings methods = {"irlens/findings",      "irlens/callGraph",  "irlens/inlineHistory",
                         "irlens/cseCandidates", "irlens/nextAccess", "irlens/allocaHoists",
                         "irlens/fixAll"};

const std::string foreign = R"(func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = stablehlo.tanh %x : tensor<4xf32>
  %b = stablehlo.tanh %x : tensor<4xf32>
  %c = stablehlo.add %a, %b : tensor<4xf32>
  return %c : tensor<4xf32>
}
func.func @again(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = stablehlo.tanh %x : tensor<4xf32>
  %b = stablehlo.tanh %x : tensor<4xf32>
  %c = stablehlo.add %a, %b : tensor<4xf32>
  return %c : tensor<4xf32>
}
)";

const std::string sound = "func.func @sound() {\n  return\n}\n";

/// Such as `f notParsed`.
Strings summaryOf(const Json &undecided) {
  Strings lines;
  for (const Json &entry : undecided)
    lines.push_back(entry.value("function", "-") + " " + entry.at("code").get<std::string>());
  return lines;
}

Json counts(std::size_t total, std::size_t analysed) {
  return {{"total", total}, {"analysed", analysed}};
}

/// `text` has `total` functions with a body, and every method leaves out just those `expected`.
void checkUndecided(const std::string &text, std::size_t total, const Strings &expected) {
  CAPTURE(text);
  const std::size_t missing =
      std::ranges::count_if(expected, [](const std::string &line) { return line[0] != '-'; });
  for (const std::string &spelling :
       {text, "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n")}) {
    const std::string uri = sharedClient().open(spelling);
    for (const std::string &method : methods) {
      CAPTURE(method);
      CHECK(summaryOf(sharedClient().query(method, uri).at("undecided")) == expected);
    }
    CHECK(sharedClient().query("irlens/findings", uri).at("functions") ==
          counts(total, total - missing));
    sharedClient().close(uri);
  }
}

Outcome check(const std::string &text, CommandLine options) {
  options.insert(options.begin(), {"check", "-"});
  return runIrlens(options, {.input = text});
}

} // namespace

TEST_CASE("not analysed: functions in a dialect that is not loaded") {
  checkUndecided(foreign + sound, 3, {"twice unknownDialect", "again unknownDialect"});
  checkUndecided(R"(module attributes {"ttg.num-warps" = 4 : i32} {
      tt.func private @declared(i32)
      tt.func public @kernel(%p: !tt.ptr<f32>) attributes {noinline = false} {
        tt.return
      }
      hw.module @adder(in %a: i8, out sum: i8) {
        hw.output %a : i8
      }
      util.global private @weights : tensor<4xf32>
    })",
                 2, {"kernel unknownDialect", "adder unknownDialect"});
  checkUndecided("flow.executable private @dispatch {\n builtin.module {\n" + sound +
                     "func.func private @declared()\n}\n}\n" + sound,
                 2, {"sound unknownDialect"});
  checkUndecided("func.func @f(%m: memref<4x!acme.cell>) {\n  return\n}", 1, {"f unknownDialect"});
}

TEST_CASE("not analysed: functions with errors") {
  const std::string unverified = "func.func @wrong() -> i8 {\n  return\n}\n";
  checkUndecided(sound + unverified, 2, {"wrong notParsed"});
  checkUndecided("func.func @open() {\n  return\n" + sound, 2, {"open notParsed"});
  checkUndecided("func.func @f() {\n  call @gone() : () -> ()\n  return\n}", 1, {"f notParsed"});
  checkUndecided("module @a { module @b {\n" + unverified + "}\n" + sound + "}\n// -----\n" +
                     unverified,
                 3, {"wrong notParsed", "wrong notParsed"});
  checkUndecided(R"(spirv.module Logical GLSL450 {
      spirv.func @innocent() "None" { spirv.Return }
      spirv.func @guilty() "None" { spirv.Retur }
    })",
                 2, {"innocent notParsed", "guilty notParsed"});
  checkUndecided(
      R"("func.func"() <{sym_name = "declared", function_type = () -> oops}> ({}) : () -> ()
    "transform.named_sequence"() <{sym_name = "a b", function_type = () -> oops}> ({
      "transform.yield"() : () -> ()
    }) : () -> ())",
      1, {"a b notParsed"});
}

TEST_CASE("no slip of the keyboard makes a function vanish in silence") {
  const std::string lines = R"(  func.func @f(%a: i8 {x.y}) -> i8 attributes {z} {
    %b = arith.addi %a, %a : i8
    return %b : i8
  })";
  LspClient &client = sharedClient();
  const std::string uri = client.open("");
  for (const std::string &function : {lines, std::regex_replace(lines, std::regex("\n *"), " "),
                                      std::string("  func.func @f() { return }")})
    for (std::size_t at = function.find('@'); at < function.size(); ++at)
      for (const char *typed : {"", "?", "{", "(", "\""}) {
        const std::string text = "module {\n" + std::string(function).replace(at, 1, typed) +
                                 "\n  func.func @sound() {\n    return\n  }\n}\n";
        client.replaceAll(uri, text);
        const Json result = client.query("irlens/findings", uri, {{"kinds", Json::array()}});
        CHECK_MESSAGE(result["functions"]["total"] == 2, text);
      }
}

TEST_CASE("not analysed: the users of a broken alias, which gets the blame") {
  const std::string users =
      "!outer = tuple<!inner>\nfunc.func @f(%a: !outer) {\n  return\n}\n" + sound;
  checkUndecided("!fine = !acme.cell\n!inner = tensor<4xoops>\n" + users, 2, {"f notParsed"});
  checkUndecided("!inner = memref<4x!acme.cell>\n" + users, 2, {"f unknownDialect"});
  checkUndecided("#open = {a = 1\n  func.func @f() {\n    return\n  }\n", 1, {"f notParsed"});
  const Json entry =
      sharedClient()
          .query("irlens/nextAccess", sharedClient().open("\n!inner = oops\n" + users))["undecided"]
          .at(0);
  CHECK(entry["cause"]["start"]["line"] == 1);
  CHECK(contains(entry["message"].get<std::string>(), "@f was not analysed: line 2 has an error"));
}

TEST_CASE("the cause is where the diagnostic is") {
  const Json file =
      Json::parse(runIrlens({"check", "--format", "json",
                             sourceFolder() / "tests/documents/cases/parse_older_syntax.mlir"})
                      .out)["files"][0];
  // One of the four spellings is still right in MLIR 20.
  REQUIRE(file["undecided"].size() == (mlirVersion() >= 21 ? 4 : 3));
  for (const Json &entry : file["undecided"])
    CHECK(std::ranges::any_of(file["diagnostics"], [&](const Json &diagnostic) {
      return diagnostic["range"] == entry["cause"];
    }));
}

TEST_CASE("not analysed: ops outside any function, which are not counted") {
  const std::string loose = "%a = acme.make : i8\n%b = acme.make : i8\n";
  checkUndecided(loose, 0, {"- unknownDialect"});
  CHECK(contains(check(loose, {}).out, "but code outside functions was not analysed"));
}

TEST_CASE("not analysed: what MLIR does not survive") {
  checkUndecided(R"(func.func @fatal(%rows: memref<3x5xf64>) {
      linalg.reduce { arith.maximumf } dimensions = [1]
      return
    }
    )" + sound,
                 2, {"fatal crashed"});

  // MLIR 20's canonicalizer survives this.
  if (mlirVersion() < 21)
    return;
  const std::string uri = sharedClient().open(R"(func.func @f() { %x = arith.constant 1 : i32
      %on = vector.constant_mask [1] : vector<1xi1>
      %r = vector.mask %on, %x { vector.yield %x : i32 } : vector<1xi1> -> i32
      vector.print %r : i32
      return }
    func.func @caller() { call @f() : () -> ()
      return }
    )" + sound);
  const Strings both = {"f crashed", "caller crashed"};
  CHECK(summaryOf(sharedClient().query("irlens/inlineHistory", uri)["undecided"]) == both);
  const Json findings = sharedClient().query("irlens/findings", uri);
  CHECK(summaryOf(findings["undecided"]) == both);
  CHECK(findings["functions"] == counts(3, 1));
  CHECK(sharedClient().query("irlens/findings", uri, {{"kinds", {"cse"}}})["functions"] ==
        counts(3, 3));
}

TEST_CASE("analysed: unregistered ops in generic form, and the callers of a broken function") {
  checkUndecided(R"(func.func private @declared()
    func.func @f() { "acme.launch"() ({ "acme.end"() : () -> () }) : () -> ()
      return })",
                 1, {});
  checkUndecided("func.func @caller() {\n  call @wrong() : () -> ()\n  return\n}\n"
                 "func.func @wrong() {\n  oops\n}",
                 2, {"wrong notParsed"});
}

TEST_CASE("an unregistered function in generic form lacks only its calls") {
  const Marked marked(R"("tt.func"() ({
      ‸%unused = arith.constant 1 : i8
      "tt.return"() : () -> ()
    }) {sym_name = "kernel", function_type = () -> ()} : () -> ())");
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  const Strings kernel = {"kernel unknownDialect"};
  for (const char *method : {"irlens/callGraph", "irlens/inlineHistory", "irlens/findings"})
    CHECK(summaryOf(client.query(method, uri)["undecided"]) == kernel);
  CHECK(summaryOf(client.at("irlens/callGraph", uri, marked.point())["undecided"]) == kernel);
  const Json cse = client.query("irlens/findings", uri, {{"kinds", {"cse"}}});
  CHECK(cse["findings"].size() == 1);
  CHECK(cse["functions"] == counts(1, 1));
}

TEST_CASE("a range, a position and a hover get the function around them, until it is mended") {
  const Marked marked(R"(func.func @sound() {
  ‸return
}
«func.func @f(%cell: memref<i8>, %v: i8) {
  ‸memref.store %v, %cell[] : memref<i8>
  «acme.launch»
  return
}»
)");
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  const auto undecidedOn = [&](const std::string &method, std::uint32_t line) {
    return client.query(method, uri, {{"range", Range{{line, 0}, {line + 1, 0}}}})["undecided"];
  };
  for (const std::string &method : methods) {
    CAPTURE(method);
    CHECK(undecidedOn(method, 2).empty());
    CHECK(undecidedOn(method, 4).at(0)["range"] == Json(marked.ranges[0]));
    CHECK(undecidedOn(method, 4).at(0)["cause"] == Json(marked.ranges[1]));
  }
  for (const char *method : {"irlens/findings", "irlens/callGraph"}) {
    CHECK(client.at(method, uri, marked.points[0])["undecided"].empty());
    CHECK(client.at(method, uri, marked.points[1])["undecided"].size() == 1);
  }
  CHECK(client.errorOf("irlens/afterInlining", {{"textDocument", {{"uri", uri}}},
                                                {"position", marked.points[1]}})["message"] ==
        "@f was not analysed: dialect 'acme' is not loaded.");
  CHECK(contains(client.at("textDocument/hover", uri, marked.points[1]).dump(),
                 "was not analysed: dialect"));
  CHECK_FALSE(
      contains(client.at("textDocument/hover", uri, marked.points[0]).dump(), "not analysed"));

  client.change(uri, marked.ranges[1], "");
  for (const std::string &method : methods)
    CHECK(client.query(method, uri)["undecided"].empty());
}

TEST_CASE("every format of check says which functions were not analysed") {
  const std::string why = "@again was not analysed: dialect 'stablehlo' is not loaded.";
  for (const auto &[options, total] : {std::pair(CommandLine{}, 2U),
                                       {{"--only", "cse"}, 2U},
                                       {{"--only", "errors"}, 2U},
                                       {{"--function", "again"}, 1U}}) {
    const auto as = [&](const char *format) {
      CommandLine all = options;
      all.insert(all.end(), {"--format", format});
      const Outcome outcome = check(foreign, all);
      CHECK(outcome.status == 0);
      return outcome.out;
    };
    const std::string text = as("text");
    CHECK(contains(text, "-:7:1: note: " + why));
    CHECK(contains(text, total == 2
                             ? "0 findings in 1 file, but 2 of 2 functions were not analysed"
                             : "0 findings in 1 file, but 1 of 1 function was not analysed"));
    const Json file = Json::parse(as("json"))["files"][0];
    CHECK(file["functions"] == counts(total, 0));
    REQUIRE(file["undecided"].size() == total);
    CHECK(file["undecided"].back()["message"] == why);
    const Json sarif = Json::parse(as("sarif"))["runs"][0];
    CHECK(sarif["properties"]["functions"] == counts(total, 0));
    const Json notifications = sarif["invocations"].at(0)["toolExecutionNotifications"];
    REQUIRE(notifications.size() == total);
    CHECK(notifications.back()["message"]["text"] == why);
    CHECK(notifications.back()["locations"][0]["physicalLocation"]["region"]["startLine"] == 7);
  }
  CHECK_FALSE(contains(check(foreign + sound, {"--function", "sound"}).out, "not analysed"));
}

TEST_CASE("--fix and graph say so too") {
  const TempFolder folder;
  const std::string path = folder.write(
      "a.mlir", "func.func @f() {\n  %dead = arith.constant 1 : i8\n  return\n}\n" + foreign);
  const std::string report = runIrlens({"check", "--fix", path}).out;
  CHECK(contains(report, "but 2 of 3 functions were not analysed"));
  CHECK(contains(report, "a.mlir:4:1: note: @twice was not analysed"));
  const Outcome graph = runIrlens({"graph", path});
  CHECK(graph.status == 0);
  CHECK(contains(graph.out, "label=\"@twice was not analysed"));
  CHECK(contains(graph.err, "a.mlir:10:1: @again was not analysed"));
}

TEST_CASE("--function names one function of a foreign module, and a long list is cut short") {
  std::string text = "acme.library @all {\n";
  for (int index = 0; index < 30; ++index)
    text += "  acme.kernel @k" + std::to_string(index) + "() {\n    acme.end\n  }\n";
  text += "}\n";
  const std::string report = check(text, {}).out;
  CHECK(contains(report, "--all lists 10 more functions"));
  CHECK(contains(report, "30 of 30 functions"));
  CHECK(contains(check(text, {"--all"}).out, "@k29 was not"));
  const Json file =
      Json::parse(check(text, {"--function", "k7", "--format", "json"}).out)["files"][0];
  CHECK(summaryOf(file["undecided"]) == Strings{"k7 unknownDialect"});
}

TEST_CASE("what a dump leaves out is neither broken nor absent") {
  const std::string banner = "// -----// IR Dump After CSE (cse) //----- //\n";
  const std::string caller = R"(func.func private @live(%cell: memref<i8>, %v: i8) {
      call @elsewhere() : () -> ()
      memref.store %v, %cell[] : memref<i8>
      return
    }
    )";
  const std::string report = check(banner + caller, {}).out;
  CHECK(contains(report, "@elsewhere is not in this dump"));
  CHECK(contains(report, "0 errors"));
  for (const char *wrong : {"has errors", "unreachable", "deadStore", "callerDead", "not analysed"})
    CHECK_MESSAGE(!contains(report, wrong), wrong);

  LspClient &client = sharedClient();
  const std::string leaf = "func.func private @leaf() {\n  return\n}\n";
  const std::string uri = client.open(banner + leaf);
  CHECK(client.query("irlens/callGraph", uri)["nodes"].at(0)["reachable"] == true);
  CHECK(client.query("irlens/inlineHistory", uri)["functions"].at(0)["fate"] == "undecided");
  CHECK(contains(client.at("textDocument/hover", uri, {1, 2}).dump(),
                 "callers are not in this dump"));
  // A dump of a module has all the users of its private symbols, but not of its nested ones.
  CHECK(contains(check(banner + "module {\n" + leaf + "}", {}).out, "unreachable"));
  CHECK_FALSE(contains(check(banner + "module @inner { func.func nested @f() { return } }", {}).out,
                       "unreachable"));
}

TEST_CASE("a callee in a dialect that is not loaded is not said to have errors") {
  const std::string report = check("func.func @f() {\n  acme.launch\n  return\n}\n"
                                   "func.func @main() {\n  call @f() : () -> ()\n  return\n}",
                                   {})
                                 .out;
  CHECK(contains(report, "@f could not be read: dialect 'acme' is not loaded."));
  CHECK_FALSE(contains(report, "has errors"));
}

TEST_CASE("next access and the call graph say what a dump leaves out") {
  LspClient &client = sharedClient();
  const std::string uri = client.open(R"(// -----// IR Dump After CSE (cse) //----- //
    func.func private @f(%cell: memref<i8>, %v: i8) {
      memref.store %v, %cell[] : memref<i8>
      call @elsewhere(%cell) : (memref<i8>) -> ()
      memref.store %v, %cell[] : memref<i8>
      return
    })");
  for (const char *method : {"irlens/nextAccess", "irlens/findings"}) {
    const std::string answer = client.query(method, uri, {{"atLeast", "detail"}}).dump();
    CHECK(contains(answer, "@elsewhere is not in this dump, and may reach it"));
    CHECK_FALSE_MESSAGE(contains(answer, "could not be read, and"), answer);
  }
  CHECK(client.query("irlens/callGraph", uri)["undecided"].at(0)["message"] ==
        "@f was not analysed for its callees: @elsewhere is not in this dump.");
}

TEST_CASE("a lens counts the uses in functions that were not analysed") {
  LspClient &client = sharedClient();
  const std::string uri = client.open("func.func private @g() {\n  return\n}\n"
                                      "func.func @f() {\n  acme.call @g()\n  return\n}");
  CHECK(client.query("textDocument/codeLens", uri).at(0)["command"]["title"] ==
        "0 callers, 0 callees, 1 use not analysed");
}
