/// The verdicts are MLIR's own, from a run on a copy, or those of the user's compiler. The causes
/// are read from what is left.
#include "passes/invariants/Invariants.h"

#include "passes/common/Effects.h"
#include "passes/common/Foreign.h"
#include "passes/common/OpFacts.h"
#include "passes/compat/Clone.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "mlir/Transforms/RegionUtils.h"

namespace irlens::passes {
namespace {

using mlir::LoopLikeOpInterface;
using mlir::Operation;
using mlir::Value;

/// The compiler that defines such an op may know it to be pure.
bool isUndescribed(Operation *op) {
  return !op->isRegistered() || llvm::isa<mlir::DynamicDialect>(op->getDialect());
}

bool isUnseenLoop(Operation *op) {
  return op->getNumRegions() != 0 && !isDefined(op) && !llvm::isa<LoopLikeOpInterface>(op) &&
         isLoopByName(op);
}

/// The innermost op in `root` that fails `test`, or else `root`.
Operation *culpritIn(Operation *root, bool (*test)(Operation *)) {
  Operation *culprit = root;
  root->walk([&](Operation *op) {
    if (test(op))
      return mlir::WalkResult::advance();
    culprit = op;
    return mlir::WalkResult::interrupt();
  });
  return culprit;
}

StayCause effectOf(Operation *op) {
  if (mlir::hasEffect<mlir::MemoryEffects::Write, mlir::MemoryEffects::Free>(op))
    return StayCause::writes;
  if (mlir::hasEffect<mlir::MemoryEffects::Allocate>(op))
    return StayCause::allocates;
  return mlir::hasEffect<mlir::MemoryEffects::Read>(op) ? StayCause::reads
                                                        : StayCause::unknownEffects;
}

bool changesNothing(Operation *op) {
  return mlir::isMemoryEffectFree(op) || op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() ||
         effectOf(op) == StayCause::reads;
}

/// No interface says which operand keeps an op from being speculated.
std::pair<StayCause, Value> hazardOf(Operation *op) {
  if (!llvm::isa<mlir::ConditionallySpeculatable>(op))
    return {StayCause::notSpeculatable, {}};
  if (auto size = llvm::dyn_cast<mlir::ShapedDimOpInterface>(op))
    return {StayCause::dimension, llvm::dyn_cast<Value>(size.getDimension())};
  if (auto loop = llvm::dyn_cast<LoopLikeOpInterface>(op))
    if (const std::optional<mlir::OpFoldResult> step = loop.getSingleStep())
      return {StayCause::mayNotEnd, llvm::dyn_cast<Value>(*step)};
  const llvm::StringRef name = op->getName().stripDialect();
  if (op->getNumOperands() == 2 && (name.contains("div") || name.contains("rem")))
    return {StayCause::divisor, op->getOperand(1)};
  return {StayCause::notSpeculatable, {}};
}

class Hoister {
public:
  explicit Hoister(llvm::ArrayRef<Operation *> roots)
      : module(mlir::ModuleOp::create(roots.front()->getLoc())) {
    for (Operation *root : roots)
      module->push_back(compat::clone(root, copies));
    for (const auto &[original, copy] : copies.getOperationMap())
      originals[copy] = original;
    for (const auto &[original, copy] : copies.getValueMap())
      originalValues[copy] = original;
  }

  std::vector<Invariant> run(const LoopsLeft *verdict) {
    if (verdict)
      moveAsTold(*verdict);
    else
      module->walk([](LoopLikeOpInterface loop) { mlir::moveLoopInvariantCode(loop); });
    visitRegions(*module, nullptr);
    return std::move(found);
  }

private:
  /// Inner ops go first, as a loop may itself be hoisted.
  void moveAsTold(const LoopsLeft &verdict) {
    std::vector<std::pair<Operation *, Operation *>> moves;
    module->walk([&](Operation *op) {
      Operation *left = op;
      for (unsigned count = verdict.lookup(originals.lookup(op)); count > 0; --count)
        left = left->getParentOp() == *module ? left : left->getParentOp();
      if (left != op)
        moves.emplace_back(op, left);
    });
    for (const auto &[op, left] : moves)
      op->moveBefore(left);
  }

