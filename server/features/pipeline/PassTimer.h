#pragma once

#include "server/ir/Snapshot.h"

#include <chrono>
#include <utility>

namespace irlens::pipeline {

/// Holds each pass of one run to the client's time limit, in place of the usual one for a step.
class PassTimer {
public:
  /// `timeout` is that of `PipelineParams`.
  PassTimer(Snapshot &snapshot, std::optional<double> timeout);

  /// Gives the seconds that the pass before took.
  double startPass() { return std::exchange(spent, {}).count(); }
  /// As `Snapshot::guard`, for the pass on one op.
  std::optional<passes::StepFailure> guard(passes::Step step, llvm::function_ref<void()> work);

private:
  using Seconds = std::chrono::duration<double>;

  Snapshot &snapshot;
  Seconds limit;
  Seconds spent{};
};

} // namespace irlens::pipeline
