#include "tests/editor/Requests.h"

#include <regex>

namespace irlens::test {
namespace {

/// The ranges are all the occurrences of one name, and the point is in its definition.
void checkName(const std::string &marked) {
  for (const std::string &variant :
       {marked, std::regex_replace(marked, std::regex("\n"), "\r\n")}) {
    const Opened file(variant);
    INFO(variant);
    for (const Range &range : file.ranges) {
      CHECK(each<Range>(file.at("references", range.start), "range") == file.ranges);
      CHECK(each<Range>(file.at("documentHighlight", range.end), "range") == file.ranges);
      const std::vector<Range> found = each<Range>(file.at("definition", range.start), "range");
      REQUIRE(found.size() == 1);
      CHECK(found[0].start == file.point());
    }
  }
}

/// The text after renaming what is at the point, or the refusal.
std::string renamed(std::string_view marked, const std::string &newName) {
  const Opened file(marked);
  const Json reply = file.client.reply(file.client.send(
      "textDocument/rename",
      {{"textDocument", {{"uri", file.uri}}}, {"position", file.point()}, {"newName", newName}}));
  if (reply.contains("error"))
    return reply["error"]["message"];
  return applied(file.text, reply["result"]["changes"][file.uri]);
}

std::string nested(const Json &symbols) {
  std::string text;
  for (const Json &symbol : symbols) {
    text += (text.empty() ? "" : " ") + symbol["name"].get<std::string>();
    if (!symbol["children"].empty())
      text += '{' + nested(symbol["children"]) + '}';
  }
  return text;
}

std::string outline(std::string_view text) { return nested(Opened(text).ask("documentSymbol")); }

TEST_CASE("values are scoped by their regions") {
  checkName(R"(func.func @f(%n: index) {
  scf.for %i = %n to %n step %n { "a.b"(%i) : (index) -> () }
  scf.for «‸%i» = %n to %n step %n { "a.b"(«%i») : (index) -> () }
  %i = arith.constant 0 : index
  return
})");
  checkName(R"(func.func @f(%c: i1) -> i1 {
  «‸%r» = scf.if %c -> i1 {
    %r = arith.constant true
    scf.yield %r : i1
  } else { scf.yield %c : i1 }
  return «%r» : i1
})");
  checkName(R"(func.func @f(%x: i8) -> i8 { return %x : i8 }
«‸%x» = arith.constant 1 : i8
func.func private @g(%y: i8)
%y = arith.addi «%x», «%x» : i8)");
  checkName(R"(func.func @f(%a: i8, %c: i1) {
  scf.while («‸%v» = %a) : (i8) -> i8 {
    scf.condition(%c) «%v» : i8
  } do {
  ^bb0(%v: i8):
    scf.yield %v : i8
  }
  return
})");
  checkName(R"(func.func @f() { scf.forall (%i, «‸%j») in (2, 2) { "a.b"(«%j») : (index) -> () }
  %j = arith.constant 1 : i8 return })");
}

TEST_CASE("a use may come before its definition") {
  checkName(R"(func.func @f() {
  cf.br ^second
^first:
  scf.if «%late» { "a.b"(«%late») : (i1) -> () }
  return
^second:
  «‸%late» = arith.constant true
  cf.br ^first
})");
  checkName(R"(llvm.func @f() {
  llvm.invoke @f() to ^next unwind «^pad» : () -> ()
^next:
  "a.b"() ({ ^pad: "a.c"()[^pad] : () -> () }) : () -> ()
«‸^pad»:
  llvm.return
})");
}

TEST_CASE("result groups and generic form") {
  checkName(R"("func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  %a, «‸%p»:2 = "a.b"() : () -> (i1, i1, i1)
  "a.c"(«%p»#1, %a, «%p»#0) ({ ^bb0(%q: i1): "a.d"(«%p»#1) : (i1) -> () }) : (i1, i1, i1) -> ()
}) : () -> ())");
}

TEST_CASE("symbols are scoped by their modules and chunks") {
  checkName(R"(module @outer {
  gpu.module @kernels { gpu.func «‸@run»() kernel { gpu.return } }
  func.func @run() { "a.b"() {k = @kernels::«@"run"», own = @run, text = "@run"} : () -> () // @run
    return }
}
// -----
func.func private @run())");
  checkName(R"(llvm.comdat @all { llvm.comdat_selector «‸@f» any }
llvm.func @f() comdat(@all::«@f») { llvm.call @f() : () -> ()
  llvm.return })");
}

