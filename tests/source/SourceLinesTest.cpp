#include "tests/source/Compiled.h"
#include "tests/support/Daemon.h"

#include <regex>

using namespace irlens::test;

namespace {

namespace fs = std::filesystem;

Json findingWith(const Json &report, std::string_view code) {
  for (const Json &finding : report["files"][0]["findings"])
    if (finding["code"] == code)
      return finding;
  FAIL("no finding is ", code);
  return {};
}

std::size_t countOf(const std::string &text, const char *pattern) {
  const std::regex wanted(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), wanted), {});
}

/// A dead op for each location.
std::string deadOpsAt(const std::vector<std::string> &locations) {
  std::string text = "func.func @f(%x: i8) {\n";
  for (std::size_t i = 0; i < locations.size(); ++i)
    text += "  %" + std::to_string(i) + " = arith.addi %x, %x : i8 loc(" + locations[i] + ")\n";
  return text + "  return\n}\n";
}

} // namespace

TEST_CASE("LLVM IR is read as MLIR's own importer prints it, in every form and command") {
  const SumProject project;
  project.write("sum.mlir", project.import());
  project.compile("sum.c", {"-c"});
  const Json expected = project.json({"check", "sum.mlir"})["files"][0]["findings"];
  REQUIRE(!expected.empty());
  for (const char *file : {"sum.ll", "sum.bc"}) {
    CHECK(project.json({"check", file})["files"][0]["findings"] == expected);
    CHECK(project.irlens({"graph", file}).out == project.irlens({"graph", "sum.mlir"}).out);
    CHECK(contains(project.irlens({"pipeline", "-p", "inline", file}).out, "inline"));
  }
  CHECK(project.json({"check", "."})["files"].size() == 3);
  const std::string text = readFile(project.path() / "sum.ll");
  const std::string crlf = "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n");
  CHECK(contains(runIrlens({"check", "-"}, {.input = crlf}).out, "sum.c:6:7: remark"));

  CHECK(contains(project.irlens({"check", "--fix", "sum.ll"}).err, "it is LLVM IR"));
  CHECK(project.irlens({"check", "--fix", "."}).status == 0);
  CHECK(readFile(project.path() / "sum.ll") == text);
}

TEST_CASE("LLVM IR that cannot be read gets its cause") {
  for (const auto &[text, cause] :
       {std::pair("define i8 @f() {\n  ret i8 %gone\n}\n", "line 2: use of undefined value"),
        std::pair("define i8 @f() {\n%a = add i8 %b, 1\n%b = add i8 %a, 1\nret i8 %a }",
                  "dominate"),
        std::pair("define i8 @f() {\n%a = add i8 %a, 1\nret i8 %a }\n!llvm.module.flags = !{!0}\n"
                  "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n",
                  "verifying LLVM IR failed"),
        std::pair("BC\xC0\xDE\x35\x14", "reading LLVM IR failed")}) {
    const Outcome outcome = runIrlens({"check", "-"}, {.input = text});
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(contains(outcome.err, cause), outcome.err);
  }
}

TEST_CASE("a finding has its source line and its variable") {
  const SumProject project;
  project.write("build/sum.mlir", project.import());
  const Json store = findingWith(project.json({"check", "build/sum.mlir"}), "deadStore");
  CHECK(store["source"] ==
        Json{{"path", fs::canonical(project.path()) / "sum.c"}, {"line", 6}, {"column", 7}});
  CHECK(store["links"][0]["source"]["line"] == 7);
  CHECK(contains(store["message"].get<std::string>(), "writes to 'acc' before"));
  CHECK(contains(project.irlens({"check", "build/sum.mlir"}).out,
                 "sum.c:6:7: note: from this source line\n    6 |   int acc = count;\n"));
}

TEST_CASE("every analysis calls a value after its variable") {
  const Project project;
  project.write("a.c", "void *malloc(unsigned long), free(void *);\n"
                       "int f(void) { int *cell = malloc(4); free(cell); return *cell; }\n");
  project.compile("a.c");
  CHECK(contains(project.irlens({"check", "a.ll"}).out, "uses 'cell' (%"));
  CHECK(contains(project.irlens({"memory", "a.ll"}).out, "'cell': 8 bytes"));
  project.write("b.mlir", R"(func.func @f(%0: tensor<4xindex> loc("weights"), %1: index, %2: index)
    -> (tensor<4xindex>, tensor<4xindex>) {
  %3 = tensor.insert %1 into %0[%1] : tensor<4xindex>
  return %3, %0 : tensor<4xindex>, tensor<4xindex>
}
func.func @g(%0: index, %1: memref<index>) {
  scf.for %2 = %0 to %0 step %0 {
    %3 = memref.load %1[] : memref<index> loc("scale"("a.py":1:1))
    %4 = arith.addi %3, %0 : index
    memref.store %4, %1[] : memref<index>
  }
  return
})");
  const auto only = [&](const char *kind) {
    return project.irlens({"check", "--only", kind, "b.mlir"}).out;
  };
  CHECK(contains(only("bufferization"), "'weights'"));
  CHECK(contains(only("loopInvariant"), "it uses 'scale' (%3)"));
}

