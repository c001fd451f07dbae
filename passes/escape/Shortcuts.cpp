#include "passes/escape/Shortcuts.h"

#include "passes/common/Assert.h"

#include "llvm/ADT/SetVector.h"

#include <bit>

namespace irlens::passes::access {

static Shortcuts::Gap stretchAround(Index node, unsigned level) {
  const Index length = Index{1} << (2 * level);
  const Index first = node & ~(length - 1);
  return {first, first + length};
}

static unsigned highestLevelWithin(Shortcuts::Gap gap, Index node) {
  for (unsigned level = 0;; ++level)
    if (const auto [first, last] = stretchAround(node, level + 1);
        first < gap.first || last > gap.last)
      return level;
}

Shortcuts::Shortcuts(const FlowGraph &graph) : graph(graph), entryLevels(graph.size()) {
  for (Index node = 0; node < graph.size(); ++node)
    for (const Index next : graph[node].successors)
      entryLevels[next] =
          std::max<std::uint8_t>(entryLevels[next], (std::bit_width((node ^ next) | 1) - 1) / 2);
}

llvm::ArrayRef<Index> Shortcuts::from(Index node, Gap gap) {
  // Keeping the ways out from every node inside a stretch could take quadratic room.
  return waysOut(node, std::min<unsigned>(highestLevelWithin(gap, node), entryLevels[node]));
}

llvm::ArrayRef<Index> Shortcuts::fromFirstOf(llvm::ArrayRef<Index> &nodes, Gap gap) {
  IRLENS_ASSERT(gap.first <= nodes.front() && nodes.front() < gap.last);
  const unsigned level = highestLevelWithin(gap, nodes.front());
  const llvm::ArrayRef<Index> starts(
      nodes.begin(), llvm::lower_bound(nodes, stretchAround(nodes.front(), level).last));
  nodes = nodes.drop_front(starts.size());
  if (starts.size() == 1)
    return starts;
  const auto [entry, isNew] = byList.try_emplace({starts.data(), level});
  if (isNew)
    entry->second = explore(starts, level);
  return entry->second;
}

llvm::ArrayRef<Index> Shortcuts::waysOut(Index node, unsigned level) {
  if (level == 0)
    return graph[node].successors;
  if (const auto found = byNode.find({node, level}); found != byNode.end())
    return found->second;
  const llvm::ArrayRef<Index> ways = explore(node, level);
  return byNode[{node, level}] = ways;
}

llvm::ArrayRef<Index> Shortcuts::explore(llvm::ArrayRef<Index> starts, unsigned level) {
  const auto [first, last] = stretchAround(starts.front(), level);
  llvm::SmallSetVector<Index, 16> inside(starts.begin(), starts.end());
  llvm::SmallVector<Index> outside;
  for (std::size_t done = 0; done < inside.size(); ++done) {
    const Index node = inside[done];
    for (const Index next : waysOut(node, std::min<unsigned>(level - 1, entryLevels[node]))) {
      if (first <= next && next < last)
        inside.insert(next);
      else
        outside.push_back(next);
    }
  }
  llvm::sort(outside);
  return llvm::ArrayRef<Index>(outside.begin(), llvm::unique(outside)).copy(storage);
}

} // namespace irlens::passes::access
