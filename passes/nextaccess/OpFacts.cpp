#include "passes/nextaccess/OpFacts.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace irlens::passes::access {
namespace {

namespace effects = mlir::MemoryEffects;
using Effects = llvm::SmallVector<effects::EffectInstance, 4>;

bool isNamed(mlir::Operation *op, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

bool isAtomicByName(mlir::Operation *op) { return op->getName().getStringRef().contains("atomic"); }

/// Not, for instance, the handles of the transform dialect or the state of a random generator.
bool isOnMemory(const effects::EffectInstance &effect) {
  const mlir::Value value = effect.getValue();
  return llvm::isa<mlir::SideEffects::DefaultResource,
                   mlir::SideEffects::AutomaticAllocationScopeResource>(effect.getResource()) ||
         (value && llvm::isa<mlir::BaseMemRefType>(value.getType()));
}

/// Declares effects, or none at all, only so that it is not erased or moved.
bool leavesMemoryAlone(mlir::Operation *op) {
  return isNamed(op, {"cf.assert", "gpu.printf", "vector.print", "llvm.landingpad",
                      "llvm.intr.assume", "llvm.intr.dbg.declare", "llvm.intr.dbg.label",
                      "llvm.intr.dbg.value", "llvm.intr.eh.typeid.for", "llvm.intr.lifetime.start",
                      "llvm.intr.experimental.noalias.scope.decl", "llvm.intr.invariant.start",
                      "llvm.intr.invariant.end", "llvm.intr.prefetch", "llvm.intr.stacksave",
                      "llvm.intr.stackrestore", "llvm.intr.trap"});
}

/// Flang has its own interface for views. A descriptor stands for the memory that it describes.
bool isFortranView(mlir::Operation *op) {
  return isNamed(op, {"fir.array_coor", "fir.box_addr", "fir.convert", "fir.coordinate_of",
                      "fir.declare", "fir.embox", "fir.rebox", "hlfir.declare", "hlfir.designate"});
}

bool onlyTransfersControl(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
         op->hasTrait<mlir::OpTrait::ReturnLike>() || isPlainCall(op) ||
         llvm::isa<mlir::RegionBranchTerminatorOpInterface>(op) || halts(op) ||
         (op->hasTrait<mlir::OpTrait::IsTerminator>() && op->getNumOperands() == 0);
}

void addUndeclared(mlir::Operation *op, OpEffects &result) {
  if (onlyTransfersControl(op))
    return;
  if (isNamed(op, {"llvm.intr.lifetime.end"})) {
    result.operands.front().second = {.frees = true};
  } else if (isNamed(op, {"llvm.atomicrmw", "llvm.cmpxchg"})) {
    result.operands.front().second = {.reads = true, .writes = true};
    result.fence = true;
  } else if (leavesMemoryAlone(op)) {
    for (auto &[operand, use] : result.operands)
      use = {};
  } else {
    result.opaque = true;
  }
}

/// False if the effect is on no operand.
bool addToOperand(const effects::EffectInstance &effect, OpEffects &result) {
  bool found = false;
  for (auto &[operand, use] : result.operands) {
    const auto *named = effect.getEffectValue<mlir::OpOperand *>();
    if (named ? named != operand : effect.getValue() != operand->get())
      continue;
    use.reads |= llvm::isa<effects::Read>(effect.getEffect());
    use.writes |= llvm::isa<effects::Write>(effect.getEffect());
    use.frees |= llvm::isa<effects::Free>(effect.getEffect());
    found = true;
  }
  return found;
}

/// Whether a result could stand for an operand that the op accesses, as a tensor made from a buffer
/// or the token of an asynchronous copy does.
bool mayPassOnAddress(mlir::Operation *op) {
  return llvm::any_of(op->getOpResults(), [op](mlir::OpResult result) {
    return (isAddress(result.getType()) || llvm::isa<mlir::TensorType>(result.getType())) &&
           !llvm::isa<mlir::PromotableMemOpInterface>(op) && !allocatedStorage(result);
  });
}

void addDeclared(mlir::MemoryEffectOpInterface op, OpEffects &result) {
  Effects declared;
  op.getEffects(declared);
  bool allocates = false;
  for (const effects::EffectInstance &effect : declared) {
    const mlir::Value value = effect.getValue();
    if (llvm::isa<effects::Allocate>(effect.getEffect()))
      allocates = true;
    else if (isOnMemory(effect) && !addToOperand(effect, result))
      result.opaque |=
          !value || (value.getDefiningOp() != op && !llvm::isa<mlir::TensorType>(value.getType()));
  }
  if (result.opaque && isNamed(op, {"llvm.load", "llvm.store"})) {
    result.fence = true;
    result.opaque = false;
  } else if (result.opaque && leavesMemoryAlone(op)) {
    result.opaque = false;
  }
  for (auto &[operand, use] : result.operands) {
    // A reallocation copies what it frees.
    use.reads |= use.frees && allocates;
    // This one declares only its temporary, not that it fills it.
    use.reads |= allocates && operand->getOperandNumber() == 0 && isNamed(op, {"hlfir.copy_in"});
    use.escapes = use.accesses() ? mayPassOnAddress(op) : !onlyInspects(op);
    result.fence |= use.reads && use.writes && isAtomicByName(op);
  }
}

bool isSet(mlir::Operation *op, llvm::StringRef attribute) {
  const auto number = op->getAttrOfType<mlir::IntegerAttr>(attribute);
  return number && !number.getValue().isZero();
}

} // namespace

bool isAddress(mlir::Type type) {
  return !llvm::isa<mlir::IntegerType, mlir::IndexType, mlir::VectorType, mlir::RankedTensorType,
                    mlir::UnrankedTensorType, mlir::ComplexType, mlir::FunctionType,
                    mlir::NoneType>(type) &&
         (llvm::isa<mlir::MemRefType>(type) || !llvm::isa<mlir::FloatType>(type));
}

OpEffects effectsOf(mlir::Operation *op) {
  OpEffects result;
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (isAddress(operand.get().getType()))
      result.operands.emplace_back(&operand, Use{.escapes = true});
  if (auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op))
    addDeclared(declaring, result);
  else
    addUndeclared(op, result);
  return result;
}

