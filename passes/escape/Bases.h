#pragma once

#include "passes/compat/Support.h"
#include "passes/escape/FlowGraph.h"

namespace irlens::passes::access {

/// An address that others are derived from. Wherever two addresses with one base are both used,
/// with no new run of the base's definition between them, they are in the same object.
struct Base {
  enum class Kind : std::uint8_t {
    stack,
    heap,
    argument,
    global,
    /// Loaded, returned by a call, or made by an op that is not understood.
    untraced,
    null,
    /// One of several others, as the result of a select is. Every other kind is a root.
    choice,
  };

  bool isAllocation() const { return kind == Kind::stack || kind == Kind::heap; }

  Kind kind = Kind::untraced;
  /// The node that defines it.
  Index node = 0;
  /// Null for what a local pointer variable holds.
  mlir::Value value;
  /// What it may be derived from. A root has just itself.
  llvm::SmallVector<Index, 2> roots;
  /// An argument or a call's result that is marked `llvm.noalias`.
  bool isNoAlias = false;
};

/// The bases of the addresses in one function, seen through views, casts, address arithmetic,
/// selects, block arguments, and local variables that hold a pointer.
struct Bases {
  Bases(const FlowGraph &graph, const FlowGraph::Contents &contents, mlir::Region *body);

  /// `none` for a value that is no address, or that reachable code does not define or use.
  Index of(mlir::Value value) const { return compat::lookupOr(byValue, value, none); }

  std::vector<Base> all;
  llvm::DenseMap<mlir::Value, Index> byValue;
  /// Operands whose address goes on to values that are traced, and so does not escape there.
  llvm::DenseSet<mlir::OpOperand *> traced;
  /// Roots that are part of a choice too wide to keep. They count as escaped from the start.
  llvm::SmallVector<Index> lost;
  /// Allocas whose address may still be held when they run again, each with the op that passes it.
  llvm::SmallDenseMap<Index, mlir::Operation *> carried;
};

} // namespace irlens::passes::access
