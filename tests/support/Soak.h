/// Long runs against a daemon. The tests make them short, and the benchmarks full length.
#pragma once

#include <cstdint>

namespace irlens::test {

struct StressOutcome {
  std::uint64_t edits = 0;
  std::uint64_t replies = 0;
  std::uint64_t workerRestarts = 0;
};

/// Clients edit, ask and cancel at once, `operations` times in all, and kill workers at random.
/// Throws unless each request gets one reply, which is about the version that it was sent at, and
/// the final answers equal those of a new server.
StressOutcome runStress(int clients, int operations);

struct MemoryGrowth {
  double earlyBytes = 0;
  /// The most seen after that.
  double peakBytes = 0;
};

/// The private memory of a daemon and its workers after `earlyEdits` and up to `edits`, each of
/// which writes a constant that was never seen before, and is checked and analysed.
MemoryGrowth runConstantEdits(int earlyEdits, int edits);

} // namespace irlens::test
