#pragma once

#include "passes/escape/Body.h"

namespace irlens::passes::memory {

/// An op that frees an object whenever it runs.
struct Free {
  mlir::Operation *op;
  access::Index node;
  /// For a call: the stage of the callee that ends with the free.
  unsigned stage = 0;
};

/// What the paths from an object's definition come to before any frees it.
struct Survival {
  bool reachesReturn = false;
  bool reachesHalt = false;
  /// The definition runs again.
  bool accumulates = false;
};

/// Follows the paths of one function. All searches share a budget that is linear in its size, and
/// past that the worst is assumed.
class Survivals {
public:
  explicit Survivals(const access::FlowGraph &graph)
      : graph(graph), budget(4096 + 64 * std::size_t{graph.size()}) {}

  /// `frees` come after the definition, which is in `node`.
  Survival of(access::Index node, llvm::ArrayRef<Free> frees);

private:
  const access::FlowGraph &graph;
  std::size_t budget;
};

/// Whether each asynchronous GPU op of the block is over before anything later can allocate.
bool runsInOrder(mlir::Block &block);

} // namespace irlens::passes::memory
