#include "passes/memory/Frees.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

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

bool runsInOrder(mlir::Block &block) {
  mlir::Value pending;
  for (mlir::Operation &op : block) {
    auto async = llvm::dyn_cast<mlir::gpu::AsyncOpInterface>(op);
    if (async && (!pending || llvm::is_contained(async.getAsyncDependencies(), pending)))
      pending = async.getAsyncToken();
    else if (pending && (async || op.getNumRegions() != 0 || llvm::isa<mlir::CallOpInterface>(op)))
      return false;
  }
  return !pending;
}

} // namespace irlens::passes::memory