TEST_CASE("an op that is a module only in name does not hide symbols") {
  checkName("func.func private «‸@f»()\nhw.module @m(in %a : i1) { func.call «@f»() : () -> () }");
}

TEST_CASE("aliases") {
  checkName("«‸!t» = i8\n#t = 1 : «!t»\nfunc.func private @f(«!t») attributes {a = #t}");
  checkName("func.func private @f() loc(«#here»)\n«‸#here» = loc(unknown)");
}

TEST_CASE("broken functions and unknown dialects stay navigable") {
  checkName(R"(func.func @draft(«‸%x»: i32) {
  %y = arith.muli «%x»,
  %z = widget.turn(«%x», "unclosed
  %w = arith.addi «%x», %z
func.func @next(%x: i32) -> i32 { return %x : i32 })");
  checkName(R"(func.func @draft(%x: i32) {
  %y = arith.muli %x,
  «‸%z» = widget.turn(%x
  widget.each %item in «%z» { widget.use «%z», %item }
})");
  checkName(
      "func.func «‸@draft»(%x: i32 {\n  %y = \nfunc.func @g() { call «@draft»() : () -> () }");
  checkName(R"(func.func @"größe_計算"(«‸%n»: i8) attributes {a = "温度😀"} { return «%n» : i8 })");
}

TEST_CASE("references may leave out the definition, and an op's name stands for its results") {
  const Opened file("%a = ‸arith.constant 1 : i8\n%b = arith.addi «%a», «%a» : i8");
  const Json found =
      file.at("references", file.point(), {{"context", {{"includeDeclaration", false}}}});
  CHECK(each<Range>(found, "range") == file.ranges);
}

TEST_CASE("rename") {
  CHECK(renamed("%‸p:2 = a.b\na.c %p#1, %pp", "q") == "%q:2 = a.b\na.c %q#1, %pp");
  CHECK(renamed("a.f { a.br ^‸x\n^x: a.end }", "^y") == "a.f { a.br ^y\n^y: a.end }");
  CHECK(renamed("#‸m = 1\na.b {k = #m}", "map") == "#map = 1\na.b {k = #map}");
  CHECK(renamed(R"("func.func"() <{sym_name = "f"}> ({ a.call @‸f }) : () -> ())", "a \"b") ==
        R"("func.func"() <{sym_name = "a \22b"}> ({ a.call @"a \22b" }) : () -> ())");
  CHECK(renamed("a.f { a.if { %‸x = a.b } else { %y = a.b } }", "y") ==
        "a.f { a.if { %y = a.b } else { %y = a.b } }");
  CHECK(renamed("module { func.func @g() }\nfunc.func @‸f()", "@g") ==
        "module { func.func @g() }\nfunc.func @g()");

  const Opened file("%a = a.b\na.c «‸%a», ‸%nowhere");
  CHECK(file.at("prepareRename", file.points[0])["range"].get<Range>() == file.range());
  CHECK(file.at("prepareRename", {1, 0}).is_null());
  CHECK_THROWS(file.at("prepareRename", file.points[1]));
}

TEST_CASE("rename refuses a clash and a bad name") {
  CHECK(renamed("%‸a = a.b\n%b = a.b", "b") == "%b is already defined on line 2");
  CHECK(renamed("%‸a = a.b\na.if {\n%b = a.b }", "b") == "%b is already defined on line 3");
  CHECK(renamed("%a = a.b\na.for %‸i = %a { }", "a") == "%a is already defined on line 1");
  CHECK(renamed("%a = a.b\nfunc.func @f(%‸x: i1) { }", "a") == "%a is already defined on line 1");
  CHECK(renamed("%‸a = a.b\nfunc.func @f(%x: i1) { }", "x") == "%x is already defined on line 2");
  CHECK(renamed("func.func @f(%‸x: i1, %y: i1) { }", "y") == "%y is already defined on line 1");
  CHECK(renamed("a.f { ^‸x: a.end\n^y: a.end }", "y") == "^y is already defined on line 2");
  CHECK(renamed("func.func @‸f()\nfunc.func @\"g\"()", "g") == "@g is already defined on line 2");
  CHECK(renamed("!a = i1\n!‸b = i8", "a") == "!a is already defined on line 1");
  CHECK(renamed("%‸a = a.b", "1st") == "%1st is not a valid name");
  CHECK(renamed("%‸a = a.b", "%") == "The new name is empty");
  CHECK(contains(renamed("#‸a = 1", "x.y"), "cannot have a dot"));
}

TEST_CASE("outline") {
  CHECK(outline("").empty());
  CHECK(outline(R"(module {
  memref.global "private" @table : memref<2xi8>
  gpu.module @kernels {
    gpu.func @"a b"() { gpu.return }
  }
  func.func @open() { call @whole() : () -> ()
  func.func @whole() { return }
})") == "<builtin.module>{table kernels{a b} open whole}");
  CHECK(outline(R"("func.func"() ({}) {"sym_name" = "f"} : () -> ())") == "f");
  CHECK(outline("module @unclosed {\n  func.func @f()") == "unclosed{f}");
  CHECK(outline("func.func @a()\n// -----\nfunc.func @b()") ==
        "<file-split-0>{a} <file-split-1>{b}");
  const Outcome log = runMlirOpt({"--cse", "--canonicalize", "--mlir-print-ir-after-all"},
                                 "func.func @f() { return }");
  CHECK(std::regex_match(outline(log.err),
                         std::regex(R"(After CSE \(cse\)\{.*f.*\} After Canonicalizer .*f.*)")));
}

TEST_CASE("workspace symbols cover the open documents") {
  LspClient client;
  const Opened first("module @math { func.func private «@row_sum»() }", {}, client);
  const Opened second("func.func private @RunSum()\nfunc.func private @other()", {}, client);
  const Json found = client.request("workspace/symbol", {{"query", "rsum"}});
  REQUIRE(each<std::string>(found, "name") == std::vector<std::string>{"row_sum", "RunSum"});
  CHECK(found[0]["containerName"] == "math");
  CHECK(found[0]["location"] == Json{{"uri", first.uri}, {"range", first.range()}});
}

TEST_CASE("folding") {
  const Json folds = Opened(R"(// Two lines
// of comment.
#a = 1
#b = 2
func.func @f(%c: i1) {
  scf.if %c {
    a.b
  } else {
    a.b
  }
^next:
  return
})")
                         .ask("foldingRange");
  CHECK(each<int>(folds, "startLine") == std::vector{0, 2, 4, 5, 7, 10});
  CHECK(each<int>(folds, "endLine") == std::vector{1, 3, 11, 6, 8, 11});
}

TEST_CASE("locations lead to the source") {
  const Opened file(R"(func.func @f() {
  ‸a.b loc(#call) // loc("/comment.c":1:1)
  return loc(«‸"/src/a b.py":120:8»)
} loc("name")
#inner = loc(«"../lib.c":3»)
#call = loc(callsite(#inner at "<stdin>":1:1)))",
                    "file:///project/out/f.mlir");
  const Json links = file.ask("documentLink");
  CHECK(each<Range>(links, "range") == file.ranges);
  CHECK(each<std::string>(links, "target") ==
        std::vector<std::string>{"file:///src/a%20b.py#L120,8", "file:///project/lib.c#L3,1"});
  CHECK(file.at("definition", file.points[0]).at(0)["uri"] == "file:///project/lib.c");
  CHECK(file.at("definition", file.points[1]).at(0)["range"]["start"] == Json(Position{119, 7}));
}

TEST_CASE("definitions in a huge function are the same just after an edit") {
  std::string text = "func.func @f(%far: i1) {\n";
  for (int group = 0; group < 8; ++group) {
    const std::string result = "%r" + std::to_string(group);
    text += "  " + result + " = scf.if %far {\n";
    for (int line = 0; line < 1000; ++line)
      text += "    a.fill %far, %far\n";
    text.append("    " + result).append(" = a.b\n    a.use " + result);
    text.append("\n  }\n  a.each %far, " + result).append(" { a.use " + result + " }\n");
  }
  const Opened file(text + "}");
  for (std::size_t at = text.find("a.use"); at != std::string::npos;
       at = text.find("a.use", at + 1)) {
    const Position use = positionAt(text, at + 7);
    file.client.change(file.uri, {{use.line, 0}, {use.line, 1}}, "\t");
    const Json afterEdit = file.at("definition", use);
    file.ask("foldingRange");
    CHECK(afterEdit.size() == 1);
    CHECK(afterEdit == file.at("definition", use));
  }
}

TEST_CASE("deep nesting and long lists of operands are navigable") {
  std::string text = "func.func @f(%x: i1) {\n";
  for (int count = 0; count < 20000; ++count)
    text += "scf.if %x {\n";
  text += "a.b %x";
  for (int count = 0; count < 20000; ++count)
    text += ",\n%x";
  const Opened file(text + std::string(20001, '}'));
  CHECK(file.at("references", {0, 13}).size() == 40002);
  CHECK(nested(file.ask("documentSymbol")) == "f");
}

} // namespace
} // namespace irlens::test
