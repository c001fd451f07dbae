#include "server/worker/Guard.h"

#include "server/ir/Fingerprint.h"

namespace irlens {

std::optional<passes::Casualty> Guard::run(const passes::Step &step,
                                           llvm::function_ref<void()> work) {
  const std::string_view name = step.name;
  const std::uint64_t key = ir::mix(ir::fingerprintOf(name), step.fingerprint) | 1;
  if (const auto found = casualties.find(key); found != casualties.end())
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
  return std::nullopt;
}

} // namespace irlens
