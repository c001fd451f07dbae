/// Compiles and runs random programs before and after irlens changes them.
#include "tests/fixes/Changes.h"
#include "tests/fixes/Scenarios.h"
#include "tests/fixes/Toolchain.h"
#include "tests/support/Test.h"

#include <array>
#include <regex>

using namespace irlens::test;

namespace {

/// Those at even places leave the waste in that clang's passes would remove. The threshold keeps
/// calls without marking their callees `noinline`.
constexpr std::array flagSets = {
    "-O1 -Xclang -disable-llvm-passes",
    "-O1 -mllvm -inline-threshold=-100000",
    "-O0",
    "-O2 -fno-strict-aliasing -mllvm -inline-threshold=-100000",
    "-O2 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -fstack-protector-strong",
    "-O1 -fno-inline",
    "-Os -Xclang -disable-llvm-passes -fPIC -fno-builtin",
};

const std::string &driver() {
  static const TempFolder folder;
  static const std::string object = [] {
    const std::string path = folder.path() / "driver.o";
    outputOf(
        {llvmTool("clang"), "-c", sourceFolder() / "tests/fixes/scenarios/driver.c", "-o", path});
    return path;
  }();
  return object;
}

/// Some wrong promises, such as a `tail` mark, only do harm once LLVM optimises.
Build buildOf(const RandomProgram &program, int round) {
  Build build{.flags = {round % 5 == 4 ? "-O1" : "-O0", "-mllvm", "-inline-threshold=-100000",
                        "-rdynamic", driver()}};
  for (const Scenario &scenario : program.scenarios)
    build.arguments.push_back(scenario.entry());
  return build;
}

void checkChanges(const RandomProgram &program, const std::string &module, const Build &build,
                  std::mt19937 &random, Tally &tally) {
  const Outcome original = runModule(module, build);
  const std::vector<std::string_view> expected = split(original.out);
  REQUIRE_MESSAGE(expected.size() == program.scenarios.size(), original.err);
  for (std::size_t index = 0; index < expected.size(); ++index)
    REQUIRE_MESSAGE((expected[index].ends_with(" ended") && expected[index] != " ended"),
                    program.scenarios[index].text);

  const auto compare = [&](const std::string &change, const std::string &changed) {
    const Outcome outcome = runModule(changed, build);
    const std::vector<std::string_view> printed = split(outcome.out);
    CHECK_MESSAGE(printed.size() == expected.size(), change, " broke the build: ", outcome.err);
    for (std::size_t index = 0; index < printed.size(); ++index)
      CHECK_MESSAGE(printed[index] == expected.at(index), change, " changed ",
                    program.scenarios[index].kind, ":\n", program.scenarios[index].text);
    return printed == expected;
  };
  const std::string fixed = afterCheckFix(module);
  tally["check --fix"] += fixed == module ? 0 : 1;
  compare("check --fix", fixed);
  // One build serves for both. A second one then tells which of the two is to blame.
  const std::string inlined = afterInlining(module, tally);
  if (!compare("inlining and single fixes", afterSingleFixes(inlined, random, tally)))
    compare("inlining alone", inlined);
}

void checkAllWereTaken(Tally &tally) {
  for (const char *kind : {"check --fix", "Merge duplicate", "Remove dead op", "Remove dead store",
                           "Hoist alloca", "Inline this call"})
    CHECK_MESSAGE(tally[kind] > 0, std::string(kind));
  std::string summary;
  for (const auto &[kind, count] : tally)
    summary += kind + ": " + std::to_string(count) + "; ";
  MESSAGE(summary);
}

} // namespace

TEST_CASE("no fix and no inlining changes what a random C program prints") {
  Tally tally;
  for (int round = 0; round < scaled(2); ++round) {
    std::mt19937 random((seed() * 100'000) + round);
    const RandomProgram program = generateProgram("c.in", random);
    // The periods are coprime, so all combinations come up.
    const std::string flags =
        flagSets.at(round % flagSets.size()) + std::string(round % 2 == 0 ? " -g" : "");
    const auto layout = static_cast<Layout>((round + seed()) % 3);
    INFO("round ", round, ", ", flags, ", layout ", static_cast<int>(layout));
    const int inlined = tally["Inline this call"];
    checkChanges(program, withLayout(importC(program.text, flags), layout), buildOf(program, round),
                 random, tally);
    if (!contains(flags, "-O0") && !contains(flags, "-fno-inline"))
      CHECK(tally["Inline this call"] >= inlined + 5);
  }
  checkAllWereTaken(tally);
}

TEST_CASE("no fix and no inlining changes what a random memref program prints") {
  const std::string empty = importC("", "-O0");
  Tally tally;
  for (int round = 0; round < scaled(1); ++round) {
    std::mt19937 random((seed() * 100'000) + round);
    const RandomProgram program = generateProgram("mlir.in", random);
    const auto layout = static_cast<Layout>((round + seed() + 1) % 3);
    INFO("round ", round, ", layout ", static_cast<int>(layout));
    std::string module = withLayout(empty, layout);
    module.insert(module.rfind('}'), program.text);
    // An older MLIR has no unsigned loops, and cannot say that a function touches only errno.
    if (mlirVersion() < 22)
      module =
          std::regex_replace(module, std::regex(R"(, memory_effects = [^>]*>| unsigned(?= ))"), "");
    if (round % 2 == 1)
      module = runMlirOpt({"--mlir-print-debuginfo"}, module).out;
    Build build = buildOf(program, round);
    build.needsLowering = true;
    checkChanges(program, module, build, random, tally);
  }
  checkAllWereTaken(tally);
}
