// How `irlens check` grows with its input.
#include "tests/bench/Measure.h"
#include "tests/bench/Rows.h"
#include "tests/support/Shapes.h"

namespace irlens::bench {
namespace {

constexpr double allowedGrowth = 15;
constexpr int inlinerSeconds = 10;

/// Nothing if it was stopped. On some shapes it would go on until memory runs out.
std::optional<double> timeOfInliner(const Workload &workload) {
  constexpr int timedOut = 124;
  CommandLine command = workload.upstreamOpt("--inline");
  command.insert(command.begin(), {"timeout", std::to_string(inlinerSeconds)});
  const auto start = Clock::now();
  const Outcome outcome = run(command);
  if (outcome.status == timedOut)
    return std::nullopt;
  if (outcome.status != 0)
    throw std::runtime_error("mlir-opt failed: " + outcome.err);
  return millisecondsBetween(start, Clock::now());
}

/// Gives the time at the larger size, or as much of it as was waited for.
double reportInliner(const Workload &small, const Workload &large, Report &report) {
  double time = 0;
  for (const Workload *workload : {&small, &large}) {
    const std::optional<double> taken = timeOfInliner(*workload);
    time = taken.value_or(inlinerSeconds * 1000.0);
    report.add({std::string("`mlir-opt --inline`") +
                    (workload == &large ? ", ten times the size" : "") + (taken ? "" : ", stopped"),
                time});
    if (!taken)
      break;
  }
  return time;
}

} // namespace

void measureShape(const Workload &workload, Report &report) {
  const Shape &shape = shapeNamed(workload.name);
  const Workload large{workload.name + "-x10", workload.group,
                       [&] { return shape.text(10 * shape.usualSize); }};
  large.prepare();
  const auto check = [](const Workload &input) { return input.irlens({"check", input.path()}); };
  const std::string against = "size " + std::to_string(shape.usualSize);

  const double smallTime = medianOfFew([&] { return timeOf(check(workload)); });
  // What MLIR's own pass takes is allowed on top.
  const double passTime = shape.strainsInliner ? reportInliner(workload, large, report) : 0;
  report.add({"`check`, ten times the size: time",
              medianOfFew([&] { return timeOf(check(large)); }),
              Comparison{against, smallTime, atMostTimes(allowedGrowth + (passTime / smallTime))}});
  report.add({"`check`, ten times the size: peak memory", peakMemoryOf(check(large)),
              Comparison{against, peakMemoryOf(check(workload)), atMostTimes(allowedGrowth)},
              "MB"});
}

} // namespace irlens::bench
