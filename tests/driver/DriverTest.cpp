// The helpers that every other test relies on, tried on programs other than irlens.
#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

using namespace irlens::test;

TEST_CASE("marks count UTF-16 code units and may nest") {
  const Marked marked("é😀«a«b»»\n‸c");
  CHECK(marked.text == "é😀ab\nc");
  CHECK(marked.ranges == std::vector<Range>{{{0, 3}, {0, 5}}, {{0, 4}, {0, 5}}});
  CHECK(marked.point() == Position{1, 0});
  CHECK(textAt(marked.text, marked.ranges[0]) == "ab");
  CHECK(textAt(marked.text, rangeOf(marked.text, "😀")) == "😀");
}

TEST_CASE("a run gives both outputs and the status, whatever their size") {
  const std::string large(1 << 20, 'x');
  const Outcome outcome = run({"sh", "-c", "cat; echo $WORD >&2; exit 3"},
                              {.input = large, .environment = {{"WORD", "oops"}}});
  CHECK(outcome.out == large);
  CHECK(outcome.err == "oops\n");
  CHECK(outcome.status == 3);
}

TEST_CASE("a program that never ends is an exception") {
  CHECK_THROWS(run({"sleep", "1000"}, {.timeout = std::chrono::milliseconds(10)}));
}

TEST_CASE("the client drives upstream's server") {
  LspClient client({.command = {llvmTool("mlir-lsp-server")}});
  const Marked marked("func.func @f(«%a»: i8) -> i8 {\n  return ‸%a : i8\n}\n");
  const std::string uri = client.open(marked.text);
  CHECK(client.diagnostics(uri).empty());
  const Json definitions = client.at("textDocument/definition", uri, marked.point());
  CHECK(definitions.at(0).at("range").get<Range>() == marked.range());
  client.replaceAll(uri, "func.func");
  CHECK(client.diagnostics(uri).size() == 1);
  CHECK(client.shutDown() == 0);
}
