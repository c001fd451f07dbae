#pragma once

#include "server/ir/Guard.h"

#include <vector>

namespace irlens::ir {

/// Jobs that do not depend on each other, such as parsing different functions.
struct Jobs {
  /// Covers all of them.
  passes::Step step;
  bool keepOrder = false;
  /// The size of each. The largest are started first.
  std::vector<std::size_t> bytes;

  void add(std::uint64_t fingerprint, std::size_t size);
  /// Threads cost more than they save on less.
  bool areWorthSharing() const;
};

/// A first attempt at the jobs, on all cores if they are worth it. `attempt` must load no
/// dialect. Says which attempts succeeded; the caller does the others one by one, each as a step
/// of its own, which also finds the culprit if this attempt cost a worker.
std::vector<char> attemptAll(mlir::MLIRContext &context, Guard &guard, const Jobs &jobs,
                             llvm::function_ref<bool(std::size_t)> attempt);

} // namespace irlens::ir
