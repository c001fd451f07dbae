#include "tests/support/LspClient.h"
#include "tests/support/Manual.h"
#include "tests/support/Test.h"

namespace irlens::test {
namespace {

void checkThatItServes(const Path &program) {
  LspClient client({.command = {program}});
  const Marked marked("func.func @f() -> i8 {\n  return ‸%missing : i8\n}\n");
  const Json diagnostics = client.diagnostics(client.open(marked.text));
  CHECK(diagnostics.at(0).at("range").at("start").get<Position>() == marked.point());
}

TEST_CASE("an installed tree can be moved, and the manual's CMake project builds against it") {
  const TempFolder folder;
  const Path prefix = folder.path() / "moved here";
  outputOf({IRLENS_CMAKE, "--install", buildFolder(), "--prefix", folder.path() / "first"});
  std::filesystem::rename(folder.path() / "first", prefix);
  checkThatItServes(prefix / "bin/irlens");

  folder.write("CMakeLists.txt", blocksOf("docs/install.md", "cmake").at(0));
  folder.write("main.cpp", readFile(sourceFolder() / "server/main.cpp"));
  const Launch inFolder{.folder = folder.path()};
  outputOf({IRLENS_CMAKE, "-C", buildFolder() / "tests/manual/Toolchain.cmake", "-B", "build",
            "-Dirlens_ROOT=" + prefix.string()},
           inFolder);
  outputOf({IRLENS_CMAKE, "--build", "build"}, inFolder);
  checkThatItServes(folder.path() / "build/my-server");
}

TEST_CASE("CMake takes the MLIR that it is given, or stops") {
  const TempFolder folder;
  const auto errorsWith = [&](const std::string &setting) {
    const Outcome outcome =
        run({IRLENS_CMAKE, "-C", buildFolder() / "tests/manual/Toolchain.cmake", "--fresh", "-S",
             sourceFolder(), "-B", folder.path() / "build", setting + folder.path().string()});
    CHECK(outcome.status != 0);
    return outcome.err;
  };
  CHECK(contains(errorsWith("-DMLIR_DIR="), "There is no MLIRConfig.cmake"));
  CHECK(contains(errorsWith("-DLLVM_DIR="), "There is no MLIRConfig.cmake"));
  folder.write("MLIRConfig.cmake", "set(LLVM_VERSION_MAJOR 19)\n");
  CHECK(contains(errorsWith("-DMLIR_DIR="), "irlens needs MLIR 20, 21 or 22"));
}

} // namespace
} // namespace irlens::test
