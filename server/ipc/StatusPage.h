#pragma once

#include "server/ipc/Fallback.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace irlens {

/// Memory that a worker shares with the front, which reads it to watch the worker and, once that
/// has died, to tell what to blame.
struct StatusPage {
  struct Step {
    /// 0 between steps.
    std::uint64_t key = 0;
    std::uint64_t bytes = 0;
    /// In place of the usual limit, which goes by `bytes`. May be infinite.
    std::optional<std::chrono::duration<double>> timeLimit;
    std::array<char, 128> name{};
  };

  /// Changes whenever the worker makes progress.
  std::atomic<std::uint64_t> heartbeat{0};
  Step step;
  /// The metered step that has taken the most memory, if the worker was told to watch for one.
  Step heaviest;
  /// The request being served, or 0.
  std::uint64_t request = 0;
  /// Set only when the worker's own code faulted, not when it was killed.
  std::array<char, 192> fault{};

  std::uint64_t parsedUnits = 0;
  std::uint64_t verifiedUnits = 0;
  std::uint64_t reusedUnits = 0;
  std::uint64_t analysisSteps = 0;
  /// Of the edited units that were parsed: how many were spliced, and why the others were not.
  std::uint64_t splices = 0;
  std::array<std::uint64_t, fallbackCount> fallbacks{};
};

} // namespace irlens
