#include "passes/alloca/Hoists.h"

#include "passes/alloca/Escape.h"
#include "passes/alloca/Sizes.h"
#include "passes/common/Functions.h"

#include "mlir/Dialect/OpenMP/OpenMPInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace irlens::passes {
namespace {

using mlir::Block;
using mlir::Operation;

/// Several runs of its region may be under way at once, on one stack frame. Few ops have the trait.
bool isParallel(Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  return op->hasTrait<mlir::OpTrait::HasParallelRegion>() ||
         llvm::is_contained({"acc", "async", "cuf", "gpu", "linalg"},
                            op->getName().getDialectNamespace()) ||
         llvm::is_contained({"affine.parallel", "fir.do_concurrent", "fir.do_concurrent.loop",
                             "hlfir.elemental", "hlfir.forall", "omp.loop", "omp.simd",
                             "omp.workdistribute", "tensor.generate"},
                            name) ||
         (name == "fir.do_loop" && op->hasAttr("unordered"));
}

/// The regions of CIR and FIR are known without their dialects.
bool isUnknown(Operation *op) {
  return !op->isRegistered() &&
         !llvm::is_contained({"cir", "fir", "hlfir"}, op->getName().getDialectNamespace());
}

/// Where the allocas of one region belong.
struct Destination {
  Operation *owner = nullptr;
  Block *block = nullptr;
  /// The innermost op on the way there that they must not leave.
  Operation *barrier = nullptr;
};

class Planner {
public:
  explicit Planner(Program &program) : escapes(program, loops) {}

  std::vector<AllocaHoist> plan(llvm::ArrayRef<Operation *> roots) {
    std::vector<AllocaHoist> allocas;
    for (Operation *root : roots)
      root->walk([&](Operation *op) {
        if (isAlloca(op))
          allocas.push_back(judge(op));
        else if (op->getName().getStringRef() == "llvm.intr.stackrestore")
          stackRestores.try_emplace(loops.around(op), op);
      });
    for (AllocaHoist &alloca : allocas) {
      if (alloca.verdict == AllocaVerdict::hoistable)
        alloca.target = entryOf(destinationOf(alloca.op->getParentRegion()).block).target;
      if (alloca.loop)
        alloca.releasedBy = releaserOf(alloca);
    }
    return allocas;
  }

  bool dependsOnOtherUnits() const { return escapes.lookedAtCallees(); }

private:
  struct Entry {
    /// The first op that is not an alloca or a plain computation, such as a constant.
    Operation *endOfLead = nullptr;
    /// Hoisted allocas go before this, which is never past `endOfLead`.
    Operation *target = nullptr;
    Operation *firstWithRegions = nullptr;
  };

  AllocaHoist judge(Operation *op) {
    const Destination destination = destinationOf(op->getParentRegion());
    AllocaHoist alloca{.op = op, .loop = loops.around(op, destination.owner)};
    alloca.bytes = allocatedBytes(op, layoutOf(destination.owner));
    if (op->getBlock() == destination.block && !followsRegions(op, destination))
      return alloca;
    std::tie(alloca.obstacle, alloca.blamed) = obstacleFor(alloca, destination);
    if (alloca.obstacle != AllocaObstacle::none) {
      alloca.verdict = AllocaVerdict::stays;
      return alloca;
    }
    alloca.verdict = AllocaVerdict::hoistable;
    // A constant that already leads the block need not move.
    Entry &entry = entryOf(destination.block);
    for (const mlir::Value size : op->getOperands())
      if (Operation *constant = size.getDefiningOp(); constant->getBlock() == destination.block &&
                                                      constant->isBeforeInBlock(entry.endOfLead) &&
                                                      !constant->isBeforeInBlock(entry.target))
        entry.target = constant->getNextNode();
    return alloca;
  }

  bool followsRegions(Operation *op, const Destination &destination) {
    if (isModule(destination.owner))
      return false;
    Operation *first = entryOf(destination.block).firstWithRegions;
    return first && first->isBeforeInBlock(op);
  }

