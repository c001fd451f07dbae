#include "passes/alloca/Escape.h"

#include "passes/alloca/Sizes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens::passes {
namespace {

using mlir::Operation;
using mlir::Value;
namespace effects = mlir::MemoryEffects;

bool isPlainData(mlir::Type type) {
  if (const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
      shaped && !llvm::isa<mlir::BaseMemRefType>(type))
    type = shaped.getElementType();
  return type.isIntOrIndexOrFloat();
}

bool castsAddressToInteger(Operation *op) {
  return llvm::is_contained(
      {"llvm.ptrtoint", "llvm.ptrtoaddr", "memref.extract_aligned_pointer_as_index", "fir.convert"},
      op->getName().getStringRef());
}

/// Names decide for the ops that declare no effects, such as those of unregistered dialects.
bool isLoad(mlir::OpOperand &use) {
  Operation *op = use.getOwner();
  return op->getName().stripDialect() == "load" || mlir::hasEffect<effects::Read>(op, use.get());
}

/// The memory into which the op writes the operand itself, if it does.
Value storedInto(mlir::OpOperand &use) {
  Operation *op = use.getOwner();
  const llvm::StringRef name = op->getName().stripDialect();
  if (name == "store" && op->getNumOperands() > 1)
    return use.getOperandNumber() == 0 ? op->getOperand(1) : Value();
  if (name == "atomicrmw" || name == "cmpxchg" || name.starts_with("atomic."))
    return use.getOperandNumber() == 0 ? Value() : op->getOperand(0);
  auto declared = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!declared)
    return {};
  llvm::SmallVector<effects::EffectInstance> all;
  declared.getEffects(all);
  Value written;
  for (const effects::EffectInstance &effect : all) {
    if (effect.getValue() == use.get())
      return {};
    if (llvm::isa<effects::Write>(effect.getEffect()) && effect.getValue())
      written = effect.getValue();
  }
  return written;
}

/// `user` may run later than the code around it, as a task that `origin` is not part of.
bool isDeferred(Operation *user, Operation *origin) {
  for (Operation *op = user; op; op = op->getParentOp())
    if (llvm::is_contained({"async.call", "async.execute", "omp.task"},
                           op->getName().getStringRef()))
      return !origin || !op->isProperAncestor(origin);
  return false;
}

/// A local variable that is only ever loaded from and stored to, as in unoptimised C.
bool isPlainVariable(Value memory) {
  if (!memory.getDefiningOp() || !isAlloca(memory.getDefiningOp()))
    return false;
  return llvm::all_of(memory.getUses(), [](mlir::OpOperand &use) {
    const llvm::StringRef name = use.getOwner()->getName().stripDialect();
    return name == "load" || name.starts_with("intr.lifetime.") || name == "intr.dbg.declare" ||
           (name == "store" && use.getOperandNumber() == 1);
  });
}

} // namespace

/// The values that may hold one address, and the uses that let it go.
class EscapeSearch::Trace {
public:
  /// Without an alloca, the address is an argument, and only has to stay within the call.
  Trace(EscapeSearch &search, Operation *origin, Value address) : search(search), alloca{origin} {
    hold(address);
  }

  Operation *run() {
    while (!pending.empty())
      for (mlir::OpOperand &use : pending.pop_back_val().getUses())
        if (follow(use); escaped)
          return use.getOwner();
    return nullptr;
  }

private:
  /// A value that is there before the alloca runs can only hold an earlier iteration's address.
  void hold(Value value) {
    if (!holders.insert(value).second)
      return;
    pending.push_back(value);
    escaped |= alloca && value.getDefiningOp() != alloca &&
               search.dominance.properlyDominates(value, alloca);
  }

  void holdAny(mlir::ValueRange values, mlir::Type type) {
    for (const Value value : values)
      if (value.getType() == type)
        hold(value);
  }

