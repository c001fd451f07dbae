#include "tests/daemon/Fixtures.h"
#include "tests/editor/Requests.h"

#include <algorithm>

namespace irlens::test {
namespace {

using Strings = std::vector<std::string>;

constexpr std::string_view everyFinding = R"(func.func private @twice(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func @main(%n: i32, %m: memref<i32>) -> i32 {
  %a = ‸call @twice(%n) : (i32) -> i32
  «%b = arith.muli %a, %a : i32»
  %c = ‸arith.muli %a, %a : i32
  memref.store %b, %m[] : memref<i32>
  memref.store %c, %m[] : memref<i32>
  %d = memref.load %m[] : memref<i32>
  return %d : i32
})";

/// Asks again while a busy machine leaves the hover without the workers' part.
std::string hoverText(const Opened &file, Position position) {
  file.client.diagnostics(file.uri);
  while (true) {
    const Json hover = file.at("hover", position);
    std::string text = hover.is_null() ? "" : hover["contents"]["value"];
    if (!contains(text, "still running"))
      return text;
  }
}

void checkHover(std::string_view marked, const Strings &parts) {
  const Opened file(marked);
  const std::string text = hoverText(file, file.point());
  for (const std::string &part : parts)
    CHECK_MESSAGE(contains(text, part), text, " lacks ", part);
}

Json completions(const Opened &file) {
  file.client.diagnostics(file.uri);
  Json list;
  do
    list = file.at("completion", file.point());
  while (list["isIncomplete"]);
  return list["items"];
}

void checkCompletion(std::string_view marked, const Strings &offered,
                     const Strings &withheld = {}) {
  const Strings labels = each<std::string>(completions(Opened(marked)), "label");
  INFO(marked);
  for (const std::string &label : offered)
    CHECK_MESSAGE(std::ranges::count(labels, label) == 1, label);
  for (const std::string &label : withheld)
    CHECK_MESSAGE(std::ranges::count(labels, label) == 0, label);
}

Json hints(const Opened &file) {
  return file.ask("inlayHint", {{"range", Range{{0, 0}, {99, 0}}}});
}

std::vector<int> hintLines(const Opened &file) {
  std::vector<int> lines;
  for (const Json &hint : hints(file))
    lines.push_back(hint["position"]["line"]);
  return lines;
}

/// Each as `text:type.modifier`.
Strings decodeTokens(const Opened &file, const Json &tokens) {
  const Json &legend =
      file.client.initializeResult()["capabilities"]["semanticTokensProvider"]["legend"];
  const std::vector<std::uint32_t> data = tokens["data"];
  Strings decoded;
  Position start;
  for (std::size_t at = 0; at < data.size(); at += 5) {
    start = {start.line + data[at], data[at + 1] + (data[at] == 0 ? start.character : 0)};
    std::string token = textAt(file.text, {start, {start.line, start.character + data[at + 2]}});
    token += ':' + legend["tokenTypes"][data[at + 3]].get<std::string>();
    for (std::size_t bit = 0; bit < legend["tokenModifiers"].size(); ++bit)
      if ((data[at + 4] >> bit & 1) != 0)
        token += '.' + legend["tokenModifiers"][bit].get<std::string>();
    decoded.push_back(token);
  }
  return decoded;
}

TEST_CASE("tokens keep their places after wide characters and any line end") {
  const auto textWith = [](const std::string &lineEnd) {
    return "%a = \"x.\U0001F600\"() {b = \"\u00e9\"} : () -> i8" + lineEnd +
           "%c = \"x.y\"(%a) : (i8) -> i1" + lineEnd + "// d";
  };
  const Opened file(textWith("\n"));
  for (const char *lineEnd : {"\r", "\r\n"})
    CHECK(Opened(textWith(lineEnd)).ask("semanticTokens/full") == file.ask("semanticTokens/full"));
  CHECK(decodeTokens(file, file.ask("semanticTokens/full")) ==
        Strings{"%a:variable.declaration", "\"x.\U0001F600\":keyword", "b:property",
                "\"\u00e9\":string", "i8:type", "%c:variable.declaration", "\"x.y\":keyword",
                "%a:variable", "i8:type", "i1:type", "// d:comment"});
}

TEST_CASE("a place in another file stays within LSP's integers") {
  const Opened file(R"(‸"a.b"() : () -> () loc("/x.c":4294967295:0))");
  CHECK(file.at("definition", file.point()).at(0)["range"]["start"]["line"] == INT32_MAX - 1);
}

