// The check that keeps the layers of docs/architecture.md apart.
#include "tests/support/Manual.h"
#include "tests/support/Process.h"
#include "tests/support/Test.h"

namespace irlens::test {
namespace {

/// Runs the build's check on a tree that has only this file.
Outcome checkLayers(const Path &file, const std::string &code) {
  const TempFolder folder;
  folder.write(file, code + "\n");
  return run({IRLENS_CMAKE, "-DROOT=" + folder.path().string(), "-P",
              sourceFolder() / "server/Layers.cmake"});
}

void checkRefused(const std::string &file, const std::string &code, const std::string &why) {
  const Outcome outcome = checkLayers(file, code);
  INFO(file, ": ", code, "\n", outcome.err);
  CHECK(outcome.status != 0);
  CHECK(contains(outcome.err, file));
  CHECK(contains(outcome.err, why));
}

TEST_CASE("layers: each includes those above it in the manual's table, and none below") {
  std::vector<std::string> folders;
  const std::string manual = readFile(sourceFolder() / "docs/architecture.md");
  for (const std::string_view line : split(manual))
    if (line.starts_with("| `server/"))
      folders.emplace_back(split(line, '`').at(1));
  REQUIRE(folders.size() >= 9);
  for (std::size_t upper = 1; upper < folders.size(); ++upper) {
    const std::string &lower = folders[upper - 1];
    CHECK(checkLayers(folders[upper] + "A.h", "#include \"" + lower + "B.h\"").status == 0);
    checkRefused(lower + "A.h", "#include \"" + folders[upper] + "B.h\"", "later layer");
  }
}

TEST_CASE("layers: what a layer must not know is refused, however it is spelled") {
  checkRefused("passes/cse/A.cpp", "#include \"server/platform/Memory.h\"", "later layer");
  checkRefused("passes/misuse/A.cpp", "#include \"passes/memory/Size.h\"", "later layer");
  checkRefused("passes/compat/A.cpp", "#include \"passes/common/Clip.h\"", "later layer");
  checkRefused("passes/cse/A.cpp", "#include \"protocol/Codec.h\"", "must not know");
  checkRefused("protocol/A.h", "  #  include <mlir/IR/Block.h>", "must not know");
  checkRefused("server/ir/A.cpp", "#include <boost/asio/post.hpp>", "must not know");
  checkRefused("server/ir/A.cpp", "#include \"server/ir/../cli/Client.h\"", "no layer");
  checkRefused("server/cli/A.cpp", "#include \"tests/support/Test.h\"", "no layer");
  checkRefused("server/new/A.cpp", "", "no layer");
}

TEST_CASE("layers: only the platform folder reaches the system") {
  for (const std::string code : {"#include <unistd.h>", "#include <sys/mman.h>",
                                 "#include <csignal>", "int pid = ::getpid();"}) {
    CHECK(checkLayers("server/platform/A.cpp", code).status == 0);
    for (const std::string file : {"passes/cse/A.cpp", "server/front/A.cpp"})
      checkRefused(file, code, "use server/platform/");
  }
}

} // namespace
} // namespace irlens::test
