#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace irlens::platform {

struct IsolationLimits {
  std::chrono::seconds processorTime;
  /// On top of what this process has.
  std::uint64_t memoryBytes;
};

struct Isolated {
  std::string output;
  /// Empty if the work finished. Otherwise what it did instead, such as "ran out of time".
  std::string failure;
};

/// Hands over the output, and never returns.
using Finish = std::function<void(std::string_view output)>;

/// Runs `work` in a copy of this process that can reach no file, and waits for it. Only the calling
/// thread is copied, so `work` must take no lock that another may hold, the allocator's aside.
Isolated runIsolated(const std::function<void(const Finish &)> &work, IsolationLimits limits);

} // namespace irlens::platform