TEST_CASE("hover describes ops, values, blocks, symbols and aliases") {
  checkHover("func.func @f(%left: i8) { %sum = ‸arith.addi %left, %left {note} : i8 return }",
             {R"(%sum = "arith.addi"(%left, %left) <{overflowFlags)", "{note} : (i8, i8) -> i8"});
  checkHover(R"(%a, %p:2 = "a.b"() : () -> (i1, i8, f32) "a.c"(‸%p#1) : (f32) -> ())",
             {"`%p#1`: Result #2 of `a.b`", "Type: `f32`", "Uses: 1"});
  checkHover(R"(%a, ‸%p:2 = "a.b"() : () -> (i1, i8, f32))", {"#1 to #2", "Types: `i8, f32`"});
  checkHover("func.func @f(%a: i1, %b: f16) -> f16 { return ‸%b : f16 }",
             {"Argument #1", "`func.func`", "Type: `f16`"});
  checkHover("func.func @f() { cf.br ‸^a\n^a: cf.br ^b\n^b: cf.br ^a }",
             {"Block #1", "Predecessors: `^b`, `entry`", "Successors: `^b`"});
  checkHover("func.func private @g(i8)\nfunc.func @f(%a: i8) { call ‸@g(%a) : (i8) -> () return }",
             {"private `@g`", "(i8) -> ()"});
  checkHover("!e = i8\n!v = vector<2x!e>\nfunc.func private @f(‸!v)",
             {"Type alias", "!v = vector<2x!e>\n!e = i8"});
  CHECK(Opened("// a comment\nmodule {   }").at("hover", {0, 5}).is_null());
}

TEST_CASE("hover answers from the text in a broken function") {
  checkHover("func.func @f(%x: i8) {\n  %y = arith.muli %x, %x : i8\n  widget.use ‸%y,\n}",
             {"a result of `arith.muli`", "%y = arith.muli %x, %x : i8"});
}