TEST_CASE("a function's report has remarks, and details only when they are asked for") {
  const SumProject project;
  project.write("sum.mlir", project.import());
  const std::string brief = project.irlens({"check", "--function", "sum", "sum.mlir"}).out;
  CHECK(contains(brief, "remark: "));
  CHECK_FALSE(contains(brief, "info: "));
  CHECK(
      contains(project.irlens({"check", "--function", "sum", "--all", "sum.mlir"}).out, "info: "));
  // Lines in messages are the source's too.
  CHECK(contains(
      project.irlens({"check", "--source", "--function", "sum", "--only", "nextAccess", "sum.mlir"})
          .out,
      "sum.c:6:7: info: Next, 'acc' is written by llvm.store on line 7."));
}

TEST_CASE("a source line is reported once, however many copies of it there are") {
  const Project project;
  project.write("a.cpp", "int up(int x) { return x + 1; } int down(int x) { return x - 1; }\n"
                         "template <class T> T twice(T x) { /*é*/ return x + x; }\n"
                         "int f() { return twice(1) + twice(2L) + twice('c'); }\n"
                         "int g() { return up(1) + down(2); }\n");
  project.compile("a.cpp");
  const std::string text = project.irlens({"check", "--source", "a.ll"}).out;
  CHECK(countOf(text, R"(a\.cpp:2:\d+: remark: .*cse\.duplicate)") == 1);
  CHECK(contains(text, "(And 2 more from this line.)"));
  CHECK(countOf(text, R"(a\.cpp:4:\d+: remark: )") == 2);

  const Json log = Json::parse(
      project.irlens({"check", "--source", "--only", "cse", "--format", "sarif", "a.ll"}).out);
  const Json &results = log["runs"][0]["results"];
  REQUIRE(results.size() == 1);
  const Json &place = results[0]["locations"][0]["physicalLocation"];
  CHECK(place["artifactLocation"]["uri"] == "a.cpp");
  CHECK(place["region"]["startLine"] == 2);
  CHECK(place["region"]["startColumn"] == 52);
  CHECK(results[0]["partialFingerprints"].contains("primaryLocationLineHash"));
}

TEST_CASE("explain goes from a source line to its verdicts, and back") {
  const SumProject project;
  project.write("sum.mlir", project.import());
  const Json there = project.json({"explain", "sum.c:9", "sum.mlir"});
  CHECK(there["source"]["text"] == "acc += square(values[i]) + weight(i);");
  CHECK(project.json({"explain", "sum.c:9"}) == there);
  CHECK(project.json({"explain", "--source", "sum.mlir:9"}) == there);
  CHECK(project.json({"explain", "sum.ll", "--source", "sum.c:9:12:"}) == there);
  const std::string text = project.irlens({"explain", "sum.c:9"}).out;
  CHECK(contains(text, "@square is inlined"));
  CHECK(contains(text, "@weight has no body"));
  CHECK(split(text).size() < 20);
  for (const Json &op : there["ops"]) {
    const Json back = project.json({"explain", "sum.mlir:" + op["line"].dump()})["ops"].at(0);
    CHECK(back["source"]["text"] == there["source"]["text"]);
    CHECK(back["findings"] == op["findings"]);
  }
}

TEST_CASE("explain says why a line has no ops") {
  const SumProject project;
  project.write("plain.mlir", "func.func private @f()\n\n");
  project.write("other.c", "");
  for (const auto &[arguments, status, why] :
       std::vector<std::tuple<CommandLine, int, std::string>>{
           {{"explain", "sum.c:4"}, 1, "Some come from line 3 and line 5"},
           {{"explain", "other.c:1", "sum.ll"}, 1, "The IR is from"},
           {{"explain", "sum.c:1", "plain.mlir"}, 1, "no source locations"},
           {{"explain", "plain.mlir:2"}, 1, "no op there"},
           {{"explain", "plain.mlir:99"}, 1, "ends before line 99"},
           {{"explain", "other.c:1"}, 2, "found no IR"},
           {{"explain", "plain.mlir:0"}, 2, "count from 1"},
           {{"explain", "plain.mlir"}, 2, "FILE:LINE"}}) {
    const Outcome outcome = project.irlens(arguments);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(contains(outcome.err, why), outcome.err);
  }
}

