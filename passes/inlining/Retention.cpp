#include "passes/inlining/Retention.h"

#include "llvm/ADT/simple_ilist.h"

namespace irlens::passes::inlining {

/// Enough to outlast the errors of a half-typed op.
constexpr std::size_t protectedRevisions = 3;
/// An op takes about 300 bytes. Bodies this small cost about what their resident IR does, and are
/// the ones most often called.
constexpr std::size_t alwaysHeldOps = 600;
/// The memory of fewer ops is soon used again, so it is not handed back to the system.
constexpr std::size_t opsWorthReturning = 8000;

static std::size_t weightOf(const Result &result) {
  return (result.hasBodies() ? result.sites->byNumber.size() : 0) + result.calls.size();
}

static llvm::simple_ilist<Retained> allRetained;
static std::uint64_t retainedOps = 0;

Retained::Retained(Result &result) : result(result), ops(weightOf(result)) {
  allRetained.push_back(*this);
  retainedOps += ops;
}

Retained::~Retained() {
  allRetained.remove(*this);
  retainedOps -= ops;
}

void Retained::renew(Result &result) {
  if (result.isGrown())
    result.retained = std::make_shared<Retained>(result);
}

/// A few calls are worth keeping, since verdicts are asked for more often than bodies.
static void dropLargeParts(Result &result) {
  result.dropBodies();
  if (result.calls.size() > result.smallSize()) {
    result.hasCalls = false;
    result.calls = std::deque<CallRecord>();
    result.writtenCalls.clear();
  }
  result.retained.reset();
}

void Retained::makeRoom(std::uint64_t limit, llvm::function_ref<bool(const Result &)> isAwaited) {
  if (retainedOps <= limit)
    return;
  // Some room to spare, so that the list is not searched for every new result.
  const std::uint64_t goal = limit - (limit / 8);
  for (const bool sparesAwaited : {true, false})
    for (Retained &entry : llvm::make_early_inc_range(allRetained))
      if (retainedOps > goal && !(sparesAwaited && isAwaited(entry.result)))
        dropLargeParts(entry.result);
}

void Retention::add(const std::shared_ptr<Result> &result) {
  result->serial = ++lastSerial;
  Retained::renew(*result);
  if (weightOf(*result) > alwaysHeldOps)
    large.push_back(result);
}

void Retention::enter(Program &program) {
  const std::uint64_t revision = program.revision();
  if (!recentRevisions.empty() && recentRevisions.back() == revision)
    return;
  recentRevisions.push_back(revision);
  if (recentRevisions.size() > protectedRevisions)
    recentRevisions.pop_front();

  std::size_t freedOps = 0;
  std::erase_if(large, [&](const std::weak_ptr<Result> &held) {
    const std::shared_ptr<Result> result = held.lock();
    if (result && result->checked.wereCheckedSince(recentRevisions.front()))
      return false;
    if (result)
      freedOps += weightOf(std::exchange(*result, Result()));
    return true;
  });
  if (freedOps >= opsWorthReturning)
    program.returnFreedMemory();
}

} // namespace irlens::passes::inlining