  void visitRegions(Operation *parent, LoopLikeOpInterface loop) {
    if (parent->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      loop = nullptr;
    auto inner = llvm::dyn_cast<LoopLikeOpInterface>(parent);
    for (mlir::Region &region : parent->getRegions()) {
      const bool isBody = inner && llvm::is_contained(inner.getLoopRegions(), &region);
      for (Operation &op : region.getOps()) {
        visit(&op, isBody ? inner : loop);
        visitRegions(&op, isBody ? inner : loop);
      }
    }
  }

  void visit(Operation *op, LoopLikeOpInterface loop) {
    Invariant invariant{originals.lookup(op)};
    // An op that has only moved along with its parent is still inside that.
    for (Operation *left = invariant.op->getParentOp();
         copies.contains(left) && !copies.lookup(left)->isProperAncestor(op);
         left = left->getParentOp()) {
      ++invariant.loopsLeft;
      invariant.hoistedFrom = left;
    }
    if (loop)
      explain(op, loop, invariant);
    if (invariant.hoistedFrom || invariant.cause != StayCause::none)
      found.push_back(invariant);
    if (isUnseenLoop(op))
      found.push_back({.op = invariant.op, .cause = StayCause::notALoop});
  }

  /// Nothing if the op depends on the iteration. Otherwise the first value that it takes from
  /// inside the loop, or null.
  std::optional<Value> firstInputThatStays(Operation *op, LoopLikeOpInterface loop) const {
    Value first;
    bool varies = false;
    const auto take = [&](Value input) {
      if (varies || loop.isDefinedOutsideOfLoop(input))
        return;
      varies = !steady.contains(input.getDefiningOp());
      first = first ? first : input;
    };
    llvm::for_each(op->getOperands(), take);
    if (!varies)
      mlir::visitUsedValuesDefinedAbove(op->getRegions(),
                                        [&](mlir::OpOperand *use) { take(use->get()); });
    return varies ? std::nullopt : std::optional(first);
  }

  void explain(Operation *op, LoopLikeOpInterface loop, Invariant &invariant) {
    if (op->hasTrait<mlir::OpTrait::IsTerminator>() ||
        (op->getNumResults() == 0 && op->getNumRegions() != 0))
      return;
    const std::optional<Value> input = firstInputThatStays(op, loop);
    if (!input)
      return;
    Operation *blamed = nullptr;
    Value operand;
    StayCause cause = StayCause::nested;
    if (!mlir::isMemoryEffectFree(op)) {
      blamed = culpritIn(op, mlir::isMemoryEffectFree);
      cause = effectOf(blamed);
    } else if (!mlir::isSpeculatable(op) && !(isForeign(op) && *input)) {
      blamed = culpritIn(op, mlir::isSpeculatable);
      std::tie(cause, operand) = hazardOf(blamed);
    } else if (op->getParentOp() != loop || !*input) {
      blamed = op->getParentOp();
    } else {
      cause = StayCause::usesOpThatStays;
      operand = *input;
      blamed = operand.getDefiningOp();
    }
    // Whether a compiler may speculate its op shows only where nothing else keeps that in the loop.
    const bool isShown = op->getParentOp() == loop && op->getNumRegions() == 0;
    // A compiler's op may stay only because the compiler knows nothing of it.
    const bool isGuess = cause == StayCause::unknownEffects ||
                         (cause == StayCause::notSpeculatable && !isShown) ||
                         (cause == StayCause::writes && effectsOf(blamed).opaque);
    if (isUndescribed(op) || isUndescribed(blamed) || (isGuess && isForeign(blamed)))
      return;
    // What writes or allocates may give something new each time, and so may all that uses it.
    if (changesNothing(culpritIn(op, changesNothing)))
      steady.insert(op);
    if (op->hasTrait<mlir::OpTrait::ConstantLike>() || blamed == loop)
      return;
    invariant.cause = cause;
    invariant.loop = originals.lookup(loop);
    invariant.blamed = originals.lookup(blamed);
    invariant.operand = originalValues.contains(operand) ? originalValues.at(operand) : operand;
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::IRMapping copies;
  llvm::DenseMap<Operation *, Operation *> originals;
  llvm::DenseMap<Value, Value> originalValues;
  /// Ops that stay in a loop, and look as if they gave the same in each iteration.
  llvm::DenseSet<Operation *> steady;
  std::vector<Invariant> found;
};

bool hasLoop(Operation *root) {
  const auto stopAtLoop = [](Operation *op) {
    return llvm::isa<LoopLikeOpInterface>(op) || isUnseenLoop(op) ? mlir::WalkResult::interrupt()
                                                                  : mlir::WalkResult::advance();
  };
  return root->walk(stopAtLoop).wasInterrupted();
}

} // namespace

bool isLoopByName(Operation *op) { return has(op, Fact::loop) || has(op, Fact::mayNotEnd); }

const UnitReport<Invariant> &invariantReport(Program &program, ParsedUnit &unit,
                                             const LoopsLeft *verdict) {
  return cachedReport<Invariant>(program, unit, "loop-invariant code motion", [&](bool &) {
    return llvm::any_of(unit.ops, hasLoop) ? Hoister(unit.ops).run(verdict)
                                           : std::vector<Invariant>();
  });
}

} // namespace irlens::passes
