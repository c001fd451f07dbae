#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <regex>

namespace irlens::test {
namespace {

using Strings = std::vector<std::string>;

Path caseNamed(const char *name) { return sourceFolder() / "tests/memory/cases" / name; }

/// Such as `7 leak`, for each line that ends in a code.
Strings markedIn(const std::string &text) {
  Strings marks;
  int line = 0;
  for (const std::string_view each : split(text)) {
    ++line;
    for (const std::string code : {"useAfterFree", "doubleFree", "leak", "uninitialisedRead"})
      if (each.ends_with("// " + code))
        marks.push_back(std::to_string(line) + " " + code);
  }
  return marks;
}

Json findingsOf(const std::string &text, const char *kind) {
  const Json result = sharedClient().query("irlens/findings", sharedClient().open(text),
                                           {{"kinds", {kind}}, {"atLeast", "remark"}});
  REQUIRE_MESSAGE(result["undecided"].empty(), result["undecided"].dump());
  return result["findings"];
}

int lineOf(const Json &located) { return located["range"]["start"]["line"].get<int>() + 1; }

TEST_CASE("each marked line has its warning, and no other line has one") {
  const std::string text = readFile(caseNamed("misuse.mlir"));
  Strings found;
  for (const Json &finding : findingsOf(text, "memory")) {
    CHECK(finding["importance"] == "warning");
    found.push_back(std::to_string(lineOf(finding)) + " " + finding["code"].get<std::string>());
  }
  CHECK(found == markedIn(text));
}

TEST_CASE("so has each marked line of C") {
  const std::string llvmIr = outputOf({llvmTool("clang"), "-O0", "-gline-tables-only", "-w", "-S",
                                       "-emit-llvm", "-o", "-", caseNamed("misuse.c")});
  const std::string text = outputOf({llvmTool("mlir-translate"), "--import-llvm",
                                     "--mlir-print-debuginfo", "--mlir-print-local-scope"},
                                    {.input = llvmIr});
  const std::vector<std::string_view> lines = split(text);
  const std::regex location("misuse\\.c\":([0-9]+):");
  Strings found;
  for (const Json &finding : findingsOf(text, "memory")) {
    const std::string line(lines.at(lineOf(finding) - 1));
    std::smatch match;
    REQUIRE(std::regex_search(line, match, location));
    found.push_back(match.str(1) + " " + finding["code"].get<std::string>());
  }
  CHECK(found == markedIn(readFile(caseNamed("misuse.c"))));
}

TEST_CASE("a warning links the free and the allocation, in hints, hover and SARIF") {
  const std::string text = readFile(caseNamed("misuse.mlir"));
  const Json use = findingsOf(text, "memory").at(1);
  CHECK(use["message"] == "This memref.load uses %buf after it was freed on line 8.");
  REQUIRE(use["links"].size() == 2);
  CHECK(lineOf(use["links"][0]) == 8);
  CHECK(lineOf(use["links"][1]) == 6);

  LspClient &client = sharedClient();
  const std::string uri = client.open(text);
  const Json hints =
      client.query("textDocument/inlayHint", uri, {{"range", protocol::Range{{8, 0}, {9, 0}}}});
  CHECK(contains(hints.dump(), "use after free"));
  CHECK(contains(client.at("textDocument/hover", uri, {8, 10}).dump(), "after it was freed"));
  const Json sarif = Json::parse(
      runIrlens({"check", "--only", "memory", "--format", "sarif", caseNamed("misuse.mlir")}).out);
  const Json &results = sarif["runs"][0]["results"];
  CHECK(results.size() == markedIn(text).size());
  CHECK(results[1]["level"] == "warning");
  CHECK(results[1]["relatedLocations"].size() == 2);
}

TEST_CASE("the checker's share of the hints is what the analyser would give") {
  const std::string text = readFile(caseNamed("misuse.mlir"));
  const Json range = protocol::Range{{0, 0}, {100'000, 0}};
  LspClient client;
  // A text that is not open has no checker.
  const Json alone = client.request(
      "textDocument/inlayHint",
      {{"textDocument", {{"uri", "untitled:alone"}, {"text", text}}}, {"range", range}});
  const std::string uri = client.open(text);
  client.diagnostics(uri);
  const Json shared = client.query("textDocument/inlayHint", uri, {{"range", range}});
  CHECK(contains(shared.dump(), "use after free"));
  CHECK(contains(shared.dump(), "inlined"));
  CHECK(std::regex_replace(alone.dump(), std::regex("untitled:alone"), uri) == shared.dump());

  LspClient other;
  const Json rest{{"inlining", false}, {"cse", false}, {"deadStore", false}, {"alloca", false}};
  other.notify("workspace/didChangeConfiguration", {{"settings", {{"irlens", {{"hints", rest}}}}}});
  const std::string opened = other.open(text);
  other.diagnostics(opened);
  CHECK(other.query("textDocument/inlayHint", opened, {{"range", range}}).size() ==
        markedIn(text).size());
  CHECK(other.request("irlens/status")["perDocument"][0]["analyserParsedUnits"] == 0);
}

TEST_CASE("a store that a warning involves is not dead, and no fix erases it") {
  const std::string text = readFile(caseNamed("misuse.mlir"));
  CHECK(findingsOf(text, "nextAccess") == Json::array());
  LspClient &client = sharedClient();
  CHECK(client.query("irlens/fixAll", client.open(text), {{"kinds", {"nextAccess"}}})["fixed"] ==
        0);

  // Without the faulty use, the callee's store is dead.
  const std::size_t callee = text.find("func.func private @fill_and_release");
  const std::string alone = text.substr(callee, text.find("func.func @freed_by_callee") - callee);
  CHECK(findingsOf(alone, "nextAccess").size() == 1);

  // So is the last store to a variable that both arms have set.
  const std::size_t arms = text.find("llvm.func @sets_on_one_arm");
  std::string both = text.substr(arms, text.find("llvm.func @sets_the_other_half") - arms);
  both.insert(both.find("^skip:") + 6, "\n  llvm.store %v, %x : i32, !llvm.ptr");
  CHECK(findingsOf(both, "nextAccess").size() == 1);
}

TEST_CASE("lowering to LLVM keeps the warnings, and the peak") {
  const std::string text = outputOf({llvmTool("mlir-opt"), "--convert-to-llvm"}, {.input = R"(
func.func private @make() -> memref<25xf32> {
  %a = memref.alloc() : memref<25xf32>
  return %a : memref<25xf32>
}
func.func @f(%v: f32, %i: index) {
  %a = call @make() : () -> memref<25xf32>
  memref.dealloc %a : memref<25xf32>
  %b = memref.alloc() : memref<50xf32>
  memref.store %v, %a[%i] : memref<25xf32>
  return
}
func.func @g() {
  %a = memref.alloc() : memref<25xf32>
  memref.dealloc %a : memref<25xf32>
  %b = memref.alloc() : memref<50xf32>
  memref.dealloc %b : memref<50xf32>
  return
})"});
  Strings codes;
  for (const Json &finding : findingsOf(text, "memory"))
    codes.push_back(finding["code"]);
  CHECK(codes == Strings{"leak", "useAfterFree"});
  const Json buffers = sharedClient().query("irlens/buffers", sharedClient().open(text));
  CHECK(buffers["functions"].back()["peakBytes"] == 200);
}

TEST_CASE("a deep nest of loops stays within the budget") {
  constexpr int depth = 24;
  std::string text = "func.func @f(%a: memref<f32>, %n: index, %v: f32) {\n";
  for (int level = 0; level < depth; ++level)
    text += "affine.for %i" + std::to_string(level) + " = 0 to %n {\n";
  text += "memref.store %v, %a[] : memref<f32>\n" + std::string(depth, '}');
  const std::string free = "\nmemref.dealloc %a : memref<f32>";
  CHECK(findingsOf(text + free + free + "\nreturn\n}", "memory").size() == 1);
}

TEST_CASE("a warning follows an edit to the callee") {
  const Marked marked(R"(func.func private @done(%a: memref<f32>) {
  «memref.dealloc %a : memref<f32>»
  return
}
func.func @main(%a: memref<f32>) -> f32 {
  call @done(%a) : (memref<f32>) -> ()
  %r = memref.load %a[] : memref<f32>
  return %r : f32
})");
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  const auto count = [&] {
    return client.query("irlens/findings", uri, {{"kinds", {"memory"}}})["findings"].size();
  };
  CHECK(count() == 1);
  client.change(uri, marked.range(), "");
  CHECK(count() == 0);
}

} // namespace
} // namespace irlens::test
