#include "tests/editor/Requests.h"
#include "tests/lit/Helpers.h"

using namespace irlens::test;

namespace {

using Strings = std::vector<std::string>;

const std::string functions = R"(
// About the first.
// CHECK-LABEL: func @first
// CHECK: stale
func.func @first(%count: index, %seed: i32) -> (i32, tensor<2x2xi32>) {
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> // CHECK: stale too
  %sum = scf.for %i = %count to %count step %count iter_args(%so_far = %seed) -> i32 {
    %left = arith.addi %so_far, %seed : i32 // A note.
    %right = arith.addi %so_far, %seed : i32
    %both = arith.muli %left, %right : i32
    scf.yield %both : i32
  }
  return %sum, %table : i32, tensor<2x2xi32>
}

// CHECK-LABEL: func @second
// CHECK: return
func.func @second(%flag: i1, %a: i32) -> i32 {
  %r = scf.if %flag -> i32 {
    %then = arith.addi %a, %a : i32
    scf.yield %then : i32
  } else {
    %else = arith.muli %a, %a : i32
    scf.yield %else : i32
  }
  cf.br ^next(%r : i32)
^next(%result: i32):
  return %result : i32
})";

std::string written(const std::string &text, const Json &params = Json::object()) {
  LspClient &client = sharedClient();
  return applied(text, client.query("irlens/writeChecks", client.open(text), params)["edits"]);
}

Json rangesOf(const Json &locations) {
  Json ranges = Json::array();
  for (const Json &location : locations)
    ranges.push_back(location["range"]);
  return ranges;
}

} // namespace

TEST_CASE("a code action writes the CHECK lines of one function, with the source's names") {
  const std::string text = "// RUN: mlir-opt %s --cse | FileCheck %s\n" + functions;
  LspClient client({.capabilities = Json::parse(R"({"textDocument": {"codeAction": {
    "dataSupport": true, "resolveSupport": {"properties": ["edit"]}}}})")});
  const std::string uri = client.open(text);
  const Json actions = client.query("textDocument/codeAction", uri,
                                    {{"range", irlens::protocol::Range{{4, 0}, {4, 0}}},
                                     {"context", {{"only", {"refactor.rewrite"}}}}});
  REQUIRE(actions.size() == 2);
  const std::string result =
      applied(text, client.request("codeAction/resolve", actions[0])["edit"]["changes"][uri]);
  INFO(result);
  CHECK(!passesInShell(text));
  CHECK(passesInShell(result));
  for (const char *part : {"%[[BOTH:.*]] = arith.muli %[[LEFT]], %[[LEFT]]",
                           "%[[SO_FAR]], %[[SEED]]", "// About the first.\n// CHECK-LABEL",
                           "// A note.", "// CHECK-LABEL: func @second\n// CHECK: return\n"})
    CHECK_MESSAGE(contains(result, part), part);
  CHECK(!contains(result, "stale"));
  CHECK(!passesInShell(replaced(result, "%both = arith.muli %left,", "%both = arith.muli %seed,")));
}

TEST_CASE("the CHECK lines of a file pass, and are not written twice") {
  for (const std::string &head : Strings{
           "// RUN: mlir-opt %s --canonicalize | FileCheck %s",
           "// RUN: mlir-opt %s --convert-scf-to-cf | mlir-opt | FileCheck %s --enable-var-scope",
           "// RUN: mlir-opt %s --mlir-print-op-generic | FileCheck %s",
           "// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK,PLAIN\n"
           "// RUN: mlir-opt %s --cse | FileCheck %s --check-prefixes=CHECK,CSE"}) {
    const std::string result = written(head + functions);
    INFO(result);
    CHECK(passesInShell(result));
    CHECK(written(result) == result);
  }
}

TEST_CASE("prose, and the lines for diagnostics and for 'not FileCheck', stay") {
  const std::string result = written(R"(// RUN: mlir-opt %s -mlir-print-debuginfo | FileCheck %s
// RUN: mlir-opt %s | not FileCheck %s --check-prefix=NEVER
// RUN: mlir-opt %s --print-op-stats 2>&1 | FileCheck %s --check-prefix=STATS
// NEVER: nothing
// STATS: Operations
/// CHECK: stale
// Why this matters. CHECK: stale
func.func @f(%a: i32) { return }
)");
  INFO(result);
  CHECK(passesInShell(result));
  CHECK(contains(result, "// NEVER: nothing\n// STATS: Operations\n// Why this matters.\n"));
}

TEST_CASE("a label's function also has the lines of the prefixes that are read with it") {
  const std::string result = written(R"(// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK,A
// RUN: mlir-opt %s -canonicalize | FileCheck %s --check-prefixes=CHECK,B
// CHECK-LABEL: @f
// A: stale
// B: stale
func.func @f() {
  %unused = arith.constant 1 : i8
  return
}
// CHECK-LABEL: @g
func.func @g() { return })",
                                     {{"position", irlens::protocol::Position{5, 0}}});
  CHECK_MESSAGE(passesInShell(result), result);
}

TEST_CASE("functions of one name in two modules have their own CHECK lines") {
  const Marked marked(R"(// RUN: mlir-opt %s | FileCheck %s
module @a {
  // CHECK-LABEL: func @f(
  func.func @f() { return }
}
module @b {
  // CHECK-LABEL: func @f(%
  func.func @‸f(%x: i8) { return }
})");
  const std::string result = written(marked.text, {{"position", marked.point()}});
  CHECK_MESSAGE(contains(result, "func @f(\n  func.func @f()"), result);
  CHECK(contains(result, "%[[X:[a-z0-9]+]]: i8"));
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  CHECK(applied(marked.text, client.at("textDocument/rename", uri, marked.point(),
                                       {{"newName", "g h"}})["changes"][uri]) ==
        replaced(marked.text, "@f(%", "@\"g h\"(%"));
}

