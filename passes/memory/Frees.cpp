#include "passes/memory/Frees.h"

namespace irlens::passes::memory {

using access::Index;

Survival Survivals::of(Index node, llvm::ArrayRef<Free> frees) {
  const Survival worst{true, true, graph.components.inCycle[node]};
  if (frees.empty())
    return worst;
  llvm::SmallDenseSet<Index, 16> seen;
  for (const Free &free : frees)
    seen.insert(free.node);
  Survival survival;
  if (seen.contains(node))
    return survival;
  for (llvm::SmallVector<Index> pending{node}; !pending.empty(); --budget) {
    if (budget == 0)
      return worst;
    const Index at = pending.pop_back_val();
    survival.reachesReturn |= at == graph.exitNode();
    survival.reachesHalt |= at > graph.exitNode();
    for (const Index next : graph[at].successors)
      if (next == node)
        survival.accumulates = true;
      else if (seen.insert(next).second)
        pending.push_back(next);
  }
  return survival;
}

} // namespace irlens::passes::memory
