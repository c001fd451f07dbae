#pragma once

#include "passes/escape/Components.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace irlens::passes::access {

/// The control flow of one function, with blocks and regions flattened into one graph. Nodes are
/// straight runs of ops, numbered in text order. Edges that constants rule out are left out.
class FlowGraph {
public:
  struct Node {
    /// Ascending.
    llvm::SmallVector<Index, 2> successors;
    /// The innermost region that other threads run too. Each of these is 0 outside of any.
    Index team = 0;
    /// The innermost region that may not run when it is written.
    Index task = 0;
    /// The innermost such region that may still run after its op.
    Index job = 0;
  };

  /// An op with regions is met twice: `around` its regions, and `after` them.
  enum class Phase : std::uint8_t { whole, around, after, returning };
  struct Item {
    mlir::Operation *op;
    Phase phase;
  };

  /// An op that branches into its regions, whose nodes are those between `before` and `after`.
  struct Branching {
    mlir::Operation *op;
    Index before;
    Index after;
    /// For each region; `none` if it is empty.
    llvm::SmallVector<Index, 2> entries;
  };

  /// What only the later steps of building a function's tables need.
  struct Contents {
    llvm::ArrayRef<Item> itemsOf(Index node) const {
      return llvm::ArrayRef(items).slice(firstItems[node], firstItems[node + 1] - firstItems[node]);
    }

    std::vector<Item> items;
    std::vector<Index> firstItems;
    /// The block that each node starts, or null.
    std::vector<mlir::Block *> blocks;
    /// An operand that the edge out of `node` copies to a block argument or result.
    struct Forward {
      Index node;
      mlir::OpOperand *from;
      mlir::Value to;
    };
    std::vector<Forward> forwards;
    /// Block arguments and results that some edge sets in another way.
    llvm::DenseSet<mlir::Value> produced;
    /// The functions and modules that were passed over.
    llvm::SmallVector<mlir::Operation *> ownScopes;
  };

  FlowGraph(mlir::Region &body, Contents &contents);
  /// For ops that stand directly in a module.
  FlowGraph(llvm::ArrayRef<mlir::Operation *> ops, Contents &contents);

  Index size() const { return nodes.size(); }
  const Node &operator[](Index node) const { return nodes[node]; }
  /// Control starts at node 0, and ends in this node if it returns, else in the next. Neither has
  /// ops.
  Index exitNode() const { return size() - 2; }
  bool isReachable(Index node) const { return components.numbers[node] != none; }

  Components components;
  std::vector<Branching> branchings;

private:
  class Builder;

  std::vector<Node> nodes;
};

} // namespace irlens::passes::access
