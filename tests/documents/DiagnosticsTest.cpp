#include "tests/documents/Expectations.h"

#include <random>
#include <regex>

using namespace irlens::test;

TEST_CASE("every broken function has its own error, and its callers have none") {
  checkDiagnostics(R"(func.func @a(%x: i32) {
  %y = arith.muli %x,«»
}
func.func @b(%x: i32) -> i64 {
  «return» %x : i32
}
func.func @c() {
  scf.execute_region {«»
func.func @caller(%x: i32) {
  call @a(%x) : (i32) -> ()
  %r = call @b(%x) : (i32) -> i64
  call @c() : () -> ()
  «call» @missing() : () -> ()
  return
})",
                   {{"expected SSA operand"},
                    {"doesn't match"},
                    {"is never closed"},
                    {"'missing' does not reference"}});
}

TEST_CASE("an error sits on the op's text, whatever location it carries") {
  checkDiagnostics(R"(func.func @f(%x: i32) -> i64 {
  %y = arith.addi %x, %x : i32 loc(#same)
  «return» %y : i32 loc(#same)
} loc(#same)
#same = loc("model.py":1:1))",
                   {{"doesn't match"}});
}

TEST_CASE("a broken alias has the error, and its users have none") {
  checkDiagnostics("!t = tensor<4x«oops»>\n!u = tuple<!t>\nfunc.func private @f(!u)\n",
                   {{"expected non-function type"}});
  checkDiagnostics("#a = 1\n«#a» = 2\n", {{"redefinition of attribute alias"}});
  CHECK(isRejected(diagnosticsOf("func.func private @f(!late)\n!late = i8\n")) == true);
  CHECK(isRejected(diagnosticsOf("module {\n!t = i8\n}\n")) == true);
}

TEST_CASE("a distinct attribute has one meaning in all units") {
  checkDiagnostics(
      "#a = 1\n#b = distinct[1]<2>\n#c = [«distinct»[1]<3>, distinct[2]<3>]\n"
      "func.func private @f() attributes {a.b = distinct[1]<2>, a.c = «distinct»[2]<>}",
      {{"does not match previous"}, {"does not match previous"}});
}

TEST_CASE("symbols are checked across units and modules") {
  checkDiagnostics(
      "func.func private @f()\n«func.func» private @f()\nmodule { func.func private @f() }",
      {{"redefinition of symbol named 'f'"}});
  checkDiagnostics(R"(module attributes {gpu.container_module} {
  gpu.module @kernels { gpu.func @k() kernel { gpu.return } }
  func.func @f(%n: index) {
    gpu.launch_func @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    «gpu.launch_func» @kernels::@gone blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
})",
                   {{"is undefined"}});
  checkDiagnostics(R"(module attributes {transform.with_named_sequence} {
  «transform.named_sequence» @again() {
    transform.include @again failures(suppress) () : () -> ()
    transform.yield
  }
})",
                   {{mlirVersion() >= 22 ? "recursion not allowed" : "crashed during"}});
}

TEST_CASE("a function may not reuse the name of a module-level value that comes before it") {
  const std::string value = "%x = arith.constant 1 : i8\n";
  const std::string function = "func.func @f(%x: i8) {\n  return\n}\n";
  for (const std::string &text : {value + function, function + value})
    CHECK(isRejected(diagnosticsOf(text)) == mlirRejects(text));
}

TEST_CASE("a module in generic form needs a block") {
  for (const std::string body : {"", "^bb0:", "func.func private @f()"}) {
    const std::string text = "\"builtin.module\"() ({\n" + body + "\n}) : () -> ()\n";
    CHECK(isRejected(diagnosticsOf(text)) == mlirRejects(text));
  }
}

TEST_CASE("an op's range takes in the whole of its last type") {
  for (const std::string type : {"!llvm<ptr>", "!llvm.struct<(i8)>", "!other.t<[], \">\">"}) {
    const Marked marked("func.func @f() {\n  «%x = builtin.unrealized_conversion_cast to " + type +
                        "»\n  return\n}");
    const Json result =
        sharedClient().query("irlens/cseCandidates", sharedClient().open(marked.text));
    CHECK(result["candidates"][0]["range"].get<Range>() == marked.range());
  }
}

TEST_CASE("chunks are independent") {
  checkDiagnostics(R"(!t = !llvm.struct<"s", (i8)>
func.func private @f(!t)
// -----
!t = !llvm.struct<"s", (i64)>
func.func private @f(!t)
// -----
func.func @g() {
  «call» @f() : () -> ()
  return
})",
                   {{"'f' does not reference"}});
}

