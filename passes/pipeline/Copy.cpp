#include "passes/pipeline/Copy.h"

#include "passes/compat/Clone.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Operation.h"

namespace irlens::passes::pipeline {

/// Setting an operand again moves it to the front of the uses of its value or block.
template <typename Used, typename Operands>
static void copyOrderOfUses(Used &used, const mlir::IRMapping &copies, Operands operandsOf) {
  if (used.use_empty() || used.hasOneUse())
    return;
  const auto uses = llvm::to_vector(llvm::make_pointer_range(used.getUses()));
  for (auto *use : llvm::reverse(uses)) {
    auto &copy = (copies.lookup(use->getOwner())->*operandsOf)()[use->getOperandNumber()];
    copy.set(copy.get());
  }
}

mlir::Operation *exactCopy(mlir::Operation *root, mlir::IRMapping &copies) {
  mlir::Operation *copy = compat::clone(root, copies);
  root->walk([&](mlir::Block *block) {
    copyOrderOfUses(*block, copies, &mlir::Operation::getBlockOperands);
    for (mlir::Value argument : block->getArguments())
      copyOrderOfUses(argument, copies, &mlir::Operation::getOpOperands);
    for (mlir::Operation &op : *block)
      for (mlir::Value result : op.getResults())
        copyOrderOfUses(result, copies, &mlir::Operation::getOpOperands);
  });
  return copy;
}

} // namespace irlens::passes::pipeline