TEST_CASE("hover shows the findings, as text") {
  const Opened file(everyFinding);
  CHECK(contains(hoverText(file, file.points[0]), "**Inlining:**"));
  const std::string duplicate = hoverText(file, file.points[1]);
  CHECK_MESSAGE(contains(duplicate, "%b"), duplicate);
  CHECK(contains(duplicate, "line 7"));
  checkHover(R"(func.func private @"[a](b)<i>"()
func.func @f() { ‸call @"[a](b)<i>"() : () -> () return })",
             {R"(\[a\](b)\<i\>)"});
  checkHover(R"(‸"a.b"() {text = "```"} : () -> ())", {"````mlir"});
}

TEST_CASE("hover does not wait for an analysis that never ends") {
  LspClient client;
  const Opened file(everyFinding, {}, client);
  CHECK(contains(hoverText(file, file.points[0]), "Inlining"));
  const FrozenWorkers workers(client, file.uri);
  const std::string text = file.at("hover", file.points[0])["contents"]["value"];
  workers.thaw();
  CHECK(contains(text, "@twice"));
  CHECK_MESSAGE(contains(text, "still running"), text);
}

TEST_CASE("hover does not unfold attributes that share their parts") {
  std::string text = "#a0 = [1]\n";
  for (int level = 1; level <= 14; ++level) {
    const std::string part = "#a" + std::to_string(level - 1);
    text.append("#a" + std::to_string(level)).append(" = [" + part).append(", " + part + "]\n");
  }
  checkHover(text + R"(‸"a.b"() {tree = #a14} : () -> ())", {"{tree = ...}"});
}

TEST_CASE("hints are quiet by default, link to their target and follow the settings") {
  LspClient client;
  const Opened file(everyFinding, {}, client);
  REQUIRE(hintLines(file) == std::vector{5, 7, 8});
  CHECK(hints(file)[1]["label"][0]["location"]["range"].get<Range>() == file.range());
  const auto set = [&](const Json &settings) {
    client.notify("workspace/didChangeConfiguration",
                  {{"settings", {{"irlens", {{"hints", settings}}}}}});
    return hintLines(file);
  };
  CHECK(set({{"inlining", false}}) == std::vector{7, 8});
  CHECK(set({{"cse", false}}) == std::vector{5, 8});
  CHECK(set({{"deadStore", false}}) == std::vector{5, 7});
  CHECK(set({{"deadStore", false}, {"nextAccess", true}}) == std::vector{5, 7, 8, 9, 10});
}

TEST_CASE("semantic tokens") {
  const Opened file(R"(func.func @"é"(%x: i8) -> i8 { // note
  %a = arith.addi %x, %x : i8
«  %b = arith.addi %x, %x : i8
»  %c = arith.constant 7 : i8
  %d = arith.muli %a, %b : i8
  return %d : i8
})");
  const Strings all = decodeTokens(file, file.ask("semanticTokens/full"));
  for (const std::string token :
       {"func.func:keyword", "@\"é\":function.declaration", "// note:comment",
        "%x:parameter.declaration", "%b:variable", "7:number.deprecated.dead"})
    CHECK_MESSAGE(std::ranges::count(all, token) == 1, token);
  CHECK(decodeTokens(file, file.ask("semanticTokens/range", {{"range", file.range()}})) ==
        Strings{"%b:variable.declaration.deprecated.duplicate",
                "arith.addi:keyword.deprecated.duplicate", "%x:parameter.deprecated.duplicate",
                "%x:parameter.deprecated.duplicate", "i8:type.deprecated.duplicate"});
}

TEST_CASE("completion of a quoted symbol replaces its closing quote, and nothing else") {
  for (const char *call :
       {"«@\"‸\"»()", "«@\"a‸ b\"»()", "«@\"‸»\n", "«@\"a b\"‸»() {k = \"v\"}"}) {
    const Opened file(std::string("func.func private @\"a b\"()\nfunc.func @f() {\n  call ") +
                      call + "\n}");
    const Json items = completions(file);
    CHECK(each<std::string>(items, "label") == Strings{"@\"a b\"", "@\"f\""});
    CHECK(items[0]["textEdit"]["range"] == Json(file.ranges.at(0)));
  }
}

TEST_CASE("completion") {
  const std::string head =
      "#map = affine_map<() -> ()>\n!word = i32\nfunc.func private @\"a b\"()\n"
      "func.func @f(%arg: i8) {\n  %one = arith.constant 1 : i8\n  ";
  // An error above the cursor leaves the parser nothing to say.
  for (const std::string &start : {head, head + "oops ) \n  "}) {
    checkCompletion(start + "‸\n}", {"arith", "scf"}, {"%one"});
    checkCompletion(start + "%r = ar‸\n}", {"arith"});
    checkCompletion(start + "%r = arith.‸\n}", {"addi"}, {"load"});
    checkCompletion(start + "%r = \"llvm.intr.ab‸\n}", {"intr.abs"});
    checkCompletion(start + "%r = arith.addi %‸\n  %later = a.b\n}", {"%arg", "%one"},
                    {"%r", "%later"});
    checkCompletion(start + "%r = arith.addi %one, %one : ‸\n}", {"i4", "i32", "tensor", "!word"});
    checkCompletion(start + "\"a.b\"() : () -> !‸\n}", {"word", "llvm"}, {"map"});
    checkCompletion(start + "\"a.b\"() {key = #‸\n}", {"map", "gpu"}, {"word"});
    checkCompletion(start + "cf.br ^‸\n^exit:\n  return\n}", {"^exit"});
    checkCompletion(start + "call @‸\n}\nmodule @inner { func.func private @hidden() }",
                    {"@f", "@\"a b\"", "@inner"}, {"@hidden"});
  }
  checkCompletion(head + "ret‸\n}", {"return"});
  checkCompletion(head + "\"a.b\"() {key = ‸\n}", {"dense", "#map"});
  checkCompletion(head + "%r = arith.cmpi ‸\n}", {"slt"});
  checkCompletion(head + "a.b @m::@‸\n}\nmodule @m { func.func private @g() }", {"@g"}, {"@f"});
  checkCompletion(head + "scf.if %arg { %inner = a.b }\n  a.c %‸\n}", {"%one"}, {"%inner"});
  CHECK(completions(Opened(head + "// arith.‸\n}")).empty());

  const Opened file(head + "%r = arith.addi «%o‸»\n}");
  const Json nearest = completions(file).at(0);
  CHECK(nearest["textEdit"] == Json{{"range", file.range()}, {"newText", "%one"}});
  CHECK(contains(nearest["detail"].get<std::string>(), "i8"));
}

TEST_CASE("the expected-* action makes a test that mlir-opt passes") {
  const Opened file(R"(func.func @f(%x: i8) {
  %y = arith.addi %x, %x : i8
  %y = arith.muli %x, %x : i8
  return
})");
  const Json diagnostics = file.client.diagnostics(file.uri);
  const Json actions = file.ask("codeAction", {{"range", diagnostics.at(0)["range"]},
                                               {"context", {{"diagnostics", diagnostics}}}});
  const std::string edited = applied(file.text, actions.at(0)["edit"]["changes"][file.uri]);
  CHECK(contains(edited, "\n  // expected-error @below {{redefinition"));
  const Outcome verified = runMlirOpt({"--verify-diagnostics"}, edited);
  CHECK_MESSAGE(verified.status == 0, verified.err);
}

TEST_CASE("bytecode") {
  const TempFolder folder;
  LspClient &client = sharedClient();
  const Opened file(everyFinding);
  const std::string encoded =
      client.request("mlir/convertToBytecode", {{"uri", file.uri}})["output"];
  const std::string bytes = outputOf({"base64", "-d", folder.write("encoded", encoded)});
  const std::string path = folder.write("a.mlirbc", bytes);
  const std::string expected = runMlirOpt({}, file.text).out;
  CHECK(outputOf({llvmTool("mlir-opt"), path}) == expected);
  for (const std::string scheme : {"file://", "mlir.bytecode-mlir:"}) {
    const Json text = client.request("mlir/convertFromBytecode", {{"uri", scheme + path}});
    CHECK(runMlirOpt({}, text["output"]).out == expected);
  }
  CHECK(contains(runIrlens({"graph", path}).out, "twice"));
  const Outcome checked = runIrlens({"check", path});
  CHECK(checked.status == 0);
  CHECK(contains(checked.out, "@twice"));

  const Outcome cut = runIrlens({"check", folder.write("cut.mlirbc", bytes.substr(0, 60))});
  CHECK(cut.status != 0);
  CHECK(contains(cut.out + cut.err, "reading bytecode failed"));
  for (const char *text : {"func.func @f() { oops }", "module {}\n// -----\nmodule {}"})
    CHECK(client.errorOf("mlir/convertToBytecode", {{"uri", Opened(text).uri}})["code"] != 0);
}

} // namespace
} // namespace irlens::test
