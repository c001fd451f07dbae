#include "passes/pipeline/Trace.h"

#include "passes/pipeline/Digest.h"

#include "mlir/IR/OpDefinition.h"

#include <set>

namespace irlens::passes::pipeline {

/// Equal for two ops that could be merged, and seldom for an op and the operand that it folds to.
static llvm::hash_code likeness(mlir::Operation *op) {
  llvm::hash_code hash = shallowHash(op);
  for (const mlir::Value operand : op->getOperands())
    if (mlir::Operation *definer = operand.getDefiningOp())
      hash = llvm::hash_combine(hash, shallowHash(definer));
  return hash;
}

Traced::Traced(mlir::Operation *root, const Origins &origins, std::size_t origin,
               llvm::function_ref<bool(std::size_t)> isImplied)
    : origin(origin) {
  root->walk([&](mlir::Operation *op) {
    if (origins.find(op->getLoc()) != origin)
      return mlir::WalkResult::advance();
    name = op->getName().getStringRef();
    op->walk([&](mlir::Operation *inner) {
      const std::optional<std::size_t> own = origins.find(inner->getLoc());
      // An implicit terminator computes nothing.
      if (inner != op && own && isImplied(*own) && !inner->hasTrait<mlir::OpTrait::IsTerminator>())
        body.push_back(*own);
    });
    return mlir::WalkResult::interrupt();
  });
}

static bool standsFor(mlir::Operation *op, const Origins &origins, const Traced &traced) {
  if (origins.derivesFrom(op->getLoc(), traced.origin))
    return true;
  const auto comesFrom = [&](std::size_t inner) {
    return origins.derivesFrom(op->getLoc(), inner);
  };
  // Inside an op of the same name, the body is still implied.
  mlir::Operation *parent = op->getParentOp();
  return llvm::any_of(traced.body, comesFrom) &&
         !(parent && parent->getName().getStringRef() == traced.name &&
           origins.derivesFrom(parent->getLoc(), traced.origin));
}

Descendants::Descendants(mlir::Operation *root, const Origins &origins, const Traced &traced)
    : root(root), origins(&origins) {
  const auto identify = [&](mlir::Operation *op) {
    return op ? origins.find(op->getLoc()) : std::nullopt;
  };
  std::set<std::string> seen;
  root->walk([&](mlir::Operation *op) {
    if (!standsFor(op, origins, traced))
      return;
    if (++count == 1)
      findUses(op);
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

/// Users of users count too, since the direct ones may be merged in the same step.
void Descendants::findUses(mlir::Operation *descendant) {
  constexpr std::size_t mostUses = 256;
  std::vector<mlir::Operation *> users;
  const auto addUsesOf = [&](mlir::Operation *op, std::optional<std::size_t> earlier) {
    for (mlir::OpOperand &use : op->getUses()) {
      const std::optional<std::size_t> origin = origins->find(use.getOwner()->getLoc());
      if (!origin || uses.size() == mostUses)
        continue;
      uses.push_back({*origin, use.getOperandNumber(), likeness(op), earlier});
      users.push_back(use.getOwner());
    }
  };
  addUsesOf(descendant, std::nullopt);
  for (std::size_t i = 0; i < users.size(); ++i)
    addUsesOf(users[i], i);
}

/// Goes back from a user that is left, for as long as the ops on the way are like the lost ones.
mlir::Operation *Descendants::findSubstitute(llvm::ArrayRef<Use> lost) const {
  llvm::DenseMap<std::size_t, mlir::Operation *> opOf;
  root->walk([&](mlir::Operation *op) {
    if (const std::optional<std::size_t> origin = origins->find(op->getLoc()))
      opOf[*origin] = op;
  });
  for (const Use &start : lost) {
    mlir::Operation *op = opOf.lookup(start.userOrigin);
    for (const Use *use = &start; op != nullptr && use != nullptr;
         use = use->earlier ? &lost[*use->earlier] : nullptr) {
      op = use->operand < op->getNumOperands() ? op->getOperand(use->operand).getDefiningOp()
                                               : nullptr;
      if (op != nullptr && likeness(op) != use->definer)
        op = nullptr;
    }
    if (op != nullptr)
      return op;
  }
  return nullptr;
}

Descendants::Change Descendants::since(const Descendants &before) const {
  if (count == 0 && before.count == 0)
    return {};
  if (count == 0) {
    mlir::Operation *substitute = findSubstitute(before.uses);
    return substitute ? Change{Fate::merged, origins->find(substitute->getLoc())}
                      : Change{Fate::removed};
  }
  if (names != before.names)
    return {Fate::replaced};
  if (count > before.count)
    return {Fate::copied};
  if (content != before.content)
    return {Fate::modified};
  return {places == before.places ? Fate::untouched : Fate::moved};
}

} // namespace irlens::passes::pipeline
