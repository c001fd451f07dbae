#pragma once

#include "tests/support/Process.h"

#include <functional>

namespace irlens::bench {

using namespace test;

double millisecondsBetween(Clock::time_point start, Clock::time_point end);

struct Samples {
  /// Takes up to `count` samples, but no further one once `budget` has passed.
  Samples(int count, std::chrono::seconds budget, const std::function<double()> &take);
  double median() const;
  double percentile(double percent) const;

  /// Sorted.
  std::vector<double> values;
};

/// The median of up to five samples of something slow.
double medianOfFew(const std::function<double()> &take);

/// The milliseconds that a program takes. Throws unless it succeeds.
double timeOf(const CommandLine &command);

/// The proportional set size of a process and its descendants, in megabytes.
double memoryOf(const Process &process);
/// The highest `memoryOf` seen while `work` runs. Sampling slows the process, so time it apart.
double peakMemoryOf(const Process &process, const std::function<void()> &work);
double peakMemoryOf(const CommandLine &command);

} // namespace irlens::bench
