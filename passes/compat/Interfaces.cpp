#include "passes/compat/Interfaces.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 21
#include "mlir/Dialect/OpenMP/OpenMPInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
using IndexedOp = mlir::IndexingMapOpInterface;
#else
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
// The header of the interfaces does not compile alone.
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
using IndexedOp = mlir::linalg::LinalgOp;
#endif

namespace irlens::compat {

bool hasUnknownEffects(mlir::Operation *op) {
  return !llvm::isa<mlir::MemoryEffectOpInterface>(op) &&
         !op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>();
}

std::optional<mlir::AffineMap> indexingMap(mlir::OpOperand &operand) {
  auto op = llvm::dyn_cast<IndexedOp>(operand.getOwner());
  return op ? std::optional(op.getMatchingIndexingMap(&operand)) : std::nullopt;
}

std::optional<mlir::Block *> outlinedAllocaBlock(mlir::Operation *op) {
  auto outlined = llvm::dyn_cast<mlir::omp::OutlineableOpenMPOpInterface>(op);
  return outlined ? std::optional(outlined.getAllocaBlock()) : std::nullopt;
}

bool allowsOtherMemory(mlir::Attribute memoryEffects) {
  const auto effects = llvm::cast<mlir::LLVM::MemoryEffectsAttr>(memoryEffects);
#if LLVM_VERSION_MAJOR >= 22
  if (effects.getErrnoMem() != mlir::LLVM::ModRefInfo::NoModRef)
    return true;
#endif
  return effects.getOther() != mlir::LLVM::ModRefInfo::NoModRef;
}

#if LLVM_VERSION_MAJOR >= 21

mlir::ArrayAttr argumentAttributes(mlir::Operation *call) {
  return llvm::cast<mlir::CallOpInterface>(call).getArgAttrsAttr();
}

mlir::ArrayAttr resultAttributes(mlir::Operation *call) {
  return llvm::cast<mlir::CallOpInterface>(call).getResAttrsAttr();
}

#else

mlir::ArrayAttr argumentAttributes(mlir::Operation *) { return {}; }
mlir::ArrayAttr resultAttributes(mlir::Operation *) { return {}; }

#endif

#if LLVM_VERSION_MAJOR >= 22

bool declaresDistinctObjects(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::DistinctObjectsTrait>();
}

mlir::Value viewResult(mlir::Operation *view) {
  return llvm::cast<mlir::ViewLikeOpInterface>(view).getViewDest();
}

#else

bool declaresDistinctObjects(mlir::Operation *) { return false; }
mlir::Value viewResult(mlir::Operation *view) { return view->getResult(0); }

#endif

} // namespace irlens::compat
