#include "server/features/pipeline/PassTimer.h"

#include "server/ir/Fingerprint.h"
#include "server/ir/Guard.h"

#include <bit>
#include <cmath>
#include <ctime>
#include <sstream>

namespace irlens::pipeline {

/// For a client that shows no progress, whose user would have nothing to cancel.
static double unattendedSeconds(const text::Source &source) {
  const std::size_t megabytes = source.size() / 1'000'000;
  return 60 + (5 * static_cast<double>(megabytes));
}

PassTimer::PassTimer(Snapshot &snapshot, std::optional<double> timeout) : snapshot(snapshot) {
  const double seconds = timeout.value_or(
      snapshot.client.abilities.showsProgress ? 0 : unattendedSeconds(snapshot.source));
  limit = Seconds(seconds > 0 ? seconds : INFINITY);
}

std::optional<passes::StepFailure> PassTimer::guard(passes::Step step,
                                                    llvm::function_ref<void()> work) {
  if (spent < limit) {
    // A pass that ran out of time deserves another try with more.
    step.fingerprint = ir::mix(step.fingerprint, std::bit_cast<std::uint64_t>(limit.count()));
    const StepTimeLimit rest(limit - spent);
    const std::clock_t start = std::clock();
    std::optional<passes::StepFailure> stepFailure = snapshot.guard(step, work);
    spent += Seconds(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    if (!stepFailure || stepFailure->cause != passes::StepFailure::Cause::deadline)
      return stepFailure;
  }
  std::ostringstream message;
  message << "MLIR did not finish " << step.name << " within the time limit of " << limit.count()
          << " s";
  return passes::StepFailure{passes::StepFailure::Cause::deadline, message.str()};
}

} // namespace irlens::pipeline