bool onlyStores(mlir::Operation *op) {
  auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!declaring || op->getNumResults() != 0 || op->hasTrait<mlir::OpTrait::IsTerminator>() ||
      llvm::isa<mlir::CallOpInterface>(op) || isAtomicByName(op) || isSet(op, "isVolatile") ||
      isSet(op, "ordering") || isNamed(op->getParentOp(), {"vector.mask"}) ||
      isNamed(op, {"affine.dma_start", "affine.dma_wait", "affine.prefetch", "memref.dma_start",
                   "memref.dma_wait", "memref.prefetch"}))
    return false;
  Effects declared;
  declaring.getEffects(declared);
  const auto isPlain = [](const effects::EffectInstance &effect) {
    return effect.getValue() && isOnMemory(effect) &&
           llvm::isa<effects::Read, effects::Write>(effect.getEffect());
  };
  return llvm::all_of(declared, isPlain) && hasPureRegions(op);
}

bool hasPureRegions(mlir::Operation *op) {
  return llvm::all_of(op->getRegions(), [](mlir::Region &region) {
    return llvm::all_of(llvm::make_pointer_range(region.getOps()), mlir::isMemoryEffectFree);
  });
}

Timing timingOf(mlir::Operation *op) {
  // No interface has this, but the ops that MLIR made to test next access state it.
  if (op->getName().getDialectNamespace() == "test")
    for (const llvm::StringRef name : {"store_before_call", "store_before_region"})
      if (const auto before = op->getAttrOfType<mlir::BoolAttr>(name))
        return before.getValue() ? Timing::before : Timing::after;
  return Timing::unknown;
}

mlir::OpOperand *viewedOperand(mlir::OpResult result) {
  mlir::Operation *op = result.getOwner();
  if (op->getNumOperands() == 0)
    return nullptr;
  mlir::OpOperand *source = nullptr;
  if (auto view = llvm::dyn_cast<mlir::ViewLikeOpInterface>(op)) {
    mlir::OpOperand *found = llvm::find_if(op->getOpOperands(), [&](mlir::OpOperand &operand) {
      return operand.get() == view.getViewSource();
    });
    if (view.getViewDest() == result && found != op->getOpOperands().end())
      source = found;
  } else if (op->hasTrait<mlir::OpTrait::DistinctObjectsTrait>()) {
    source = &op->getOpOperand(result.getResultNumber());
  } else if (isFortranView(op) ||
             (op->getNumOperands() == 1 && op->getNumResults() == 1 &&
              (llvm::isa<mlir::CastOpInterface>(op) ||
               isNamed(op, {"llvm.bitcast", "llvm.intr.threadlocal.address"})))) {
    source = &op->getOpOperand(0);
  }
  return source && isAddress(source->get().getType()) ? source : nullptr;
}

std::optional<Storage> allocatedStorage(mlir::OpResult result) {
  auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(result.getOwner());
  const auto effect =
      declaring ? declaring.getEffectOnValue<effects::Allocate>(result) : std::nullopt;
  if (!effect || !isOnMemory(*effect))
    return std::nullopt;
  return llvm::isa<mlir::SideEffects::AutomaticAllocationScopeResource>(effect->getResource())
             ? Storage::stack
             : Storage::heap;
}

mlir::SymbolRefAttr addressedSymbol(mlir::Operation *op) {
  if (op->getNumOperands() != 0 || op->getNumResults() != 1 || !mlir::isMemoryEffectFree(op))
    return {};
  mlir::NamedAttrList attributes;
  op->getName().populateInherentAttrs(op, attributes);
  for (const mlir::NamedAttribute attribute : attributes)
    if (const auto symbol = llvm::dyn_cast<mlir::SymbolRefAttr>(attribute.getValue()))
      return symbol;
  return {};
}

bool givesNoAddress(mlir::Operation *op) {
  return isNamed(op, {"llvm.mlir.zero", "llvm.mlir.undef", "llvm.mlir.poison", "ub.poison"});
}

bool onlyInspects(mlir::Operation *op) {
  return isNamed(op, {"llvm.icmp", "llvm.intr.lifetime.end", "memref.dim", "memref.rank"}) ||
         leavesMemoryAlone(op);
}

bool halts(mlir::Operation *op) {
  return isNamed(op, {"llvm.unreachable", "spirv.Unreachable", "ub.unreachable"});
}

bool runsLater(mlir::Operation *op) {
  if (llvm::is_contained({"acc", "async", "gpu", "omp"}, op->getName().getDialectNamespace()) ||
      llvm::isa<mlir::CallableOpInterface>(op))
    return true;
  return op->getNumRegions() != 0 && !op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
         !llvm::isa<mlir::MemoryEffectOpInterface, mlir::RegionBranchOpInterface>(op);
}

bool runsInParallel(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::HasParallelRegion>() ||
         isNamed(op, {"affine.parallel", "gpu.func"});
}

bool isPlainCall(mlir::Operation *op) {
  return llvm::isa<mlir::CallOpInterface>(op) && !runsLater(op);
}

bool isOwnScope(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         (op->hasTrait<mlir::OpTrait::SymbolTable>() || llvm::isa<mlir::CallableOpInterface>(op));
}

} // namespace irlens::passes::access