TEST_CASE("a source that moved with its IR is found, and one that is newer is said to be") {
  const SumProject built;
  const Project moved;
  for (const char *file : {"sum.c", "sum.ll"})
    fs::rename(built.path() / file, moved.path() / file);
  for (const CommandLine &command : {CommandLine{"explain", "sum.c:6"}, {"check", "sum.ll"}}) {
    const auto written = fs::last_write_time(moved.path() / "sum.ll");
    fs::last_write_time(moved.path() / "sum.c", written);
    const std::string text = moved.irlens(command).out;
    CHECK(contains(text, "int acc = count;"));
    CHECK_FALSE(contains(text, "newer"));
    fs::last_write_time(moved.path() / "sum.c", written + std::chrono::minutes(1));
    CHECK(contains(moved.irlens(command).out, "sum.c is newer than sum.ll"));
  }
}

TEST_CASE("a file is told from another of its name, and is known under another name") {
  const Project project;
  project.write("lib/util.c", "int lib;\n");
  project.write("util.c", "int top;\n");
  fs::create_directory_symlink("lib", project.path() / "alias");
  const std::string ir = deadOpsAt({'"' + (project.path() / "lib/util.c").string() + "\":1:1"});
  const std::string uri = fileUri(project.write("a.mlir", ir));
  CHECK(project.json({"explain", "alias/util.c:1", "a.mlir"})["total"] == 1);
  CHECK(contains(project.irlens({"explain", "util.c:1", "a.mlir"}).err, "whose text differs"));
  const Json found = sharedClient().query(
      "irlens/opsOnLine", uri, {{"source", {{"path", project.path() / "util.c"}, {"line", 1}}}});
  CHECK(found["ops"].empty());
  CHECK(found["whyNone"]["code"] == "otherFile");
}

TEST_CASE("of the IR files of one source, explain takes one that has the line") {
  const Project project;
  project.write("k.py", "a\nb\n");
  project.write("first.mlir", deadOpsAt({"\"k.py\":1:1"}));
  project.write("second.mlir", deadOpsAt({"\"k.py\":2:1"}));
  project.write("k.mlir", deadOpsAt({"\"k.pyx\":1:1"}));
  CHECK(contains(project.irlens({"explain", "k.py:1"}).out, "first.mlir:2: "));
  CHECK(contains(project.irlens({"explain", "k.py:2"}).out, "second.mlir:2: "));
}

TEST_CASE("a report on the source has the user's lines first, and counts those of libraries") {
  const Project project;
  std::vector<std::string> locations{"unknown"};
  for (int line = 1; line <= 30; ++line)
    locations.push_back("\"/usr/include/a.h\":" + std::to_string(line) + ":1");
  project.write("library.mlir", deadOpsAt(locations));
  locations.emplace_back("\"z.c\":1:1");
  project.write("a.mlir", deadOpsAt(locations));
  const std::string text = project.irlens({"check", "--source", "a.mlir"}).out;
  CHECK(text.starts_with("z.c:1:1: "));
  CHECK(contains(text, "a.mlir:2:3: "));
  CHECK(contains(text, "--all adds 30 findings"));
  CHECK(countOf(project.irlens({"check", "--source", "--all", "a.mlir"}).out, "a\\.h:.*dead") ==
        30);
  CHECK(contains(project.irlens({"check", "--source", "library.mlir"}).out, "a.h:1:1: "));
  CHECK(project.json({"check", "--source", "a.mlir"})["files"][0]["findings"].size() == 32);
}

TEST_CASE("no command passes off a line of imported IR as one of the file") {
  const SumProject project;
  for (const CommandLine &command :
       {CommandLine{"memory", "sum.ll"}, {"pipeline", "-p", "cse", "--trace", "60", "sum.ll"}})
    CHECK(project.irlens(command).out.starts_with("sum.ll (as MLIR):"));
  project.write("empty.mlir", "module {}");
  CHECK(contains(project.irlens({"diff", "empty.mlir", "sum.ll"}).out, "those of the MLIR"));
}

TEST_CASE("a Fortran procedure is known by the name that its source gives it") {
  const Project project;
  project.write("a.mlir", "func.func @smooth_() { return }\nfunc.func @smooth2_() { return }\n");
  CHECK(project.json(
            {"check", "--function", "SMOOTH", "a.mlir"})["files"][0]["functions"]["total"] == 1);
}

