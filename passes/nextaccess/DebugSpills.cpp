#include "passes/nextaccess/DebugSpills.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/BinaryFormat/Dwarf.h"

namespace irlens::passes {
namespace {

bool isRust(mlir::LLVM::LLVMFuncOp function) {
  const auto located =
      function
          ? function.getLoc()->findInstanceOf<mlir::FusedLocWith<mlir::LLVM::DISubprogramAttr>>()
          : nullptr;
  const mlir::LLVM::DICompileUnitAttr unit =
      located ? located.getMetadata().getCompileUnit() : nullptr;
  return unit && unit.getSourceLanguage() == llvm::dwarf::DW_LANG_Rust;
}

/// A spill has a use or two for each of its parts, so a slot with many is none.
bool isOnlyWritten(mlir::Value address, bool &isDeclared, int &budget) {
  return llvm::all_of(address.getUses(), [&](mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    if (--budget < 0)
      return false;
    isDeclared |= llvm::isa<mlir::LLVM::DbgDeclareOp>(user);
    if (llvm::isa<mlir::LLVM::GEPOp>(user))
      return isOnlyWritten(user->getResult(0), isDeclared, budget);
    if (auto store = llvm::dyn_cast<mlir::LLVM::StoreOp>(user))
      return store.getValue() != address;
    if (llvm::isa<mlir::LLVM::MemcpyOp, mlir::LLVM::MemsetOp>(user))
      return use.getOperandNumber() == 0;
    return llvm::isa<mlir::LLVM::DbgDeclareOp, mlir::LLVM::LifetimeStartOp,
                     mlir::LLVM::LifetimeEndOp>(user);
  });
}

} // namespace

bool isInDebugSpill(mlir::Value address) {
  int budget = 256;
  // Unreachable code may define an address by itself.
  for (mlir::LLVM::GEPOp part; (part = address.getDefiningOp<mlir::LLVM::GEPOp>()) && --budget > 0;)
    address = part.getBase();
  auto slot = address.getDefiningOp<mlir::LLVM::AllocaOp>();
  bool isDeclared = false;
  return slot && isRust(slot->getParentOfType<mlir::LLVM::LLVMFuncOp>()) &&
         isOnlyWritten(address, isDeclared, budget) && isDeclared;
}

} // namespace irlens::passes
