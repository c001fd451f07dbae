#include "passes/inlining/Retention.h"

#include <malloc.h>

namespace irlens::passes::inlining {

/// Enough to outlast the errors of a half-typed op.
constexpr std::size_t protectedRevisions = 3;
/// At about 300 bytes each. Bodies this small cost about what their resident IR does, and are the
/// ones most often called.
constexpr std::size_t alwaysHeldOps = 600;
/// The memory of fewer is soon used again.
constexpr std::size_t opsWorthReturning = 8000;

static std::size_t weightOf(const Result &result) {
  return result.sites.size() + result.calls.size();
}

void Retention::add(const std::shared_ptr<Result> &result) {
  result->serial = ++lastSerial;
  if (weightOf(*result) > alwaysHeldOps)
    large.push_back(result);
}

void Retention::enter(std::uint64_t revision) {
  if (!recentRevisions.empty() && recentRevisions.back() == revision)
    return;
  recentRevisions.push_back(revision);
  if (recentRevisions.size() > protectedRevisions)
    recentRevisions.pop_front();

  std::size_t freedOps = 0;
  std::erase_if(large, [&](const std::weak_ptr<Result> &held) {
    const std::shared_ptr<Result> result = held.lock();
    if (result && result->checkedAt >= recentRevisions.front())
      return false;
    if (result)
      freedOps += weightOf(std::exchange(*result, Result()));
    return true;
  });
  if (freedOps >= opsWorthReturning)
    malloc_trim(0);
}

} // namespace irlens::passes::inlining
