/// A log must say what running its passes one by one shows.
#include "protocol/Log.h"
#include "server/diff/Diff.h"
#include "server/log/Timeline.h"
#include "tests/support/Test.h"

#include <algorithm>
#include <random>

namespace irlens::test {
namespace {

using protocol::OpCounts;

struct Pass {
  std::string name;
  bool isNested = false;

  std::string text() const { return isNested ? "func.func(" + name + ")" : name; }
};

struct Mode {
  CommandLine flags;
  bool isTree = false;
  /// Shows the program ahead of the passes and behind them, and changes nothing that counts.
  std::string edge = "strip-debuginfo";
};

const std::string after = "-mlir-print-ir-after-all";
const std::string before = "-mlir-print-ir-before-all";
const std::string oneThread = "-mlir-disable-threading";
const std::string generic = "-mlir-print-op-generic";
const std::string anyDialect = "-allow-unregistered-dialect";
const std::vector<Mode> modes = {
    {{after}},
    {{before}},
    {{before, after}},
    {{after, generic}},
    {{after, "-mlir-print-ir-after-change"}},
    {{after, "-mlir-print-ir-module-scope", oneThread}},
    {{before, "-mlir-print-ir-module-scope", oneThread}},
    {{after}, /*isTree=*/true},
    {{before}, /*isTree=*/true},
    {{after, "-mlir-print-debuginfo"}, /*isTree=*/false, "print-op-stats"},
};

/// In generic form, each op is a line with `"name"(`.
OpCounts countGeneric(const std::string &text) {
  OpCounts counts;
  for (const std::string_view line : split(text)) {
    const std::size_t begin = line.find('"');
    const std::size_t end = line.find('"', begin + 1);
    if (end != std::string_view::npos && line.substr(end).starts_with("\"(") &&
        line.substr(0, begin).find_first_of("{<") == std::string_view::npos)
      ++counts[std::string(line.substr(begin + 1, end - begin - 1))];
  }
  return counts;
}

std::vector<Pass> randomPasses(std::mt19937 &random) {
  std::vector<Pass> passes = {{"cse", true},
                              {"canonicalize", true},
                              {"loop-invariant-code-motion", true},
                              {"sccp", true},
                              {"convert-linalg-to-loops", true},
                              {"lower-affine", true},
                              {"convert-scf-to-cf", true},
                              {"symbol-dce"},
                              {"inline"},
                              {"convert-arith-to-llvm"},
                              {"convert-func-to-llvm"}};
  std::ranges::shuffle(passes, random);
  passes.resize(5);
  for (Pass &pass : passes)
    pass.isNested = pass.isNested && random() % 3 != 0;
  return passes;
}

text::Files logOf(const std::string &input, const std::vector<Pass> &passes, const Mode &mode) {
  const TempFolder folder;
  std::string pipeline = "-pass-pipeline=builtin.module(" + mode.edge;
  for (const Pass &pass : passes)
    pipeline += "," + pass.text();
  CommandLine flags = mode.flags;
  flags.push_back(anyDialect);
  flags.push_back(pipeline + "," + mode.edge + ")");
  if (mode.isTree)
    flags.push_back("-mlir-print-ir-tree-dir=" + folder.path().string());
  const Outcome outcome = runMlirOpt(flags, input);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  text::Files files;
  for (const Path &path : mlirFilesIn(folder.path()))
    files.push_back({path.lexically_relative(folder.path()), readFile(path)});
  return mode.isTree ? files : text::Files{{"", outcome.err}};
}

/// Gives how many passes it compared. With `mustKnow`, the log must show both sides of each.
int checkLog(const std::string &input, const std::vector<Pass> &passes, const Mode &mode,
             bool mustKnow) {
  const bool isGeneric = mode.flags.back() == generic;
  const CommandLine form = isGeneric ? CommandLine{anyDialect, generic} : CommandLine{anyDialect};
  std::vector<std::string> states{runMlirOpt(form, input).out};
  std::string description = mode.isTree ? "tree " : "";
  for (const Pass &pass : passes) {
    CommandLine flags = form;
    flags.push_back("-pass-pipeline=builtin.module(" + pass.text() + ")");
    const Outcome outcome = runMlirOpt(flags, states.back());
    if (outcome.status != 0)
      return 0;
    states.push_back(outcome.out);
    description += pass.text() + " ";
  }
  for (const std::string &flag : mode.flags)
    description += flag + " ";
  CAPTURE(description);
  const auto log = logs::Timeline(logOf(input, passes, mode)).list({});
  REQUIRE(log.has_value());
  const auto count = [&](const std::string &text) {
    return isGeneric ? countGeneric(text) : diff::countOps(text);
  };
  int compared = 0;
  for (std::size_t index = 0; index < passes.size(); ++index) {
    CAPTURE(passes[index].name);
    bool isKnown = true;
    bool hasChanged = false;
    OpCounts ops;
    for (const protocol::LogStep &step : log->steps) {
      if (step.pass != passes[index].name || step.within)
        continue;
      isKnown = isKnown && step.changed && !step.partial;
      hasChanged = hasChanged || step.changed.value_or(false);
      diff::addCounts(ops, step.ops);
    }
    CHECK((isKnown || !mustKnow));
    if (!isKnown)
      continue;
    ++compared;
    OpCounts expected = count(states[index + 1]);
    diff::addCounts(expected, count(states[index]), -1);
    CHECK(hasChanged == (states[index] != states[index + 1]));
    CHECK(diff::describeCounts(ops, SIZE_MAX) == diff::describeCounts(expected, SIZE_MAX));
  }
  return compared;
}

TEST_CASE("in each printing mode, a log shows what running the passes one by one does") {
  std::mt19937 random(seed());
  const std::string input = readFile(sourceFolder() / "docs/examples/scale.mlir");
  int compared = 0;
  for (int round = 0; round < scaled(1); ++round)
    for (const Mode &mode : modes)
      compared += checkLog(input, randomPasses(random), mode, /*mustKnow=*/true);
  CHECK(compared > 0);
}

TEST_CASE("the ops that a dump's lines show are those of the diff's table") {
  std::vector<CorpusFile> files = corpus("a");
  std::erase_if(files, [](const CorpusFile &file) { return file.bytes > 100'000; });
  std::ranges::shuffle(files, std::mt19937(seed()));
  files.resize(std::min<std::size_t>(files.size(), scaled(10)));
  for (const CorpusFile &file : files) {
    CAPTURE(file.name);
    const logs::Dumps dumps(text::Files{
        {"",
         runMlirOpt({anyDialect, "-split-input-file", "-cse", before}, readFile(file.path)).err}});
    logs::Summaries summaries(dumps);
    for (logs::Index dump = 0; dump < dumps.dumps.size(); ++dump)
      for (const logs::Part &part : logs::partsOf(dumps, dump)) {
        diff::OpTable table(dumps.text);
        logs::addPart(table, part, dumps.aliasesOf(dumps.dumps[dump]));
        CHECK(diff::describeCounts(summaries.of(part).ops, SIZE_MAX) ==
              diff::describeCounts(diff::countOps(table), SIZE_MAX));
      }
  }
}

TEST_CASE("a log of passes on the corpus shows what running them one by one does") {
  constexpr std::size_t mostBytes = 40'000;
  std::vector<CorpusFile> files = corpus("a");
  std::erase_if(files, [](const CorpusFile &file) {
    return file.bytes > mostBytes || file.inlineOutcome != "ok" ||
           contains(readFile(file.path), "// -----");
  });
  if (files.empty())
    return;
  std::mt19937 random(seed());
  int compared = 0;
  for (int round = 0; round < scaled(1); ++round)
    for (const Mode &mode : modes) {
      const CorpusFile &file = files[random() % files.size()];
      CAPTURE(file.name);
      compared += checkLog(readFile(file.path), randomPasses(random), mode, /*mustKnow=*/false);
    }
  CHECK(compared > 0);
}

} // namespace
} // namespace irlens::test
