#include "passes/common/Loops.h"

#include "passes/common/OpFacts.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"

namespace irlens::passes {

static bool isRepeated(mlir::Region *region) {
  mlir::Operation *owner = region->getParentOp();
  if (has(owner, Fact::loop))
    return true;
  if (auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(owner))
    return llvm::is_contained(loop.getLoopRegions(), region);
  auto branch = llvm::dyn_cast<mlir::RegionBranchOpInterface>(owner);
  return branch && branch.isRepetitiveRegion(region->getRegionNumber());
}

/// The width of `index` is the target's choice, so a bound must mean the same in 32 bits.
static std::optional<llvm::APInt> constantBound(std::optional<mlir::OpFoldResult> bound) {
  if (!bound)
    return std::nullopt;
  auto attribute = llvm::dyn_cast<mlir::Attribute>(*bound);
  if (!attribute)
    mlir::matchPattern(llvm::cast<mlir::Value>(*bound), mlir::m_Constant(&attribute));
  const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(attribute);
  if (!number)
    return std::nullopt;
  llvm::APInt value = number.getValue();
  if (!number.getType().isIndex())
    return value;
  return value.isSignedIntN(32) ? std::optional(value.trunc(32)) : std::nullopt;
}

// MLIR's own count subtracts the bounds in their type, which overflows.
Trips tripsOf(mlir::Operation *op) {
  auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op);
  if (!loop || !has(op, Fact::countedLoop))
    return Trips::unknown;
  const std::optional<llvm::APInt> lower = constantBound(loop.getSingleLowerBound());
  const std::optional<llvm::APInt> upper = constantBound(loop.getSingleUpperBound());
  const std::optional<llvm::APInt> step = constantBound(loop.getSingleStep());
  // The bounds of `affine.for` are attributes of type i64 that stand for indices.
  const auto fits = [&](const std::optional<llvm::APInt> &bound) {
    return bound && bound->getBitWidth() == lower->getBitWidth() &&
           (!loop.getSingleInductionVar()->getType().isIndex() || bound->isSignedIntN(32));
  };
  if (!fits(lower) || !fits(upper))
    return Trips::unknown;
  const bool isUnsigned = op->hasAttr("unsignedCmp");
  const auto goesOn = [&](const llvm::APInt &at) {
    return isUnsigned ? at.ult(*upper) : at.slt(*upper);
  };
  if (!goesOn(*lower))
    return Trips::none;
  // A second index that wraps round may be below the bound, as it is in the lowered loop.
  return fits(step) && fits(*lower + *step) && !goesOn(*lower + *step) ? Trips::one : Trips::some;
}

bool Loops::repeats(mlir::Region *region) {
  const auto [entry, isNew] = repeating.try_emplace(region, false);
  if (isNew)
    entry->second = isRepeated(region);
  return entry->second;
}

mlir::Operation *Loops::cycleThrough(mlir::Block *block) {
  // Nothing may branch to an entry block.
  if (block->isEntryBlock())
    return nullptr;
  mlir::Region *region = block->getParent();
  if (searched.insert(region).second) {
    for (auto scc = llvm::scc_begin(&region->front()); !scc.isAtEnd(); ++scc) {
      if (!scc.hasCycle())
        continue;
      mlir::Block *header = scc->back();
      mlir::Block *latch = *llvm::find_if(*scc, [&](mlir::Block *member) {
        return llvm::is_contained(member->getSuccessors(), header);
      });
      for (mlir::Block *member : *scc)
        closingBranches[member] = &latch->back();
    }
  }
  return closingBranches.lookup(block);
}

mlir::Operation *Loops::around(mlir::Operation *op, mlir::Operation *limit) {
  for (mlir::Operation *parent = op->getParentOp(); parent;
       op = parent, parent = op->getParentOp()) {
    if (mlir::Operation *branch = cycleThrough(op->getBlock()))
      return branch;
    if (parent == limit || parent->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      break;
    if (repeats(op->getParentRegion()))
      return parent;
  }
  return nullptr;
}

} // namespace irlens::passes
