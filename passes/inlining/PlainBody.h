/// What can be told of a function of the LLVM dialect without simplifying it.
///
/// The LLVM dialect's rules for inlining do not depend on where an op goes, and none of its folds
/// touches a call, a branch or memory. So while the dialect has no canonicalization patterns, which
/// `evidentVerdicts` checks, simplification deletes only ops that cannot be reached, or that have
/// no effect and no use.
#pragma once

#include "passes/callgraph/Node.h"

#include "mlir/IR/Region.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DepthFirstIterator.h"

namespace irlens::passes::inlining {

/// The ops of a plain function that can run.
class Reach {
public:
  /// Nothing comes back from the `deadEnds`, which are in text order within each block.
  explicit Reach(mlir::Region &body, llvm::ArrayRef<mlir::Operation *> deadEnds = {});

  bool contains(mlir::Operation &op) const;
  bool containsAll() const { return ends.empty() && blocks.size() == body.getBlocks().size(); }
  bool containsReturn() const;

private:
  mlir::Region &body;
  llvm::df_iterator_default_set<mlir::Block *> blocks;
  llvm::SmallDenseMap<mlir::Block *, mlir::Operation *> ends;
};

/// A body that has only ops of the LLVM dialect, and no nested regions. Kept with its node.
struct PlainBody {
  /// Null if the callable, which has a body, is not plain.
  static PlainBody *of(callgraph::Node &node);

  /// What matters only of a function that is called.
  struct AsCallee {
    /// All the body's ops may be inlined, and all its allocas then go to the caller's entry block.
    bool isMovable = false;
    /// At most this many ops, such as lifetime markers, are added to the body's own.
    std::uint64_t overhead = 0;
    /// At least this many of the body's ops stay wherever it is inlined, if all can be reached.
    std::uint64_t lasting = 0;
  };
  const AsCallee &asCallee();

  mlir::Region *body = nullptr;
  /// The body's ops. Constants are counted apart, since simplification keeps one of each.
  std::uint64_t constants = 0;
  std::uint64_t others = 0;
  std::optional<AsCallee> knownAsCallee;
};

} // namespace irlens::passes::inlining
