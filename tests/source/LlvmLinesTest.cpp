/// The lines of a `.ll` file, as against those of the MLIR that it becomes.
#include "tests/source/Compiled.h"

#include <regex>

using namespace irlens::test;

namespace {

/// From 1.
std::string numberOfLineWith(const std::string &text, const std::string &part) {
  const std::size_t at = text.find(part);
  REQUIRE(at != std::string::npos);
  return std::to_string(std::ranges::count(text.substr(0, at), '\n') + 1);
}

} // namespace

TEST_CASE("each instruction leads to an op with its opcode and its place in the source") {
  const Project project;
  project.write("sum.cpp", R"(int risky(int);
int f(int n, bool b) {
  try {
    int got = risky(n);
    switch (got) { case 1: return 7; case 2: n += got; }
  } catch (...) {}
  return b && n > 2;
})");
  project.compile("sum.cpp");
  const std::string text = readFile(project.path() / "sum.ll");
  const std::regex instruction(R"(^  (?:%\S+ = )?(?:tail )?([a-z]+) .*?(?:!dbg (!\d+).*)?$)");
  const std::vector<std::string_view> lines = split(text);
  int compared = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string line(lines[index]);
    std::smatch parts;
    if (!std::regex_match(line, parts, instruction) || parts[1] == "phi" ||
        contains(line, "@llvm."))
      continue;
    CAPTURE(line);
    const Json op = project.json({"explain", "sum.ll:" + std::to_string(index + 1)})["ops"].at(0);
    const std::string opcode = parts[1] == "ret"              ? "return"
                               : line.starts_with("  br i1 ") ? "cond_br"
                                                              : parts[1].str();
    CHECK(op["name"] == "llvm." + opcode);
    if (parts[2].matched && op.contains("source"))
      CHECK(contains(text, "\n" + parts[2].str() +
                               " = !DILocation(line: " + op["source"]["line"].dump() +
                               ", column: " + op["source"]["column"].dump() + ","));
    compared += op.contains("source") ? 1 : 0;
  }
  CHECK(compared > 15);
}

TEST_CASE("explain takes a line of LLVM's text, or one that a report gave") {
  const SumProject project;
  const std::string text = readFile(project.path() / "sum.ll");
  const std::string call = numberOfLineWith(text, "call i32 @square");
  const Json own = project.json({"explain", "sum.ll:" + call});
  CHECK(own["ops"].at(0)["source"]["line"] == 9);
  const std::string imported = own["ops"][0]["line"].dump();
  CHECK(imported == numberOfLineWith(project.import(), "llvm.call @square"));
  CHECK(project.json({"explain", "--as-mlir", "sum.ll:" + imported}) == own);
  CHECK(project.json({"explain", "sum.ll (as MLIR):" + imported + ":"}) == own);
  project.write("crlf.ll", "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n"));
  CHECK(project.json({"explain", "crlf.ll:" + call + ":3"}) == own);
  CHECK(contains(project.irlens({"explain", "sum.ll:" + numberOfLineWith(text, "@sum(")}).out,
                 "llvm.func @sum("));
}

TEST_CASE("a line of LLVM's text that has no op says why") {
  const Project project;
  const std::string text = "define i8 @f() {\nentry:\n  br label %next\nnext:\n"
                           "  %a = phi i8 [1, %entry]\n  ret i8 %a\nnever:\n  ret i8 0\n}\n";
  project.write("a.ll", text);
  for (const auto &[line, why] :
       {std::pair("2", "No instruction"), std::pair("5", "phi"), std::pair("8", "leaves out"),
        std::pair("9", "No instruction"), std::pair("99", "No instruction")}) {
    const Outcome outcome = project.irlens({"explain", std::string("a.ll:") + line});
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(contains(outcome.err, why), outcome.err);
  }
  CHECK(contains(runIrlens({"explain", "--", "-:3"}, {.input = text}).err, "--as-mlir"));
}