TEST_CASE("an announced error is information") {
  constexpr int information = 3;
  checkDiagnostics(R"(func.func @a() -> i8 {
  // expected-error @+1 {{undeclared SSA value}}
  return «%x» : i8
}
func.func @b() -> i8 {
  // expected-error-re @below {{use of {{.*}} value}}
  // expected-note @below {{elsewhere}}
  return «%x» : i8
}
func.func @c() -> i8 {
  return «%x» : i8 // expected-error {{something else}}
})",
                   {{"undeclared", information}, {"undeclared", information}, {"undeclared"}});
}

TEST_CASE("an unknown dialect gets one warning") {
  constexpr int warning = 2;
  checkDiagnostics(R"(func.func @a(%x: i8) {
  %y = «widget.scramble» %x : i8
  «gadget.emit» %y
  return
}
func.func @b(%x: i8, %m: «memref»<4xi8, #gizmo.bank<2>>) {
  widget.drop %x
}
func.func @c(%x: i8) {
  "other.generic"(%x) : (i8) -> ()
  return
})",
                   {{"'widget'", warning}, {"'gadget'", warning}, {"'gizmo'", warning}});
}

TEST_CASE("a dump of one function is not blamed for what the dump leaves out") {
  checkDiagnostics(R"(// -----// IR Dump After CSE (cse) //----- //
func.func @f() {
  call @elsewhere() : () -> ()
  return
}

// -----// IR Dump After CSE (cse) //----- //
gpu.func @k() kernel {
  gpu.return
})",
                   {});
}

TEST_CASE("how a file was saved does not matter") {
  const std::string clean = readFile(sourceFolder() / "docs/examples/tour.mlir");
  for (const std::string &text :
       {std::regex_replace(clean, std::regex("\n"), "\r\n"), "\xEF\xBB\xBF" + clean, std::string(),
        std::regex_replace(clean, std::regex("  "), "\t"), clean.substr(0, clean.size() - 1),
        std::regex_replace(clean, std::regex("(//.*)?\n *"), " ")})
    CHECK(diagnosticsOf(text) == Json::array());
}

TEST_CASE("nesting past the limit is refused by name") {
  std::string text = "«func.func» @deep(%c: i1) {\n";
  for (int depth = 0; depth < 4000; ++depth)
    text += "scf.if %c {\n";
  checkDiagnostics(text + std::string(4000, '}') + "\nreturn\n}\nfunc.func private @fine()",
                   {{"past the limit of 1000"}});
}

TEST_CASE("the corpus is free of errors exactly where MLIR accepts it") {
  for (const CorpusFile &file : corpus()) {
    CAPTURE(file.name);
    const std::string text = readFile(file.path);
    const bool rejected = isRejected(diagnosticsOf(text)) == true;
    CHECK(rejected == (file.kind == "old-syntax" || file.kind == "kills-parser"));
    if (file.kind == "expected-error")
      CHECK(isRejected(diagnosticsOf(std::regex_replace(text, std::regex("expected-"), ""))) !=
            false);
  }
}

TEST_CASE("and so is the corpus with a line lost or repeated") {
  std::vector<CorpusFile> files = corpus("a");
  std::erase_if(files, [](const CorpusFile &file) { return file.bytes > 30000; });
  std::mt19937 random(seed());
  for (int round = 0; !files.empty() && round < scaled(100); ++round) {
    const CorpusFile &file = files[random() % files.size()];
    const std::string original = readFile(file.path);
    std::vector<std::string_view> lines = split(original);
    std::erase_if(lines, [](std::string_view line) {
      return line.empty() || (contains(line, "//") && line != "// -----" &&
                              line.find_first_not_of(' ') == line.find("//"));
    });
    if (lines.empty() || contains(original, "expected-"))
      continue;
    const auto at = lines.begin() + static_cast<std::ptrdiff_t>(random() % lines.size());
    if (random() % 2 == 0)
      lines.erase(at);
    else
      lines.insert(at, std::string_view(lines[random() % lines.size()]));
    std::string text;
    for (const std::string_view line : lines)
      (text += line) += '\n';
    CAPTURE(file.name);
    CAPTURE(text);
    if (const std::optional<bool> rejected = isRejected(diagnosticsOf(text)))
      CHECK(*rejected == mlirRejects(text));
  }
}