  void follow(mlir::OpOperand &use) {
    Operation *op = use.getOwner();
    escaped |= isDeferred(op, alloca);
    if (auto call = llvm::dyn_cast<mlir::CallOpInterface>(op)) {
      followCall(call, use);
    } else if (const Value memory = storedInto(use)) {
      followStore(memory);
      return;
    } else if (isLoad(use) && op->getNumRegions() == 0) {
      return;
    }
    if (op->getNumSuccessors() != 0)
      followBranch(use);
    else if (op->mightHaveTrait<mlir::OpTrait::IsTerminator>() && !op->getNextNode())
      followYield(use);
    for (mlir::Region &region : op->getRegions())
      if (!region.empty())
        holdAny(region.getArguments(), use.get().getType());
    const bool makesIntegers = isPlainData(use.get().getType()) || castsAddressToInteger(op);
    for (const Value result : op->getResults())
      if (!isPlainData(result.getType()) || (makesIntegers && !result.getType().isInteger(1)))
        hold(result);
  }

  void followStore(Value memory) {
    Operation *variable = memory.getDefiningOp();
    // A variable from before the alloca's block keeps its contents from one iteration to the next.
    if (!isPlainVariable(memory) || (alloca && variable->getBlock() != alloca->getBlock() &&
                                     !search.dominance.properlyDominates(alloca, variable))) {
      escaped = true;
      return;
    }
    if (variables.insert(memory).second)
      for (Operation *user : memory.getUsers())
        for (const Value loaded : user->getResults())
          hold(loaded);
  }

  void followBranch(mlir::OpOperand &use) {
    auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(use.getOwner());
    if (!branch) {
      for (mlir::Block *successor : use.getOwner()->getSuccessors())
        holdAny(successor->getArguments(), use.get().getType());
    } else if (const auto argument = branch.getSuccessorBlockArgument(use.getOperandNumber())) {
      hold(*argument);
    }
  }

  void followYield(mlir::OpOperand &use) {
    Operation *yield = use.getOwner();
    Operation *parent = yield->getParentOp();
    if (search.loops.repeats(yield->getParentRegion())) {
      escaped |= alloca && parent->isProperAncestor(alloca);
      for (mlir::Region &region : parent->getRegions())
        if (!region.empty())
          holdAny(region.getArguments(), use.get().getType());
    }
    if (yield->getOperandTypes() == parent->getResultTypes())
      hold(parent->getResult(use.getOperandNumber()));
    else
      holdAny(parent->getResults(), use.get().getType());
  }

  void followCall(mlir::CallOpInterface call, mlir::OpOperand &use) {
    const auto name = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee());
    const mlir::OperandRange arguments = call.getArgOperands();
    if (!name || arguments.empty())
      return;
    search.sawCallee = true;
    const SymbolLookup found = search.program.lookup(call, name);
    escaped |= found.notParsed;
    auto callee = llvm::dyn_cast_if_present<mlir::CallableOpInterface>(found.op);
    mlir::Region *body = callee ? callee.getCallableRegion() : nullptr;
    const unsigned index = use.getOperandNumber() - arguments.getBeginOperandIndex();
    if (!body || body->empty() || index >= body->getNumArguments())
      return;
    const Value argument = body->getArgument(index);
    // Callees share one trace, which keeps recursion finite and the stack flat.
    if (!alloca) {
      hold(argument);
      return;
    }
    const auto [kept, isNew] = search.keptArguments.try_emplace(argument);
    if (isNew)
      kept->second = Trace(search, nullptr, argument).run() != nullptr;
    escaped |= kept->second;
  }

  EscapeSearch &search;
  Operation *alloca;
  llvm::DenseSet<Value> holders;
  llvm::DenseSet<Value> variables;
  llvm::SmallVector<Value> pending;
  bool escaped = false;
};

Operation *EscapeSearch::escapeOf(Operation *alloca) {
  return Trace(*this, alloca, alloca->getResult(0)).run();
}

} // namespace irlens::passes
