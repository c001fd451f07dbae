#pragma once

#include "server/ir/Positions.h"

#include "mlir/IR/Dominance.h"

namespace irlens::ir {

/// The ops of a unit whose verifiers may say something else since the unit last passed.
class Suspects {
public:
  /// Whether the op's verifier is known to look no further than its operands, users, neighbours,
  /// ancestors and contents.
  static bool sufficeFor(mlir::OperationName name);

  /// An op that is new, with all that is in it.
  void addNew(mlir::Operation *op) { ops[op] = true; }
  /// An op whose own verifier may look at a new op, or at one that is gone.
  void addNear(mlir::Operation *op) {
    if (op)
      ops.try_emplace(op, false);
  }
  void forget(mlir::Operation *op) { ops.erase(op); }
  /// Verifying everything is then no slower.
  bool areTooMany() const { return ops.size() > 2000; }

  struct Check {
    mlir::Operation *op = nullptr;
    /// MLIR verifies an op in two parts, before and after what is in it.
    enum class Part : std::uint8_t { exit, entrance, whole } part = Part::whole;
    mlir::LogicalResult run() const;
  };
  /// For these ops and those around them, in the order in which MLIR's verifier would make them.
  std::vector<Check> checks(mlir::Operation *root, const Positions &positions) const;
  /// Whether the values that new ops take from other blocks dominate them.
  bool areDominated(const mlir::DominanceInfo &dominance) const;
  /// Those that are not inside another.
  std::vector<mlir::Operation *> newOps() const;

  /// The verifiers of most functions read their whole body, but only to find a few kinds of op.
  bool includeRoot = false;

private:
  bool isInsideNew(mlir::Operation *op) const;

  /// Whether each is new.
  llvm::DenseMap<mlir::Operation *, bool> ops;
};

} // namespace irlens::ir
