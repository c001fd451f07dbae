// Warnings and peaks against what random programs do when they run.
#include "tests/memory/RandomProgram.h"
#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <algorithm>

namespace irlens::test {
namespace {

using Shape = RandomProgram::Shape;
using Warning = std::pair<std::string, int>;

Json ask(std::string_view method, const std::string &text, Json params = Json::object()) {
  params["textDocument"] = {{"uri", "untitled:random"}, {"text", text}};
  Json result = sharedClient().request(method, params);
  REQUIRE_MESSAGE(result["undecided"].empty(), result["undecided"].dump());
  return result;
}

std::set<Warning> warningsIn(const std::string &text) {
  std::set<Warning> warnings;
  for (const Json result = ask("irlens/findings", text, {{"kinds", {"memory"}}});
       const Json &finding : result["findings"])
    warnings.emplace(finding["code"], finding["range"]["start"]["line"]);
  return warnings;
}

TEST_CASE("no warning is false, and every fault on all paths is found") {
  std::mt19937 random(seed());
  std::map<std::string, int> found;
  for (int round = 0; round < scaled(240); ++round) {
    const Shape shape = round % 4 < 2 ? Shape::decidable : Shape::any;
    RandomProgram program(random, shape);
    const std::string text = program.print(/*asLlvm=*/round % 2 == 1);
    INFO("round ", round, "\n", text);
    const std::set<Warning> warnings = warningsIn(text);

    std::set<Warning> possible;
    std::map<Execution::Fault, std::size_t> counts;
    std::size_t runs = 0;
    for (std::size_t function = 0; function < program.functions.size(); ++function) {
      counts.clear();
      runs = 0;
      for (const Execution &execution : executionsOf(program, function)) {
        ++runs;
        for (const Execution::Fault &fault : execution.faults) {
          counts[fault] += fault.mustBeFound ? 1 : 0;
          for (const int line : fault.lines)
            possible.emplace(fault.code, line);
        }
      }
    }
    for (const Warning &warning : warnings)
      CHECK_MESSAGE(possible.contains(warning), "false: ", warning.first, " ", warning.second + 1);
    for (const auto &entry : counts) {
      const Execution::Fault &fault = entry.first;
      if (entry.second != runs || shape == Shape::any)
        continue;
      ++found[fault.code];
      const auto isWarned = [&](int line) { return warnings.contains({fault.code, line}); };
      CHECK_MESSAGE(std::ranges::any_of(fault.lines, isWarned), "missed: ", fault.code, " ",
                    *fault.lines.begin() + 1, " ", *fault.lines.rbegin() + 1);
    }
  }
  for (const char *code : {"useAfterFree", "doubleFree", "leak", "uninitialisedRead"})
    CHECK_MESSAGE(found[code] >= 10, code);
}

TEST_CASE("the peak is that of execution without branches, and never below it") {
  std::mt19937 random(seed());
  int bounded = 0;
  for (int round = 0; round < scaled(240); ++round) {
    const Shape shape = round % 4 < 2 ? Shape::straight : Shape::any;
    RandomProgram program(random, shape);
    const std::string text = program.print(/*asLlvm=*/round % 2 == 1);
    INFO("round ", round, "\n", text);
    const Json functions = ask("irlens/buffers", text)["functions"];
    REQUIRE(functions.size() == program.functions.size());
    for (std::size_t function = 0; function < functions.size(); ++function) {
      CAPTURE(function);
      std::int64_t highest = 0;
      for (const Execution &execution : executionsOf(program, function))
        highest = std::max(highest, execution.peakBytes);
      Json peak = 0;
      for (const Json &space : functions[function]["spaces"])
        if (space["space"] == "heap")
          peak = space.value("peakBytes", Json());
      if (shape == Shape::straight) {
        CHECK(peak == highest);
      } else if (!peak.is_null()) {
        bounded += highest > 0 ? 1 : 0;
        CHECK(peak.get<std::int64_t>() >= highest);
      }
    }
  }
  CHECK(bounded >= 100);
}

} // namespace
} // namespace irlens::test
