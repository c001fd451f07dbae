#include "passes/cse/Candidates.h"

#include "passes/common/Effects.h"
#include "passes/common/Foreign.h"
#include "passes/compat/Clone.h"
#include "passes/cse/Hazards.h"
#include "passes/cse/NearMisses.h"
#include "passes/nextaccess/Aliasing.h"
#include "passes/nextaccess/NextAccess.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/CSE.h"

namespace irlens::passes {
namespace {

using mlir::Operation;
/// Whether an op belongs to the unit in hand.
using IsOwn = llvm::function_ref<bool(Operation *)>;

/// A module of copies, each of which knows the resident op that it stands for.
class Copy {
public:
  /// The ops of other units are there for their effects alone, so their regions are left out.
  Copy(llvm::ArrayRef<Operation *> ops, IsOwn isOwn)
      : module(mlir::ModuleOp::create(mlir::UnknownLoc::get(ops.front()->getContext()))) {
    mlir::IRMapping mapping;
    for (Operation *op : ops)
      module->push_back(isOwn(op) ? compat::clone(op, mapping)
                                  : compat::cloneWithoutRegions(op, mapping));
    // At module level a use may come before its definition.
    if (ops.size() > 1)
      module->walk([&](Operation *op) {
        for (mlir::OpOperand &operand : op->getOpOperands())
          operand.set(mapping.lookupOrDefault(operand.get()));
      });
    originals.reserve(mapping.getOperationMap().size());
    for (const auto &[original, copy] : mapping.getOperationMap())
      originals.try_emplace(copy, original);
  }

  Operation *root() { return module->getOperation(); }
  Operation *original(Operation *copy) const { return originals.lookup(copy); }

private:
  mlir::OwningOpRef<mlir::ModuleOp> module;
  llvm::DenseMap<Operation *, Operation *> originals;
};

/// Lets CSE move uses, and only notes what it would erase, so that near misses are explained on
/// the IR that CSE itself compared.
class Recorder : mlir::RewriterBase::Listener, public mlir::RewriterBase {
public:
  explicit Recorder(mlir::MLIRContext &context) : RewriterBase(&context, this) {}

  void eraseOp(Operation *op) override {
    if (erased.insert(op).second)
      erasedInOrder.push_back(op);
  }

  bool isInsideErased(Operation *op) const {
    while ((op = op->getParentOp()))
      if (erased.contains(op))
        return true;
    return false;
  }

