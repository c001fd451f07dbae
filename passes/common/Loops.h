#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir {
class Block;
class Operation;
class Region;
} // namespace mlir

namespace irlens::passes {

/// How often the body of a counted loop runs. `some` is at least once.
enum class Trips : std::uint8_t { none, one, some, unknown };
Trips tripsOf(mlir::Operation *op);

/// Finds loops, structured or made of branches. Each region is examined once, so the IR must not
/// change while this lives.
class Loops {
public:
  /// The innermost loop that can run `op` again, or null. A cycle of blocks is given as the branch
  /// that closes it. The search ends at `limit`, or at the first op that is isolated from above.
  mlir::Operation *around(mlir::Operation *op, mlir::Operation *limit = nullptr);

  /// Whether one run of its op can enter `region` more than once.
  bool repeats(mlir::Region *region);

private:
  mlir::Operation *cycleThrough(mlir::Block *block);

  llvm::DenseMap<mlir::Region *, bool> repeating;
  llvm::DenseSet<mlir::Region *> searched;
  llvm::DenseMap<mlir::Block *, mlir::Operation *> closingBranches;
};

} // namespace irlens::passes
