#pragma once

#include "mlir/IR/OpDefinition.h"

#include <vector>

namespace irlens::ir {

/// Some verifiers scan a whole module, or a symbol table from its start, which is quadratic over
/// all units. This keeps the ops that matter where they are found at once, while it lives.
class TemporaryMoves {
public:
  TemporaryMoves() = default;
  ~TemporaryMoves() {
    for (const auto &[op, block, next] : llvm::reverse(moved))
      op->moveBefore(block, next);
  }
  TemporaryMoves(const TemporaryMoves &) = delete;
  TemporaryMoves &operator=(const TemporaryMoves &) = delete;

  void moveToFront(mlir::Operation *op, mlir::Block &block) {
    // A terminator has to stay last.
    if (op->getIterator() == block.begin() || op->mightHaveTrait<mlir::OpTrait::IsTerminator>())
      return;
    moved.emplace_back(op, op->getBlock(), std::next(op->getIterator()));
    op->moveBefore(&block, block.begin());
  }

private:
  std::vector<std::tuple<mlir::Operation *, mlir::Block *, mlir::Block::iterator>> moved;
};

} // namespace irlens::ir
