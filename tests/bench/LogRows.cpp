// The timeline of a long log.
#include "tests/bench/Measure.h"
#include "tests/bench/Rows.h"
#include "tests/support/Environment.h"
#include "tests/support/Shapes.h"

namespace irlens::bench {
namespace {

/// Passes that change some functions each, until there are about 100 MB of dumps.
std::optional<std::string> logOfPasses(const Workload &workload) {
  constexpr std::size_t wantedBytes = 100'000'000;
  const std::vector<std::string> passes{"cse", "sccp", "sroa", "mem2reg", "canonicalize"};
  const auto logOf = [&](std::size_t dumps) {
    CommandLine command = workload.upstreamOpt("--mlir-print-ir-after-all");
    for (std::size_t count = 0; count < dumps; ++count)
      command.push_back("--" + passes[count % passes.size()]);
    return run(command, {.timeout = std::chrono::minutes(10)}).err;
  };
  // Dumps have no locations, and shrink as the passes go, so the file's size is no guide.
  const std::size_t oneRound = logOf(passes.size()).size();
  const std::size_t later = logOf(2 * passes.size()).size() - oneRound;
  return logOf(passes.size() +
               ((wantedBytes - std::min(wantedBytes, oneRound)) * passes.size() / later));
}

/// `mlir-opt` splits only at plain markers, and not at the very start.
std::string withPlainMarkers(const std::string &log) {
  std::string text = "\n";
  for (const std::string_view line : split(log))
    text.append(line.starts_with("// -----//") ? "// -----" : line).append("\n");
  return text;
}

} // namespace

void measureLog(const Workload &workload, Report &report) {
  constexpr int dumps = 1000;
  const Workload log{workload.name + "-dumps", workload.group, [&] {
                       return workload.name == "log" ? shapeNamed("log").text(dumps)
                                                     : logOfPasses(workload);
                     }};
  log.prepare();
  const Workload chunks{log.name + "-split", log.group,
                        [&] { return withPlainMarkers(log.text()); }};
  chunks.prepare();
  CommandLine parse = chunks.upstreamOpt("--split-input-file");
  // Bytecode is the cheapest output.
  parse.emplace_back("--emit-bytecode");
  const CommandLine timeline = log.irlens({"log", log.path()});
  report.add({"`log`: time", medianOfFew([&] { return timeOf(timeline); }),
              Comparison{"`mlir-opt` on its dumps", timeOf(parse), timesLess(5)}});
  const double megabytes = static_cast<double>(std::filesystem::file_size(log.path())) / 1e6;
  report.add({"`log`: peak memory", peakMemoryOf(timeline),
              Comparison{"the file's size", megabytes, atMostTimes(2)}, "MB"});
}

} // namespace irlens::bench
