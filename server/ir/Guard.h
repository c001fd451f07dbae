#pragma once

#include "passes/common/Program.h"
#include "server/ipc/StatusPage.h"

#include <unordered_map>

namespace irlens {

/// The worker's side of crash recovery: says which step is running, and refuses those that have
/// already cost a worker.
class Guard {
public:
  explicit Guard(StatusPage &status) : status(status) {}

  std::optional<passes::StepFailure> run(const passes::Step &step, llvm::function_ref<void()> work);
  /// For a step that runs many times over, each too briefly to be blamed for a lack of memory.
  /// While `metersMemory` is set, what all of its runs take is added up.
  std::optional<passes::StepFailure> runMetered(const passes::Step &step,
                                                llvm::function_ref<void()> work);
  void setAside(std::uint64_t key, passes::StepFailure stepFailure) {
    stepFailures[key] = std::move(stepFailure);
  }

  StatusPage &status;
  bool metersMemory = false;

private:
  void meter();

  /// The metered step that is running, if any.
  StatusPage::Step metered;
  std::uint64_t lastMemory = 0;
  std::unordered_map<std::uint64_t, std::int64_t> bytesTaken;
  std::unordered_map<std::uint64_t, passes::StepFailure> stepFailures;
};

/// Steps that start while this lives get so much processor time, whatever their size. Not nested.
class StepTimeLimit {
public:
  explicit StepTimeLimit(std::chrono::duration<double> limit) { current = limit; }
  ~StepTimeLimit() { current.reset(); }
  StepTimeLimit(const StepTimeLimit &) = delete;
  StepTimeLimit &operator=(const StepTimeLimit &) = delete;

private:
  friend class Guard;
  static inline std::optional<std::chrono::duration<double>> current;
};

} // namespace irlens