TEST_CASE("--update keeps line ends, and the chunks that expect errors") {
  const std::string text =
      R"(// RUN: mlir-opt %s --split-input-file --verify-diagnostics --cse | FileCheck %s
func.func @same(%i: index) -> index {
  %j = affine.apply affine_map<(d) -> (d + 1)>(%i)
  return %j : index
}
// -----
func.func @bad() -> i32 {
  // expected-error @+1 {{has 0 operands}}
  return
}
// -----
func.func @same() { return })";
  const TempFolder folder;
  const std::string file = folder.write("a.mlir", replaced(text, "\n", "\r\n"));
  CHECK(runIrlens({"test", "--update", file}).status == 0);
  CHECK(readFile(file) == replaced(written(text), "\n", "\r\n"));
  CHECK(contains(written(text), "#map = affine_map"));
  CHECK(passesInShell(written(text)));
}

TEST_CASE("CHECK lines that would not pass are not written") {
  LspClient &client = sharedClient();
  const auto refusal = [&](const std::string &head) {
    const Json params = {{"textDocument", {{"uri", client.open(head + functions)}}}};
    return client.errorOf("irlens/writeChecks", params)["message"].get<std::string>();
  };
  CHECK(contains(
      refusal("// RUN: mlir-opt %s | FileCheck %s\n// RUN: mlir-opt %s -cse | FileCheck %s"),
      "share the prefix CHECK"));
  CHECK(
      contains(refusal("// RUN: mlir-opt %s | FileCheck %s --implicit-check-not=module"), "fails"));
  CHECK(contains(refusal("// RUN: mlir-opt %s | FileCheck %s\n// XFAIL: *"), "marked"));
  CHECK(contains(refusal("// RUN: mlir-opt %s -print-op-stats 2>&1 | FileCheck %s"), "a report"));
  CHECK(contains(refusal("// RUN: mlir-opt %s --nope | FileCheck %s"), "cannot be run"));
}

TEST_CASE("a variable leads to the definition that FileCheck would use") {
  const Marked marked(R"(// RUN: mlir-opt %s | FileCheck %s -DGIVEN=1 --enable-var-scope
// CHECK: %[[X:.*]] = é [[#%x,N:]] [[OLD:a]]
// CHECK-LABEL: f
// CHECK: é %[[«X»:[a-z]+]] = {{[[X]]}} [[Y:.*]]
// OTHER: [[X:.*]]
// CHECK-NEXT: [%[[«‸X»]]] [[Y]] [[GIVEN]] [[@LINE+1]] [[#@LINE]]
// CHECK{LITERAL}: [[X]] [[NO]]
// COM: CHECK: [[NO]]
// CHECK: [[«OLD»]] [[#M:]] [[#add(M,«K»)]]
func.func @f() { return })");
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  const auto ask = [&](const char *method, const Json &params = Json::object()) {
    return client.at(std::string("textDocument/") + method, uri, marked.point(), params);
  };
  CHECK(rangesOf(ask("definition")) == Json::array({marked.ranges[0]}));
  const Json both = Json::array({marked.ranges[0], marked.ranges[1]});
  CHECK(rangesOf(ask("references")) == both);
  CHECK(rangesOf(ask("rename", {{"newName", "SUM"}})["changes"][uri]) == both);
  for (const char *name : {"Y", "1X", "A B"})
    CHECK_THROWS(ask("rename", {{"newName", name}}));
  CHECK(rangesOf(client.diagnostics(uri)) == Json::array({marked.ranges[2], marked.ranges[3]}));
}

TEST_CASE("renaming a function renames it in the CHECK lines of its chunk") {
  const Marked marked(R"(// RUN: mlir-opt %s --split-input-file | FileCheck %s
// CHECK-LABEL: func @f(
func.func @‸f() { return }
// CHECK-LABEL: func @f2(
// CHECK: call @f()
func.func @f2() { call @f() : () -> () return }
// -----
// CHECK-LABEL: func @f(
func.func @f() { return })");
  LspClient &client = sharedClient();
  const std::string uri = client.open(marked.text);
  const std::size_t second = marked.text.find("// -----");
  CHECK(applied(marked.text, client.at("textDocument/rename", uri, marked.point(),
                                       {{"newName", "g"}})["changes"][uri]) ==
        replaced(marked.text.substr(0, second), "@f(", "@g(") + marked.text.substr(second));
}

TEST_CASE("an expected error is stale without a run only where no pass could give it") {
  const auto warnings = [](const std::string &flags) {
    LspClient &client = sharedClient();
    return placesOf(client.diagnostics(client.open("// RUN: mlir-opt %s " + flags +
                                                   "\n// expected-error @below {{x}}\nmodule {}")));
  };
  CHECK(warnings("--verify-diagnostics") == Strings{"2 staleExpectation"});
  CHECK(warnings("--verify-diagnostics -p 'builtin.module(cse)'") == Strings{"2 staleExpectation"});
  CHECK(warnings("--verify-diagnostics --one-shot-bufferize").empty());
  LspClient &client = sharedClient();
  Strings mixed = placesOf(
      client.diagnostics(client.open(readFile(sourceFolder() / "tests/lit/inputs/mixed.mlir"))));
  std::erase_if(mixed, [](const std::string &place) { return !contains(place, "stale"); });
  CHECK(mixed == Strings{"18 staleExpectation", "25 staleExpectation"});
}
