#include "passes/common/Loops.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"

#include <array>

namespace irlens::passes {

/// Loops that no interface describes, and those of dialects that are often not registered.
static bool isLoopByName(mlir::OperationName name) {
  static constexpr std::array<llvm::StringLiteral, 12> names = {"cir.do",
                                                                "cir.for",
                                                                "cir.while",
                                                                "fir.do_concurrent.loop",
                                                                "fir.do_loop",
                                                                "fir.iterate_while",
                                                                "hlfir.elemental",
                                                                "hlfir.forall",
                                                                "omp.canonical_loop",
                                                                "omp.loop_nest",
                                                                "tensor.generate",
                                                                "tensor.pad"};
  return name.getDialectNamespace() == "linalg" || llvm::is_contained(names, name.getStringRef());
}

static bool isRepeated(mlir::Region *region) {
  mlir::Operation *owner = region->getParentOp();
  if (isLoopByName(owner->getName()))
    return true;
  if (auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(owner))
    return llvm::is_contained(loop.getLoopRegions(), region);
  auto branch = llvm::dyn_cast<mlir::RegionBranchOpInterface>(owner);
  return branch && branch.isRepetitiveRegion(region->getRegionNumber());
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
