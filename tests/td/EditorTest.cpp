/// Documentation from `.td` files, as an editor sees it.

#include "tests/support/Files.h"
#include "tests/support/LspClient.h"
#include "tests/support/Marked.h"
#include "tests/support/Test.h"
#include "tests/td/Toy.h"

using namespace irlens::test;

namespace {

/// Files are read in the background, and an answer does not wait long for them.
std::string askUntil(LspClient &client, const char *method, const std::string &text,
                     const std::string &wanted) {
  const Marked marked(text);
  const std::string uri = client.open(marked.text);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(60);
  std::string answer;
  while (!contains(answer, wanted) && Clock::now() < deadline) {
    const Json result = client.at(method, uri, marked.point());
    answer = result.contains("contents") ? result["contents"]["value"].get<std::string>()
                                         : result.dump();
  }
  client.close(uri);
  REQUIRE_MESSAGE(contains(answer, wanted), answer);
  return answer;
}

constexpr const char *hover = "textDocument/hover";
constexpr const char *completion = "textDocument/completion";
constexpr const char *definition = "textDocument/definition";
const std::string useOfAdd = "func.func @f(%a: i32) {\n  %c = toy.‸add %a, %a\n  return\n}\n";

struct Workspace {
  Workspace() {
    folder.write("include/toy/Base.td", toyBase);
    ops = folder.write("include/toy/Ops.td", toyOps);
    client.request("initialize", {{"capabilities", Json::object()},
                                  {"workspaceFolders", {{{"uri", fileUri(folder.path())}}}}});
  }
  TempFolder folder;
  std::string ops;
  LspClient client{{.initialize = false}};
};

} // namespace

TEST_CASE("an op of the workspace has hover, completion and a definition, with no build") {
  Workspace workspace;
  const std::string shown = askUntil(workspace.client, hover, useOfAdd, "Adds two \\<numbers\\>");
  CHECK(contains(shown, "- Operands: `lhs` (32-bit signless integer), `rhs`"));
  CHECK(contains(shown, "```mlir\n%c = toy.add %a, %b\n```"));

  const Json place = Json::parse(askUntil(workspace.client, definition, useOfAdd, "Ops.td"));
  CHECK(place[0]["uri"] == fileUri(workspace.ops));
  CHECK(place[0]["range"]["start"] == Json(Position{1, 4}));

  const Json list = Json::parse(
      askUntil(workspace.client, completion, "func.func @f() {\n  toy.a‸\n}", "Adds two"));
  CHECK(list["items"].size() == 4);
  CHECK(list["items"][0]["textEdit"]["newText"] == "add");
  CHECK(list["items"][0]["textEdit"]["range"] == Json(Range{{1, 6}, {1, 7}}));
  askUntil(workspace.client, completion, "func.func @f() {\n  to‸\n}", R"("label":"toy")");
}

TEST_CASE("an edit of a .td file shows, and its text cannot become a link or HTML") {
  Workspace workspace;
  askUntil(workspace.client, hover, useOfAdd, "Adds two");
  workspace.folder.write("include/toy/Ops.td", R"(include "toy/Base.td"
def AddOp : Toy_Op<"add"> { let description = [{
  Changed ![seen](http://example.invalid/a.png) <img src=x> `a<b` ` [run](command:x)
  ```
  never closed
}]; })");
  const std::string shown = askUntil(workspace.client, hover, useOfAdd, "Changed");
  CHECK(
      contains(shown, "Changed !seen \\<img src=x\\> `a<b` \\` run\n\n```mlir\nnever closed\n```"));

  workspace.folder.write("include/toy/Ops.td",
                         "include \"toy/Base.td\"\ndef A : Toy_Op<\"add\", 1>;");
  CHECK(contains(askUntil(workspace.client, hover, useOfAdd, "could not be read"), "Ops.td:2: "));
}

TEST_CASE("--td-dir names a folder outside the workspace") {
  const Workspace project;
  LspClient client({.arguments = {"--td-dir", project.folder.path()}});
  askUntil(client, hover, useOfAdd, "Adds two");
  const Outcome refused = runIrlens({"check", "--td-dir", project.ops, project.ops});
  CHECK(contains(refused.err, "there is no such folder"));
}

TEST_CASE("upstream ops are documented, also those written without their dialect") {
  LspClient &client = sharedClient();
  askUntil(client, hover, "func.func @f(%a: i32) {\n  %c = arith.‸muli %a, %a : i32\n  return\n}",
           "- Operands: `lhs`");
  askUntil(client, hover, "func.func @f() {\n  ‸return\n}", "Function return operation");
  askUntil(client, definition, "‸module {}", "BuiltinOps.td");
  askUntil(client, completion, "func.func @f() {\n  \"scf.‸\n}", "`lowerBound`");
}

TEST_CASE("each op that MLIR registers has its record") {
  for (const std::string dialect : {"affine", "gpu", "linalg", "llvm", "tosa", "transform"}) {
    const Json list =
        Json::parse(askUntil(sharedClient(), completion, "func.func @f() {\n  " + dialect + ".‸\n}",
                             R"("isIncomplete":false)"));
    CHECK(list["items"].size() > 10);
    // The two DMA ops of `affine` are written in C++ alone.
    for (const Json &item : list["items"])
      CHECK_MESSAGE((item.contains("documentation") || contains(item.dump(), "test") ||
                     (dialect == "affine" && contains(item.dump(), "dma_"))),
                    item.dump());
  }
}
