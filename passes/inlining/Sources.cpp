#include "passes/inlining/Sources.h"

namespace irlens::passes::inlining {

static std::uint64_t opsOf(const Result &result) { return result.writtenOps + result.copiedOps; }

void Sources::count(const Result &source) {
  for (std::vector<const Result *> pending{&source}; !pending.empty();) {
    const Result *next = pending.back();
    pending.pop_back();
    if (!counted.insert(next).second)
      continue;
    result.sourceOps += opsOf(*next);
    llvm::append_range(pending, next->sources);
  }
}

bool Sources::admit(Result &source) {
  if (!source.isGrown() || admitted.contains(&source))
    return true;
  if (isFull)
    return false;
  const std::uint64_t limit = result.options.calleeBudget();
  const std::uint64_t sum = result.sourceOps + opsOf(source) + source.sourceOps;
  if (!counted.empty()) {
    count(source);
  } else if (sum <= limit) {
    result.sourceOps = sum;
  } else {
    result.sourceOps = 0;
    for (const Result *earlier : result.sources)
      count(*earlier);
    count(source);
  }
  isFull = result.sourceOps > limit;
  if (isFull)
    return false;
  admitted.insert(&source);
  result.sources.push_back(&source);
  return true;
}

} // namespace irlens::passes::inlining
