/// The programs of `cases/`, each of which a fix or an inlining once changed.
#include "tests/fixes/Changes.h"
#include "tests/fixes/Toolchain.h"
#include "tests/support/Test.h"

using namespace irlens::test;

namespace {

/// Gives how many calls were inlined.
int checkCase(const std::string &name, const std::string &printed, int status = 0) {
  INFO(name);
  std::string module = readFile(sourceFolder() / "tests/fixes/cases" / name);
  Build build;
  if (name.ends_with(".c")) {
    constexpr std::string_view marker = "// cc: ";
    const std::string_view second = split(module).at(1);
    module = importC(module, second.starts_with(marker) ? second.substr(marker.size())
                                                        : "-O1 -Xclang -disable-llvm-passes");
  } else {
    build = {.needsLowering = true,
             .flags = {runnerLibrary(), "-Wl,-rpath," + runnerLibrary().parent_path().string()}};
  }
  Tally tally;
  const auto check = [&](const std::string &changed) {
    const Outcome outcome = runModule(changed, build);
    CHECK_MESSAGE(outcome.status == status, outcome.err);
    CHECK(outcome.out == printed);
  };
  check(afterCheckFix(module));
  if (const std::string inlined = afterInlining(module, tally); !tally.empty())
    check(inlined);
  return tally["Inline this call"];
}

} // namespace

TEST_CASE("stores that are read stay") {
  checkCase("fix_buffer_ring.mlir", "42\n42\n");
  checkCase("fix_long_double.c", "7 1\n");
  checkCase("fix_no_layout.mlir", "", 42);
  checkCase("fix_null_or_buffer.c", "42 43 44\n");
  checkCase("fix_trip_count.mlir", "0\n42\n");
#ifdef __x86_64__
  // MLIR 20's importer drops the type of a memory operand, and LLVM then rejects the module.
  if (mlirVersion() >= 21)
    checkCase("fix_asm_read.c", "42 0\n");
  checkCase("fix_null_base.c", "42\n");
#endif
}

TEST_CASE("allocas that must stay where they are do") {
  checkCase("fix_hoist_external.c", "3 2 1 ");
  checkCase("fix_hoist_recursion.c", "1004\n");
  checkCase("fix_hoist_vararg.c", "1 2 3\n");
  checkCase("fix_weak_recursion.c", "20001\n");
}

TEST_CASE("inlining keeps debug info valid, and puts no dynamic alloca in a loop") {
  CHECK(checkCase("fix_inline_debug.c", "42\n") == 1);
  CHECK(checkCase("fix_inline_vla.c", "488890\n") == 0);
}
