#include "passes/inlining/Retention.h"

#include <malloc.h>

#include <algorithm>

namespace irlens::passes::inlining {

/// At about 300 bytes each.
constexpr std::size_t maxHeldOps = 16'000;
constexpr std::size_t protectedRevisions = 3;
/// Bodies this small cost about what their resident IR does, and are the ones most often called.
constexpr std::size_t alwaysHeldOps = 600;

static std::size_t weightOf(const Result &result) {
  return result.sites.size() + result.calls.size();
}

void Retention::add(const std::shared_ptr<Result> &result) {
  result->serial = ++lastSerial;
  if (weightOf(*result) <= alwaysHeldOps)
    return;
  heldOps += weightOf(*result);
  results.push_back(result);
}

void Retention::enter(std::uint64_t revision) {
  if (!recentRevisions.empty() && recentRevisions.back() == revision)
    return;
  recentRevisions.push_back(revision);
  if (recentRevisions.size() > protectedRevisions)
    recentRevisions.pop_front();
  if (heldOps <= maxHeldOps)
    return;

  std::vector<std::shared_ptr<Result>> alive;
  for (const std::weak_ptr<Result> &result : std::exchange(results, {}))
    if (!result.expired())
      alive.push_back(result.lock());
  // A callee has a lower serial than its callers.
  std::ranges::sort(alive, {}, [](const std::shared_ptr<Result> &result) {
    return std::pair(~result->checkedAt, result->serial);
  });
  heldOps = 0;
  std::size_t freedOps = 0;
  for (const std::shared_ptr<Result> &result : alive) {
    if (result->checkedAt >= recentRevisions.front() ||
        (freedOps == 0 && heldOps + weightOf(*result) <= maxHeldOps)) {
      heldOps += weightOf(*result);
      results.push_back(result);
    } else {
      freedOps += weightOf(*result);
      *result = Result();
    }
  }
  // Less than this is soon used again.
  if (freedOps > maxHeldOps / 2)
    malloc_trim(0);
}

} // namespace irlens::passes::inlining
