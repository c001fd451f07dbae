#include "server/ir/Guard.h"

#include "server/ir/Fingerprint.h"
#include "server/platform/Memory.h"

namespace irlens {

std::optional<passes::StepFailure> Guard::run(const passes::Step &step,
                                              llvm::function_ref<void()> work) {
  const std::string_view name = step.name;
  const std::uint64_t key = ir::mix(ir::fingerprintOf(name), step.fingerprint) | 1;
  if (const auto found = stepFailures.find(key); found != stepFailures.end())
    return found->second;
  StatusPage::Step inner{key, step.bytes, StepTimeLimit::current};
  name.copy(inner.name.data(), inner.name.size() - 1);
  const auto enter = [this](const StatusPage::Step &next) {
    // The beat comes first, so that the front never holds one step's time against the next.
    ++status.heartbeat;
    return std::exchange(status.step, next);
  };
  const StatusPage::Step outer = enter(inner);
  work();
  enter(outer);
  meter();
  return std::nullopt;
}

std::optional<passes::StepFailure> Guard::runMetered(const passes::Step &step,
                                                     llvm::function_ref<void()> work) {
  if (!metersMemory || metered.key != 0)
    return run(step, work);
  return run(step, [&] {
    metered = status.step;
    lastMemory = platform::ownPrivateMemory();
    work();
    meter();
    metered = {};
  });
}

/// Runs after inner steps too, since the worker may not live to the end of the metered one.
void Guard::meter() {
  if (metered.key == 0)
    return;
  const std::uint64_t memory = platform::ownPrivateMemory();
  const std::int64_t taken = bytesTaken[metered.key] +=
      static_cast<std::int64_t>(memory - std::exchange(lastMemory, memory));
  if (taken > bytesTaken[status.heaviest.key])
    status.heaviest = metered;
}

} // namespace irlens
