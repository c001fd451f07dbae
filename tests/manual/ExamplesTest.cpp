// Runs every `sh` and `console` block of the README and docs/ that calls irlens. A block that needs
// the reader's own files is fenced as `shell`.
#include "tests/compilers/Compilers.h"
#include "tests/support/Manual.h"
#include "tests/support/Test.h"

#include <algorithm>
#include <regex>

namespace irlens::test {
namespace {

namespace fs = std::filesystem;

std::vector<Path> pages() {
  std::vector<Path> found{"README.md"};
  for (const auto &entry : fs::directory_iterator(sourceFolder() / "docs"))
    if (entry.path().extension() == ".md")
      found.push_back("docs" / entry.path().filename());
  return found;
}

bool callsIrlens(const std::string &block) {
  static const std::regex call(R"((^|\n|\| )(\$ )?((build/bin/)?irlens|\./dev run)\s)");
  return std::regex_search(block, call);
}

/// Such a block runs in an environment with JAX and Triton.
bool usesPython(const std::string &block) { return contains(block, "python3 "); }

/// Whether the programs that the block needs, other than irlens, are here.
bool canRun(const std::string &block) {
  static const std::regex program(R"(\b(clang-22|curl|dot|flang-22|fir-opt-22|mlir-opt-22) )");
  if (contains(block, "irlens-fir.so") && !findFirPlugin())
    return false;
  // LLVM does not read the IR of a later version.
  if (contains(block, "-emit-llvm") && mlirVersion() < 22)
    return false;
  if (usesPython(block) && findPython().empty())
    return false;
  return std::all_of(std::sregex_iterator(block.begin(), block.end(), program), {},
                     [](const std::smatch &name) { return findProgram(name.str(1)).has_value(); });
}

/// Runs a script in what looks like the top of a checkout with docs/examples/ copied into it. Its
/// `./dev` only passes `run` on, since this test is itself a part of `./dev test`.
Outcome runExample(const std::string &script) {
  const TempFolder folder;
  fs::copy(sourceFolder() / "docs/examples", folder.path(), fs::copy_options::recursive);
  fs::copy(sourceFolder() / "docs", folder.path() / "docs", fs::copy_options::recursive);
  fs::create_directory_symlink(buildFolder(), folder.path() / "build");
  fs::permissions(folder.write("dev", "#!/bin/sh\n[ $1 != run ] || { shift; irlens \"$@\"; }\n"),
                  fs::perms::owner_all);
  Launch launch{.folder = folder.path(),
                .environment = {{"XDG_RUNTIME_DIR", folder.path()},
                                {"TRITON_HOME", folder.path()},
                                {"no_proxy", "*"}}};
  std::string setUp = "exec 2>&1; PATH=$PWD/build/bin:$PATH\n"
                      "trap 'kill $! 2>/dev/null || true' EXIT\n";
  if (usesPython(script)) {
    launch.environment["IRLENS_PYTHON"] = findPython();
    setUp += "PATH=${IRLENS_PYTHON%/*}:$PATH\n";
  }
  return run({"bash", "-o", "pipefail", "-ec", setUp + script}, launch);
}

/// Commands follow `$ `. Every other line must be printed, in that order; `...` stands for any
/// text.
void checkTranscript(const std::string &block) {
  std::string script;
  std::vector<std::string_view> shown;
  for (const std::string_view line : split(block)) {
    if (line.starts_with("$ ") || script.ends_with("\\\n"))
      script.append(line.substr(line.starts_with("$ ") ? 2 : 0)).append("\n");
    else
      shown.push_back(line);
  }
  const Outcome outcome = runExample(script);
  CAPTURE(outcome.out);
  CHECK(outcome.status <= 1); // 1 is for errors in the IR, which a transcript may show.
  std::size_t matched = 0;
  for (std::string_view line : shown) {
    while (!line.empty()) {
      const std::string part(line.substr(0, line.find("...")));
      line.remove_prefix(std::min(line.size(), part.size() + 3));
      const std::size_t found = outcome.out.find(part, matched);
      CHECK_MESSAGE(found != std::string::npos, "not printed: ", part);
      if (found != std::string::npos)
        matched = found + part.size();
    }
  }
}

TEST_CASE("the manual's commands succeed, and print what it shows") {
  int examples = 0;
  for (const Path &page : pages()) {
    for (const std::string language : {"sh", "console"}) {
      for (const std::string &block : blocksOf(page, language)) {
        if (!callsIrlens(block) || !canRun(block))
          continue;
        INFO(page.string(), ":\n", block);
        ++examples;
        if (language == "console") {
          checkTranscript(block);
        } else {
          const Outcome outcome = runExample(block);
          CHECK_MESSAGE(outcome.status == 0, outcome.out);
        }
      }
    }
  }
  CHECK(examples > 0);
}

/// The first group of each match in a page.
std::vector<std::string> mentions(const Path &page, const std::regex &pattern) {
  const std::string text = readFile(sourceFolder() / page);
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

TEST_CASE("the manual names only commands that ./dev has") {
  const std::string usage = outputOf({sourceFolder() / "dev", "--help"});
  for (const Path &page : pages())
    for (const std::string &command : mentions(page, std::regex(R"(\./dev (\w+))")))
      CHECK_MESSAGE(contains(usage, "\n  " + command + " "), page.string(), ": ./dev ", command);
}

TEST_CASE("the manual's links lead to files") {
  for (const Path &page : pages())
    for (const std::string &target : mentions(page, std::regex(R"(\]\(([\w./-]+)[#)])")))
      CHECK_MESSAGE(exists(sourceFolder() / page.parent_path() / target), page.string(), ": ",
                    target);
}

} // namespace
} // namespace irlens::test
