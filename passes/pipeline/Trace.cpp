#include "passes/pipeline/Trace.h"

#include "passes/pipeline/Digest.h"

#include "mlir/IR/Operation.h"

#include <set>

namespace irlens::passes::pipeline {

Descendants::Descendants(mlir::Operation *root, const Origins &origins, std::size_t origin) {
  const auto identify = [&](mlir::Operation *op) {
    return op ? origins.find(op->getLoc()) : std::nullopt;
  };
  std::set<std::string> seen;
  root->walk([&](mlir::Operation *op) {
    if (!origins.derivesFrom(op->getLoc(), origin))
      return;
    ++count;
    seen.insert(op->getName().getStringRef().str());
    places = llvm::hash_combine(places, identify(op->getParentOp()));
    content = llvm::hash_combine(content, shallowHash(op));
    for (const mlir::Value operand : op->getOperands()) {
      const auto argument = llvm::dyn_cast<mlir::BlockArgument>(operand);
      content = llvm::hash_combine(content, operand.getType(), identify(operand.getDefiningOp()),
                                   argument ? argument.getArgNumber() : 0);
    }
  });
  names.assign(seen.begin(), seen.end());
}

Fate Descendants::since(const Descendants &before) const {
  if (count == 0)
    return before.count == 0 ? Fate::untouched : Fate::removed;
  if (names != before.names)
    return Fate::replaced;
  if (count > before.count)
    return Fate::copied;
  if (content != before.content)
    return Fate::modified;
  return places == before.places ? Fate::untouched : Fate::moved;
}

} // namespace irlens::passes::pipeline