  std::pair<AllocaObstacle, Operation *> obstacleFor(const AllocaHoist &alloca,
                                                     const Destination &destination) {
    Operation *op = alloca.op;
    if (mlir::Value size = dynamicSize(op))
      return {AllocaObstacle::dynamicSize,
              size.getDefiningOp() ? size.getDefiningOp() : size.getParentBlock()->getParentOp()};
    if (Operation *barrier = destination.barrier)
      return {isParallel(barrier) ? AllocaObstacle::parallelRegion
                                  : AllocaObstacle::unregisteredParent,
              barrier};
    if (isModule(destination.owner))
      return {AllocaObstacle::noFunction, nullptr};
    // Flang pins an alloca to keep it inside its OpenMP region.
    const bool isOpenMp = destination.owner->getName().getDialectNamespace() == "omp";
    if (op->hasAttr("inalloca") || (op->hasAttr("pinned") && !isOpenMp))
      return {AllocaObstacle::pinned, nullptr};
    if (Operation *escape = alloca.loop ? escapes.escapeOf(op) : nullptr)
      return {AllocaObstacle::outlivesIteration, escape};
    return {AllocaObstacle::none, nullptr};
  }

  static bool isModule(Operation *op) { return op->hasTrait<mlir::OpTrait::SymbolTable>(); }

  Destination destinationOf(mlir::Region *region) {
    if (const auto found = destinations.find(region); found != destinations.end())
      return found->second;
    Operation *owner = region->getParentOp();
    Destination destination{owner, &region->front()};
    if (auto outlined = llvm::dyn_cast<mlir::omp::OutlineableOpenMPOpInterface>(owner)) {
      destination.block = outlined.getAllocaBlock();
    } else if (!owner->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() && !isFunctionLike(owner)) {
      destination = destinationOf(owner->getParentRegion());
      // The entry block of `omp.taskloop` is that of the loop inside it.
      if (destination.block == &region->front())
        destination.barrier = nullptr;
      else if (isParallel(owner) || isUnknown(owner))
        destination.barrier = owner;
    }
    return destinations[region] = destination;
  }

  Entry &entryOf(Block *block) {
    const auto [found, isNew] = entries.try_emplace(block);
    Entry &entry = found->second;
    if (!isNew)
      return entry;
    entry.target = &block->front();
    for (Operation &op : *block) {
      if (op.getNumRegions() != 0) {
        entry.firstWithRegions = &op;
        entry.endOfLead = entry.endOfLead ? entry.endOfLead : &op;
        break;
      }
      if (entry.endOfLead)
        continue;
      if (&op == &block->back() || !(isAlloca(&op) || isConstant(&op) || mlir::isPure(&op)))
        entry.endOfLead = &op;
      else if (isAlloca(&op))
        entry.target = op.getNextNode();
    }
    return entry;
  }

  Operation *releaserOf(const AllocaHoist &alloca) {
    for (Operation *op = alloca.op->getParentOp();
         op != alloca.loop && loops.around(op) == alloca.loop; op = op->getParentOp())
      if (op->getName().getStringRef() == "memref.alloca_scope")
        return op;
    return stackRestores.lookup(alloca.loop);
  }

  const mlir::DataLayout &layoutOf(Operation *op) {
    std::unique_ptr<mlir::DataLayout> &layout = layouts[op];
    if (!layout)
      layout = std::make_unique<mlir::DataLayout>(mlir::DataLayout::closest(op));
    return *layout;
  }

  Loops loops;
  EscapeSearch escapes;
  llvm::DenseMap<mlir::Region *, Destination> destinations;
  llvm::DenseMap<Block *, Entry> entries;
  llvm::DenseMap<Operation *, std::unique_ptr<mlir::DataLayout>> layouts;
  /// By the loop that they are in.
  llvm::DenseMap<Operation *, Operation *> stackRestores;
};

} // namespace

const UnitReport<AllocaHoist> &allocaReport(Program &program, ParsedUnit &unit) {
  return cachedReport<AllocaHoist>(program, unit, "alloca hoisting", [&](bool &readOtherUnits) {
    Planner planner(program);
    std::vector<AllocaHoist> allocas = planner.plan(unit.ops);
    readOtherUnits = planner.dependsOnOtherUnits();
    return allocas;
  });
}

} // namespace irlens::passes