  llvm::DenseSet<Operation *> erased;
  std::vector<Operation *> erasedInOrder;
  llvm::DenseMap<Operation *, Operation *> replacements;

private:
  using mlir::RewriterBase::Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, Operation *replacement) override {
    replacements[op] = replacement;
  }
};

CseCandidate describeErased(Operation *op, Operation *existing) {
  if (!existing)
    return {op, CseKind::dead, CseCause::unused};
  CseCause cause = mlir::isMemoryEffectFree(op) ? CseCause::pure : CseCause::sameRead;
  if (op->hasTrait<mlir::OpTrait::IsCommutative>() &&
      !llvm::equal(op->getOperands(), existing->getOperands()))
    cause = CseCause::swappedOperands;
  return {op, CseKind::duplicate, cause, existing};
}

std::vector<CseCandidate> findCandidates(llvm::ArrayRef<Operation *> ops, IsOwn isOwn) {
  Copy copy(ops, isOwn);
  Recorder recorder(*copy.root()->getContext());
  mlir::DominanceInfo dominance;
  mlir::eliminateCommonSubExpressions(recorder, dominance, copy.root());

  std::vector<CseCandidate> candidates;
  for (Operation *op : recorder.erasedInOrder)
    if (!recorder.isInsideErased(op))
      candidates.push_back(describeErased(op, recorder.replacements.lookup(op)));
  findNearMisses({copy.root(), dominance, recorder.erased}, candidates);

  for (CseCandidate &candidate : candidates) {
    for (Operation **op : {&candidate.op, &candidate.existing, &candidate.blocker})
      *op = copy.original(*op);
    for (Operation *&write : candidate.writes)
      write = copy.original(write);
  }
  findHazards(candidates);
  std::erase_if(candidates, [&](const CseCandidate &candidate) { return !isOwn(candidate.op); });
  return candidates;
}

std::vector<CseCandidate> findCandidates(const ParsedUnit &unit) {
  return findCandidates(unit.ops, [](Operation *) { return true; });
}

/// Copying an op that has operands would add to their lists of uses.
bool isDue(ParsedUnit &unit) {
  return unit.ops.size() == 1 && unit.ops[0]->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         unit.ops[0]->getNumOperands() == 0 &&
         !unit.caches.find<UnitReport<CseCandidate>>(DependsOn::owner());
}

void prepare(ParsedUnit &unit) {
  const auto &report =
      unit.caches.set(DependsOn::owner(), UnitReport<CseCandidate>{findCandidates(unit)});
  if (llvm::any_of(report.items, [](const CseCandidate &miss) { return !miss.writes.empty(); }) &&
      accessPreparation.isDue(unit))
    accessPreparation.run(unit);
}

/// Gives up once it has looked at `budget` ops.
bool callWritesNothing(Program &program, Operation *call, int &budget) {
  const mlir::SymbolRefAttr name = calledSymbol(call);
  Operation *callee = name ? program.lookup(call, name).op : nullptr;
  if (!callee || callee->getNumRegions() != 1 || callee->getRegion(0).empty())
    return false;
  const auto check = [&](Operation *op) {
    --budget;
    const bool writesNothing =
        budget > 0 && (llvm::isa<mlir::CallOpInterface>(op)
                           ? callWritesNothing(program, op, budget)
                           : op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
                                 mlir::isMemoryEffectFree(op) || isRead(op));
    return writesNothing ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !callee->getRegion(0).walk<mlir::WalkOrder::PreOrder>(check).wasInterrupted();
}

/// CSE stops at such an op, yet any other write explains better why two reads must both stay.
bool isUnlikelyWrite(Program &program, Operation *read, Operation *op) {
  if (int budget = 500; llvm::isa<mlir::CallOpInterface>(op))
    return callWritesNothing(program, op, budget);
  // Triton's loads read global memory, and the ops of its GPU dialect fill shared memory.
  return dialectOf(read) == "tt" && dialectOf(op) == "ttg";
}

} // namespace

const Preparation csePreparation{"CSE of several functions", isDue, prepare};

const UnitReport<CseCandidate> &cseReport(Program &program, ParsedUnit &unit,
                                          ModuleOrder moduleOrder) {
  return cachedReport<CseCandidate>(program, unit, "CSE", [&](bool &readOtherUnits) {
    readOtherUnits = llvm::count_if(unit.ops, isRead) > 1;
    if (readOtherUnits)
      return findCandidates(moduleOrder(),
                            [&](Operation *op) { return program.unitOf(op) == &unit; });
    return findCandidates(unit);
  });
}

std::vector<CseCandidate> deferTo(const llvm::DenseSet<Operation *> &erased, const ParsedUnit &unit,
                                  std::vector<CseCandidate> candidates) {
  llvm::DenseMap<Operation *, CseCandidate> ours;
  for (CseCandidate &candidate : candidates)
    ours.try_emplace(candidate.op, std::move(candidate));
  candidates.clear();
  const auto judge = [&](Operation *op) {
    const bool isErased = erased.contains(op);
    const auto found = ours.find(op);
    const CseKind kind = found != ours.end() ? found->second.kind : CseKind::blocked;
    Operation *twin = found != ours.end() ? found->second.existing : nullptr;
    if (found != ours.end() && isErased == (kind == CseKind::duplicate || kind == CseKind::dead))
      candidates.push_back(std::move(found->second));
    // CSE looks at an op before its users, so one that has any is not dead when it is erased.
    else if (isErased && op->use_empty())
      candidates.push_back({op, CseKind::dead, CseCause::toolDecided});
    else if (isErased || twin)
      candidates.push_back(
          {op, isErased ? CseKind::duplicate : CseKind::blocked, CseCause::toolDecided, twin});
    return isErased ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
  };
  for (Operation *root : unit.ops)
    root->walk<mlir::WalkOrder::PreOrder>(judge);
  return candidates;
}

WriteVerdict judgeWrites(Program &program, const CseCandidate &miss) {
  Operation *unproven = nullptr;
  for (Operation *write : miss.writes) {
    if (write && touchDifferentMemory(program, miss.op, write))
      continue;
    if (write && !isUnlikelyWrite(program, miss.op, write))
      return {write, false};
    if (!unproven)
      unproven = write ? write : miss.blocker;
  }
  return {unproven ? unproven : miss.blocker, unproven == nullptr};
}

} // namespace irlens::passes
