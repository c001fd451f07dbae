#include "server/ir/Suspects.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/Verifier.h"

namespace irlens::ir {

using mlir::Operation;

bool Suspects::sufficeFor(mlir::OperationName name) {
  // The ops that use the result of `omp.new_cli` check whole loop nests. In MLIR 21, those that
  // name a `tosa.variable` search for it.
  return !name.isRegistered() ||
         (!llvm::is_contained({"omp.new_cli", "tosa.variable"}, name.getStringRef()) &&
          llvm::is_contained({"affine", "arith", "bufferization", "builtin", "cf",    "complex",
                              "fir",    "func",  "gpu",           "hlfir",   "index", "linalg",
                              "llvm",   "math",  "memref",        "nvgpu",   "nvvm",  "omp",
                              "rocdl",  "scf",   "tensor",        "tosa",    "ub",    "vector"},
                             name.getDialectNamespace()));
}

mlir::LogicalResult Suspects::Check::run() const {
  if (part == Part::whole)
    return mlir::verify(op);
  // `mlir::verify` would check the dominance of all that is directly in the op.
  if (part == Part::entrance)
    for (const mlir::NamedAttribute attribute : op->getDiscardableAttrDictionary())
      if (mlir::Dialect *dialect = attribute.getNameDialect();
          dialect && mlir::failed(dialect->verifyOperationAttribute(op, attribute)))
        return mlir::failure();
  if (!op->isRegistered())
    return mlir::success();
  return part == Part::entrance ? op->getName().verifyInvariants(op)
                                : op->getName().verifyRegionInvariants(op);
}

bool Suspects::isInsideNew(Operation *op) const {
  while ((op = op->getParentOp()))
    if (ops.lookup(op))
      return true;
  return false;
}

std::vector<Operation *> Suspects::newOps() const {
  std::vector<Operation *> found;
  for (const auto &[op, isNew] : ops)
    if (isNew && !isInsideNew(op))
      found.push_back(op);
  return found;
}

std::vector<Suspects::Check> Suspects::checks(Operation *root, const Positions &positions) const {
  using Part = Check::Part;
  std::vector<std::pair<std::uint32_t, Check>> placed;
  llvm::SmallDenseSet<Operation *, 16> seen;
  const auto add = [&](Operation *op) {
    // An op without text is a terminator, or deep inside the op that implies it.
    Operation *written = op;
    while (!positions.find(written))
      written = written->getParentOp();
    const Positions::OpText &text = *positions.find(written);
    const std::uint32_t begin = written == op ? text.begin : text.end - 2;
    placed.push_back({begin, {op, ops.lookup(op) ? Part::whole : Part::entrance}});
    if (!ops.lookup(op))
      placed.push_back({written == op ? text.end : text.end - 1, {op, Part::exit}});
  };
  for (const auto &[suspect, isNew] : ops)
    if (!isInsideNew(suspect))
      for (Operation *op = suspect; op != root && seen.insert(op).second; op = op->getParentOp())
        add(op);
  if (includeRoot)
    add(root);
  std::ranges::sort(placed, {},
                    [](const auto &each) { return std::pair(each.first, each.second.part); });
  const auto inOrder = llvm::make_second_range(placed);
  return {inOrder.begin(), inOrder.end()};
}

bool Suspects::areDominated(const mlir::DominanceInfo &dominance) const {
  const auto check = [&](Operation *user) {
    for (mlir::Value operand : user->getOperands()) {
      // A splice uses only the values that the text defines before it.
      mlir::Block *block = operand.getParentBlock();
      if (!block->isEntryBlock() && !block->findAncestorOpInBlock(*user) &&
          !dominance.properlyDominates(operand, user))
        return mlir::WalkResult::interrupt();
    }
    return mlir::WalkResult::advance();
  };
  return llvm::none_of(newOps(), [&](Operation *op) { return op->walk(check).wasInterrupted(); });
}

} // namespace irlens::ir
