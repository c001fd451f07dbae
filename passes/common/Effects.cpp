#include "passes/common/Effects.h"

#include "passes/compat/Interfaces.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace irlens::passes {
namespace {

namespace effects = mlir::MemoryEffects;
using Effects = llvm::SmallVector<effects::EffectInstance, 4>;

bool isAtomicByName(mlir::Operation *op) { return op->getName().getStringRef().contains("atomic"); }

/// Not, for instance, the handles of the transform dialect or the state of a random generator.
bool isOnMemory(const effects::EffectInstance &effect) {
  const mlir::Value value = effect.getValue();
  return llvm::isa<mlir::SideEffects::DefaultResource,
                   mlir::SideEffects::AutomaticAllocationScopeResource>(effect.getResource()) ||
         (value && llvm::isa<mlir::BaseMemRefType>(value.getType()));
}

bool onlyTransfersControl(mlir::Operation *op) {
  return op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
         op->hasTrait<mlir::OpTrait::ReturnLike>() || isPlainCall(op) ||
         llvm::isa<mlir::RegionBranchTerminatorOpInterface>(op) || has(op, Fact::halts) ||
         (op->hasTrait<mlir::OpTrait::IsTerminator>() && op->getNumOperands() == 0);
}

void setEscapes(OpEffects &result, Escape escape) {
  for (auto &[operand, use] : result.operands)
    use.escape = escape;
}

void addUndeclared(mlir::Operation *op, Facts facts, OpEffects &result) {
  if (onlyTransfersControl(op))
    return;
  // Before LLVM 22, a marker may name a part of an object.
  mlir::Operation *marked =
      facts.has(Fact::endsLifetime) ? op->getOperands().back().getDefiningOp() : nullptr;
  if (marked && isAlloca(marked)) {
    result.operands.front().second = {.frees = true};
  } else if (facts.has(Fact::atomicUpdate)) {
    result.operands.front().second = {.reads = true, .writes = true};
    result.fence = true;
  } else if (facts.has(Fact::leavesMemoryAlone)) {
    setEscapes(result, Escape::none);
  } else {
    result.opaque = true;
    if (facts.has(Fact::accessesLastOperand) && !result.operands.empty())
      result.operands.back().second.escape = Escape::borrowed;
    else if (!facts.has(Fact::outlastsOp))
      setEscapes(result, Escape::unknown);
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
           !llvm::isa<mlir::PromotableMemOpInterface>(op) && !has(op, Fact::accessesLastOperand) &&
           !allocatedStorage(result);
  });
}

/// An op that declares no effects is believed only if it is known what it wants an address for.
bool takesUnexplainedAddress(mlir::Operation *op, Facts facts) {
  const auto isMemory = [](mlir::Type type) {
    return llvm::isa<mlir::BaseMemRefType, mlir::LLVM::LLVMPointerType>(type);
  };
  return !facts.has(Fact::wrapsAddress) && !facts.has(Fact::view) &&
         llvm::any_of(op->getOperandTypes(), isMemory) && !onlyInspects(op) &&
         !llvm::isa<mlir::ViewLikeOpInterface, mlir::CastOpInterface, mlir::SelectLikeOpInterface,
                    mlir::RegionBranchOpInterface>(op) &&
         !compat::declaresDistinctObjects(op) && !op->hasTrait<mlir::OpTrait::IsTerminator>();
}

/// Declares only the effects of its regions, but has a barrier, or a clause such as `reduction`
/// that is given an address.
bool hasUndeclaredClauses(mlir::Operation *op, Facts facts) {
  return facts.has(Fact::concurrent) && op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
         (facts.has(Fact::waitsForTeam) || llvm::any_of(op->getOperandTypes(), isAddress));
}

/// Leaves out the op's regions.
bool misdeclares(mlir::Operation *op) {
  const Facts facts = factsOf(op);
  auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!declaring)
    return hasUndeclaredClauses(op, facts);
  return facts.has(Fact::hidesEffects) ||
         (declaring.hasNoEffect() && takesUnexplainedAddress(op, facts));
}

bool isData(mlir::Value value) {
  return llvm::isa<mlir::TensorType>(value.getType()) && !isAddress(value.getType());
}

void addDeclared(mlir::MemoryEffectOpInterface op, Facts facts, OpEffects &result) {
  Effects declared;
  op.getEffects(declared);
  if (facts.has(Fact::hidesEffects) || (declared.empty() && takesUnexplainedAddress(op, facts))) {
    result.opaque = true;
    return;
  }
  bool allocates = false;
  for (const effects::EffectInstance &effect : declared) {
    const mlir::Value value = effect.getValue();
    if (llvm::isa<effects::Allocate>(effect.getEffect()))
      allocates = true;
    else if (isOnMemory(effect) && !addToOperand(effect, result))
      result.opaque |= !value || (value.getDefiningOp() != op && !isData(value));
  }
  if (result.opaque && facts.has(Fact::mayBeFence)) {
    result.fence = true;
    result.opaque = false;
  } else if (facts.has(Fact::leavesMemoryAlone)) {
    result.opaque = false;
  }
  for (auto &[operand, use] : result.operands) {
    // A reallocation copies what it frees.
    use.reads |= use.frees && allocates;
    use.reads |= allocates && operand->getOperandNumber() == 0 && facts.has(Fact::fillsTemporary);
    if (use.accesses() ? !mayPassOnAddress(op) : onlyInspects(op))
      use.escape = Escape::none;
    result.fence |= use.reads && use.writes && isAtomicByName(op);
  }
}

