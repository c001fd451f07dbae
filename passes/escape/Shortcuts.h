#pragma once

#include "passes/escape/FlowGraph.h"

#include "llvm/Support/Allocator.h"

namespace irlens::passes::access {

/// Lets a search cross the nodes that do not concern it in a logarithmic number of steps. At each
/// level the nodes are cut into stretches four times as long as at the one below, and the ways out
/// of a stretch are worked out once, for all searches. Every list of nodes here is ascending, and
/// is kept by the graph or by this object.
class Shortcuts {
public:
  explicit Shortcuts(const FlowGraph &graph);

  /// The nodes from `first` up to `last`, none of which need be looked at.
  struct Gap {
    Index first;
    Index last;
  };

  /// Where control can get to from `node`, without leaving `gap` on the way.
  llvm::ArrayRef<Index> from(Index node, Gap gap);
  /// Drops some of the first of `nodes`, and gives nodes to visit in their place. The very first is
  /// in the gap.
  llvm::ArrayRef<Index> fromFirstOf(llvm::ArrayRef<Index> &nodes, Gap gap);

private:
  llvm::ArrayRef<Index> waysOut(Index node, unsigned level);
  llvm::ArrayRef<Index> explore(llvm::ArrayRef<Index> starts, unsigned level);

  const FlowGraph &graph;
  /// The highest level at which an edge from another stretch leads to each node.
  std::vector<std::uint8_t> entryLevels;
  llvm::DenseMap<std::pair<Index, unsigned>, llvm::ArrayRef<Index>> byNode;
  llvm::DenseMap<std::pair<const Index *, unsigned>, llvm::ArrayRef<Index>> byList;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 512> storage;
};

} // namespace irlens::passes::access
