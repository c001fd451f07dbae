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
  CHECK(plain["codeActionProvider"] == true);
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

TEST_CASE("capabilities: a hover is plain text for a client that shows no Markdown") {
  LspClient client = clientWith(R"({"hover": {"contentFormat": ["plaintext"]}})");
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
  CHECK_MESSAGE(contains(text, "\nCSE: "), text);
  CHECK_MESSAGE(contains(text, "\n- line 2: "), text);
  CHECK_MESSAGE(text.find_first_of("`*\\") == std::string::npos, text);
}

TEST_CASE("capabilities: a client may resolve a lens that has its command already") {
  const Opened file("func.func private @f()");
  const Json lens = file.ask("codeLens").at(0);
  REQUIRE(lens.contains("command"));
  CHECK(file.client.request("codeLens/resolve", lens) == lens);
}

} // namespace
} // namespace irlens::test