bool isMarkedIn(mlir::ArrayAttr all, unsigned position, llvm::StringRef attribute) {
  return all && position < all.size() &&
         llvm::cast<mlir::DictionaryAttr>(all[position]).contains(attribute);
}

bool isSet(mlir::Operation *op, llvm::StringRef attribute) {
  const auto number = op->getAttrOfType<mlir::IntegerAttr>(attribute);
  return number && !number.getValue().isZero();
}

} // namespace

bool isAddress(mlir::Type type) {
  if (llvm::isa<mlir::VectorType, mlir::RankedTensorType, mlir::UnrankedTensorType>(type))
    return isAddress(llvm::cast<mlir::ShapedType>(type).getElementType());
  return !llvm::isa<mlir::IntegerType, mlir::IndexType, mlir::ComplexType, mlir::FunctionType,
                    mlir::NoneType>(type) &&
         (llvm::isa<mlir::MemRefType>(type) || !llvm::isa<mlir::FloatType>(type));
}

OpEffects effectsOf(mlir::Operation *op) {
  const Facts facts = factsOf(op);
  OpEffects result{.fence = facts.has(Fact::mayAbort) || hasUndeclaredClauses(op, facts)};
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (isAddress(operand.get().getType()))
      result.operands.emplace_back(&operand, AddressUse{.escape = Escape::kept});
  if (auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op))
    addDeclared(declaring, facts, result);
  else
    addUndeclared(op, facts, result);
  return result;
}

bool hidesEffects(mlir::Operation *op) {
  // Passes take an op's own word for its regions, unless it says that their effects count.
  return misdeclares(op) ||
         (op->getNumRegions() != 0 && llvm::isa<mlir::MemoryEffectOpInterface>(op) &&
          !op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() && !hasPureRegions(op));
}

bool onlyStores(mlir::Operation *op) {
  auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!declaring || op->getNumResults() != 0 || op->hasTrait<mlir::OpTrait::IsTerminator>() ||
      llvm::isa<mlir::CallOpInterface>(op) || isAtomicByName(op) || isSet(op, "isVolatile") ||
      isSet(op, "ordering") || has(op->getParentOp(), Fact::masks) ||
      has(op, Fact::asynchronousAccess) || has(op, Fact::hidesEffects))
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
    const auto hides = [](mlir::Operation *inner) {
      return misdeclares(inner) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
    };
    return llvm::all_of(llvm::make_pointer_range(region.getOps()), mlir::isMemoryEffectFree) &&
           !region.walk(hides).wasInterrupted();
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
    if (compat::viewResult(op) == result && found != op->getOpOperands().end())
      source = found;
  } else if (compat::declaresDistinctObjects(op)) {
    source = &op->getOpOperand(result.getResultNumber());
  } else if (has(op, Fact::view) || (op->getNumOperands() == 1 && op->getNumResults() == 1 &&
                                     llvm::isa<mlir::CastOpInterface>(op))) {
    source = &op->getOpOperand(0);
  }
  return source && isAddress(source->get().getType()) ? source : nullptr;
}

std::optional<Storage> allocatedStorage(mlir::OpResult result) {
  if (isAlloca(result.getOwner()))
    return Storage::stack;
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

mlir::SymbolRefAttr calledSymbol(mlir::Operation *call) {
  return llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(
      llvm::cast<mlir::CallOpInterface>(call).getCallableForCallee());
}

bool isMarked(mlir::Value value, llvm::StringRef attribute) {
  mlir::ArrayAttr all;
  unsigned position = 0;
  if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value)) {
    mlir::Block *block = argument.getOwner();
    if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(block->getParentOp());
        function && block->isEntryBlock())
      all = function.getAllArgAttrs();
    position = argument.getArgNumber();
  } else if (auto call = value.getDefiningOp<mlir::CallOpInterface>()) {
    all = compat::resultAttributes(call);
    position = llvm::cast<mlir::OpResult>(value).getResultNumber();
  }
  return isMarkedIn(all, position, attribute);
}

bool marksArgument(mlir::Operation *call, unsigned position, llvm::StringRef attribute) {
  return isMarkedIn(compat::argumentAttributes(call), position, attribute);
}

bool onlyInspects(mlir::Operation *op) {
  const Facts facts = factsOf(op);
  return facts.has(Fact::inspects) || facts.has(Fact::leavesMemoryAlone);
}

} // namespace irlens::passes
