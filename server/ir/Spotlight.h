#pragma once

#include "mlir/IR/OpDefinition.h"

#include <vector>

namespace irlens::ir {

/// Some verifiers find a symbol by scanning its table from the start, which is quadratic over a
/// module. This keeps the symbols that they are about to look for at the start, while it lives.
class Spotlight {
public:
  Spotlight() = default;
  ~Spotlight() {
    for (const auto &[op, next] : llvm::reverse(moved))
      op->moveBefore(op->getBlock(), next);
  }
  Spotlight(const Spotlight &) = delete;
  Spotlight &operator=(const Spotlight &) = delete;

  void add(mlir::Operation *symbol) {
    mlir::Block *table = symbol->getBlock();
    // A terminator has to stay last.
    if (symbol == &table->front() || symbol->mightHaveTrait<mlir::OpTrait::IsTerminator>())
      return;
    moved.emplace_back(symbol, std::next(symbol->getIterator()));
    symbol->moveBefore(table, table->begin());
  }

private:
  std::vector<std::pair<mlir::Operation *, mlir::Block::iterator>> moved;
};

} // namespace irlens::ir
