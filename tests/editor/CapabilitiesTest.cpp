// What a client gets that can do less than the usual editors.
#include "tests/editor/Requests.h"

namespace irlens::test {
namespace {

using Strings = std::vector<std::string>;

LspClient clientWith(std::string_view features) {
  return LspClient({.capabilities = {{"textDocument", Json::parse(features)}}});
}

TEST_CASE("capabilities: options are offered only to a client that can take them") {
  const Json plain =
      clientWith(R"({"rename": {"prepareSupport": false}})").initializeResult()["capabilities"];
  CHECK(plain["renameProvider"] == true);
  CHECK(!plain.contains("codeActionProvider"));
  const Json rich = clientWith(R"({"rename": {"prepareSupport": true}, "codeAction":
      {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}})")
                        .initializeResult()["capabilities"];
  CHECK(rich["renameProvider"]["prepareProvider"] == true);
  CHECK(rich["codeActionProvider"]["resolveProvider"] == true);
}

TEST_CASE("capabilities: the outline is flat for a client that shows no trees") {
  LspClient client = clientWith(R"({"documentSymbol": {}})");
  const Opened file("module @m {\n  «func.func private @f()»\n}", {}, client);
  const Json symbols = file.ask("documentSymbol");
  REQUIRE(each<std::string>(symbols, "name") == Strings{"m", "f"});
  CHECK(symbols[1]["containerName"] == "m");
  CHECK(symbols[1]["location"] == Json{{"uri", file.uri}, {"range", file.range()}});
}

TEST_CASE("capabilities: a hover is plain text for a client that prefers it") {
  LspClient client = clientWith(R"({"hover": {"contentFormat": ["plaintext", "markdown"]}})");
  const Opened alias("‸#a_b = \"``` \\\\ *\"", {}, client);
  CHECK(alias.at("hover", alias.point())["contents"] ==
        Json{{"kind", "plaintext"}, {"value", "Attribute alias #a_b\n\n" + alias.text}});

  const Opened file(R"(func.func @f(%x: i32) -> (i32, i32) {
  %a_1 = arith.addi %x, %x : i32
  %b = ‸arith.addi %x, %x : i32
  return %a_1, %b : i32, i32
})",
                    {}, client);
  std::string text;
  do
    text = file.at("hover", file.point())["contents"]["value"];
  while (contains(text, "still running"));
  CHECK_MESSAGE(text.starts_with("CSE: "), text);
  CHECK_MESSAGE(contains(text, "\n- line 2: "), text);
  CHECK_MESSAGE(text.find_first_of("`*\\") == std::string::npos, text);
}

TEST_CASE("capabilities: notes join the message for a client that takes no related information") {
  const std::string text = "func.func private @f()\nfunc.func private @f()";
  const Opened rich(text);
  const Json whole = rich.client.diagnostics(rich.uri).at(0);
  const std::string note = whole.at("relatedInformation").at(0)["message"];

  LspClient client = clientWith(R"({"publishDiagnostics": {"versionSupport": true}})");
  const Json joined = client.diagnostics(client.open(text)).at(0);
  CHECK(!joined.contains("relatedInformation"));
  CHECK(joined["message"] == whole["message"].get<std::string>() + "\nline 1: " + note);
}

TEST_CASE("capabilities: completions have only the kinds that every client knows") {
  const Opened file("!t = i8\nfunc.func @f(%a: ‸) { %c = arith.constant ‸ }");
  const Opened constant("func.func @f() { %c = arith.constant ‸");
  for (const Opened *opened : {&file, &constant}) {
    const std::vector<int> kinds =
        each<int>(opened->at("completion", opened->points[0])["items"], "kind");
    REQUIRE(!kinds.empty());
    CHECK(std::ranges::max(kinds) <= 18);
  }
}

TEST_CASE("capabilities: the largest folds fill the client's limit") {
  LspClient client = clientWith(R"({"foldingRange": {"rangeLimit": 2}})");
  const std::string oneLine = "module { // " + std::string(200, 'x') + "\n}\n";
  const Opened file("module {\n\n}\n" + oneLine + "module {\n\n\n}\nmodule {\n\n\n\n}", {}, client);
  CHECK(each<int>(file.ask("foldingRange"), "startLine") == std::vector{5, 9});
}

TEST_CASE("capabilities: an edit names its version only if that is the client's own") {
  LspClient client(
      {.capabilities = R"({"workspace": {"workspaceEdit": {"documentChanges": true}}})"_json});
  const Opened file("func.func private ‸@f()", {}, client);
  Json params = {{"newName", "g"}};
  const Json edit = file.at("rename", file.point(), params).at("documentChanges").at(0);
  CHECK(edit["textDocument"] == Json{{"uri", file.uri}, {"version", 1}});
  CHECK(applied(file.text, edit["edits"]) == "func.func private @g()");

  params["textDocument"]["text"] = file.text;
  CHECK(client.at("textDocument/rename", "untitled:closed", file.point(), params)
            .contains("changes"));
}

TEST_CASE("capabilities: one of the wrong type costs only itself") {
  LspClient client = clientWith(R"({"hover": 3, "foldingRange": {"rangeLimit": "x"},
                                    "rename": {"prepareSupport": true}})");
  CHECK(client.initializeResult()["capabilities"]["renameProvider"].is_object());
}

TEST_CASE("capabilities: a client may resolve a lens that has its command already") {
  const Opened file("func.func private @f()");
  const Json lens = file.ask("codeLens").at(0);
  REQUIRE(lens.contains("command"));
  CHECK(file.client.request("codeLens/resolve", lens) == lens);
}

} // namespace
} // namespace irlens::test