TEST_CASE("an op's source is the user's own innermost line, in any form of location") {
  const Project project;
  project.write(
      "a.mlir",
      "#in = loc(\"k.py\":3:1 to :9) #call = loc(\"name\"(callsite(#in at \"k.py\":4:1)))\n" +
          deadOpsAt({"callsite(\"/x/site-packages/t.py\":1:1 at #call)",
                     "fused<\"m.py\">[unknown, \"k.py\":0:0, \"k.py\":5:2]",
                     "\"/usr/include/a.h\":7:1", "#later", "\"<stdin>\":1:1"}) +
          "#later = loc(callsite(unknown at\n\"k.py\":9:1))\n");
  const Json report = project.json({"check", "--only", "cse", "a.mlir"});
  std::vector<int> lines;
  for (const Json &finding : report["files"][0]["findings"])
    lines.push_back(finding.contains("source") ? finding["source"]["line"].get<int>() : 0);
  CHECK(lines == std::vector{3, 5, 7, 9, 0});
  CHECK(project.json({"explain", "k.py:4", "a.mlir"})["ops"].at(0)["line"] == 3);
  CHECK(project.json({"explain", "a.mlir:3"})["ops"].at(0)["via"].at(0)["line"] == 4);
}

TEST_CASE("aliases that name themselves, or each other twice over, are read quickly") {
  std::string text = deadOpsAt({"#l5000", "#self"}) + "#self = loc(#self)\n#l0 = loc(\"a\":1:1)\n";
  for (int i = 1; i <= 5000; ++i) {
    const std::string last = "#l" + std::to_string(i - 1);
    text += "#l" + std::to_string(i) + " = loc(fused[\"b\":2:1, " + last + ", " + last + "])\n";
  }
  LspClient client;
  const Json found = client.query("irlens/opsOnLine", client.open(text),
                                  {{"source", {{"path", "b"}, {"line", 2}}}});
  CHECK(found["total"] == 1);
}

TEST_CASE("the ops of an unknown dialect are found, and said not to be analysed") {
  const Project project;
  project.write("k.py", "\tacc = a + b \x1B[2J\r\n");
  project.write("out.mlir", "acme.func @k() {\n  %0 = acme.add loc(\"k.py\":1:1)\n}\n");
  const std::string text = project.irlens({"explain", "k.py:1"}).out;
  CHECK(text.starts_with("k.py:1: acc = a + b"));
  CHECK(contains(text, "out.mlir:2: %0 = acme.add\n"));
  CHECK(contains(text, "[unknownDialect]"));
  CHECK_FALSE(contains(text, "\x1B"));
}

TEST_CASE("explain gives pages, with remarks first") {
  LspClient client;
  std::string text = deadOpsAt(std::vector<std::string>(7, "\"/a.c\":1:1"));
  text.insert(text.find("  %0"), "  \"a.b\"() : () -> () loc(\"/a.c\":1:1)\n");
  const std::string uri = client.open(text);
  const Json first = client.query("irlens/explain", uri, {{"source", {{"line", 1}}}});
  CHECK(first["total"] == 8);
  CHECK(first["remarkable"] == 7);
  CHECK(first["ops"].size() == 5);
  const Json rest = client.query("irlens/explain", uri, {{"source", {{"line", 1}}}, {"offset", 5}});
  REQUIRE(rest["ops"].size() == 3);
  CHECK(rest["ops"][2]["name"] == "a.b");
  CHECK_THROWS_WITH(client.query("irlens/explain", uri), doctest::Contains("exactly one"));
}

TEST_CASE("a hover has its findings first, then the source line, and names the variable") {
  const Project project;
  project.write("a.c", "first\r  acc = `x` * [y](z);\n");
  LspClient client;
  const std::string uri =
      client.open(deadOpsAt({R"("acc"("a.c":2:3))"}), fileUri(project.path() / "a.mlir"));
  const std::string hover = client.at("textDocument/hover", uri, {1, 3})["contents"]["value"];
  const std::size_t source = hover.find("a.c#L2>) `` acc = `x` * [y](z); ``");
  REQUIRE_MESSAGE(source != std::string::npos, hover);
  CHECK(hover.find("'acc' (%0) is never used") < source);
  CHECK(hover.substr(source).find("`%0` (`acc`)") != std::string::npos);
}

TEST_CASE("a daemon shows source lines only from under its roots") {
  const Daemon daemon;
  daemon.root.write("open.c", "int shown;\n");
  const std::string outside = daemon.home.write("closed.c", "int hidden;\n");
  fs::create_symlink(outside, daemon.root.path() / "link.c");
  std::vector<std::string> locations;
  for (const std::string &file :
       {std::string("open.c"), outside, std::string("link.c"), daemon.tokenFile,
        fs::relative(outside, daemon.root.path()).string()})
    locations.push_back('"' + file + "\":1:1");
  const std::string uri = fileUri(daemon.root.write("a.mlir", deadOpsAt(locations)));
  LspClient client = daemon.connect();
  for (std::uint32_t line = 1; line <= locations.size(); ++line) {
    const std::string answers = client.at("irlens/explain", uri, {line, 3}).dump() +
                                client.at("textDocument/hover", uri, {line, 3}).dump();
    CHECK(contains(answers, "int shown") == (line == 1));
    CHECK_FALSE(contains(answers, "hidden"));
    CHECK_FALSE(contains(answers, Daemon::token));
  }
}
