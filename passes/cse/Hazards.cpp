#include "passes/cse/Hazards.h"

#include "passes/common/Assert.h"
#include "passes/common/Attributes.h"
#include "passes/common/Effects.h"
#include "passes/common/Loops.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace irlens::passes {
namespace {

using mlir::Operation;
using Kind = CseHazard::Kind;

/// `root` or the first op inside it that `matches`; null if there is none.
Operation *findWithin(Operation *root, llvm::function_ref<bool(Operation *)> matches) {
  Operation *found = nullptr;
  root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    found = matches(op) ? op : nullptr;
    return found ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return found;
}

/// Printers write this one name in the place of any large constant.
bool hasElidedData(Operation *op) {
  const auto check = [](mlir::DenseResourceElementsAttr data) {
    return data.getRawHandle().getKey().starts_with("__elided__") ? mlir::WalkResult::interrupt()
                                                                  : mlir::WalkResult::advance();
  };
  return llvm::any_of(allAttributesOf(op), [&](mlir::NamedAttribute named) {
    mlir::Attribute attribute = named.getValue();
    // Debug information and alias scopes are large, and hold no constants.
    return !llvm::isa<mlir::IntegerAttr, mlir::FloatAttr, mlir::TypeAttr, mlir::DenseArrayAttr>(
               attribute) &&
           attribute.getDialect().getNamespace() != "llvm" && named.getName() != "tbaa" &&
           attribute.walk(check).wasInterrupted();
  });
}

bool makesObject(Operation *op) { return has(op, Fact::makesObject) && !op->hasAttr("read_only"); }

class HazardFinder {
public:
  CseHazard judge(const CseCandidate &candidate) {
    if (candidate.kind == CseKind::dead)
      return hazardOfErasing(candidate.op);
    CseHazard hazard = hazardOfMerging(candidate);
    if (hazard)
      unsafe.try_emplace(candidate.op, hazard);
    return hazard;
  }

private:
  CseHazard hazardOfMerging(const CseCandidate &candidate) {
    IRLENS_ASSERT(candidate.existing && candidate.existing->getName() == candidate.op->getName());
    if (Operation *op = findWithin(candidate.op, hasElidedData))
      return {Kind::elidedData, op};
    for (const auto hides : {hidesEffects, makesObject})
      if (Operation *op = findWithin(candidate.op, hides))
        return {Kind::hiddenEffects, op};
    if (Operation *op =
            candidate.cause == CseCause::sameRead ? hiddenWriteBefore(candidate.op) : nullptr;
        op && candidate.existing->isBeforeInBlock(inBlockOf(candidate.op, op)))
      return {Kind::hiddenWrite, op};
    return unsafe.empty() ? CseHazard() : inheritedHazard(candidate);
  }

  static Operation *inBlockOf(Operation *sibling, Operation *op) {
    return sibling->getBlock()->findAncestorOpInBlock(*op);
  }

  /// The last op before `read`, in or within its block, that may write without saying so.
  Operation *hiddenWriteBefore(Operation *read) {
    if (scanned.insert(read->getBlock()).second) {
      Operation *last = nullptr;
      for (Operation &op : *read->getBlock()) {
        if (last)
          lastHidden[&op] = last;
        if (Operation *hiding = findWithin(&op, hidesEffects))
          last = hiding;
      }
    }
    return lastHidden.lookup(read);
  }

  /// Two ops may be equal only because their operands were merged, and should not have been.
  CseHazard inheritedHazard(const CseCandidate &candidate) const {
    const auto operandsOf = [](Operation *root) {
      llvm::SmallVector<mlir::Value> operands;
      root->walk([&](Operation *op) { llvm::append_range(operands, op->getOperands()); });
      return operands;
    };
    for (const auto [ours, theirs] :
         llvm::zip(operandsOf(candidate.op), operandsOf(candidate.existing)))
      for (const mlir::Value value : {ours, theirs})
        if (const CseHazard hazard = unsafe.lookup(value.getDefiningOp()); hazard && ours != theirs)
          return {hazard.kind, hazard.cause, /*inherited=*/true};
    return {};
  }

  llvm::DenseMap<Operation *, CseHazard> unsafe;
  llvm::DenseSet<mlir::Block *> scanned;
  llvm::DenseMap<Operation *, Operation *> lastHidden;
};

} // namespace

CseHazard hazardOfErasing(Operation *op) {
  if (Operation *hiding = findWithin(op, hidesEffects))
    return {Kind::hiddenEffects, hiding};
  if (op->getNumRegions() == 0)
    return {};
  Loops loops;
  Operation *endless = findWithin(op, [&](Operation *inner) {
    return has(inner, Fact::mayNotEnd) || (inner != op && inner->getNumSuccessors() != 0 &&
                                           loops.around(inner, inner->getParentOp()));
  });
  return endless ? CseHazard{Kind::mayNotEnd, endless} : CseHazard();
}

void findHazards(llvm::MutableArrayRef<CseCandidate> candidates) {
  HazardFinder finder;
  for (CseCandidate &candidate : candidates)
    if (candidate.kind == CseKind::duplicate || candidate.kind == CseKind::dead)
      candidate.hazard = finder.judge(candidate);
}

} // namespace irlens::passes
