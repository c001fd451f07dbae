#include "server/worker/Guard.h"

#include "server/ir/Fingerprint.h"

namespace irlens {

std::optional<passes::Casualty> Guard::run(const passes::Step &step,
                                           llvm::function_ref<void()> work) {
  const std::string_view name = step.name;
  const std::uint64_t key = ir::mix(ir::fingerprintOf(name), step.fingerprint) | 1;
  if (const auto found = casualties.find(key); found != casualties.end())
    return found->second;
  StatusPage::Step inner{key, step.bytes};
  name.copy(inner.name.data(), inner.name.size() - 1);
  const StatusPage::Step outer = std::exchange(status.step, inner);
  ++status.heartbeat;
  work();
  status.step = outer;
  ++status.heartbeat;
  return std::nullopt;
}

} // namespace irlens
