#pragma once

#include "passes/common/Program.h"
#include "server/worker/StatusPage.h"

#include <unordered_map>

namespace irlens {

/// The worker's side of crash recovery: says which step is running, and refuses those that have
/// already cost a worker.
class Guard {
public:
  explicit Guard(StatusPage &status) : status(status) {}

  std::optional<passes::Casualty> run(const passes::Step &step, llvm::function_ref<void()> work);
  void setAside(std::uint64_t key, passes::Casualty casualty) {
    casualties[key] = std::move(casualty);
  }

  StatusPage &status;

private:
  std::unordered_map<std::uint64_t, passes::Casualty> casualties;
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
