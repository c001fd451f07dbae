#include "passes/alloca/Hoists.h"

#include "passes/alloca/Lifetime.h"
#include "passes/alloca/Recursion.h"
#include "passes/alloca/Sizes.h"
#include "passes/common/Assert.h"
#include "passes/common/Foreign.h"
#include "passes/common/Functions.h"
#include "passes/compat/Interfaces.h"
#include "passes/compat/Support.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/MapVector.h"

namespace irlens::passes {
namespace {

using mlir::Block;
using mlir::Operation;

/// How much hoisting may add to the frame of a function, by `Recursion::Kind`.
constexpr std::array<std::uint64_t, 3> frameBudgets = {1 << 20, 4096, 256};

/// The regions of CIR, FIR and OpenMP are known without interfaces.
bool isUnknown(Operation *op) {
  return !has(op, Fact::runsRegionsNow) &&
         !llvm::isa<mlir::RegionBranchOpInterface, mlir::LoopLikeOpInterface>(op);
}

/// Whether `op` runs whenever `block` does, as far as constants tell.
bool alwaysRuns(Operation *op, Block *block) {
  for (; op->getBlock() != block; op = op->getParentOp())
    if (const Trips trips = tripsOf(op->getParentOp()); trips != Trips::one && trips != Trips::some)
      return false;
  return true;
}

/// The allocas that are on the stack in every run of `block`, before it makes any call.
llvm::DenseSet<Operation *> unavoidableAllocas(Block *block) {
  llvm::DenseSet<Operation *> allocas;
  block->walk([&](Operation *op) {
    if (isAlloca(op) && alwaysRuns(op, block))
      allocas.insert(op);
    return llvm::isa<mlir::CallOpInterface>(op) ? mlir::WalkResult::interrupt()
                                                : mlir::WalkResult::advance();
  });
  return allocas;
}

/// Whether every call in the region of `entry` finds `alloca` on the stack already.
bool precedesAllCalls(Operation *alloca, Block *entry) {
  const mlir::DominanceInfo dominance;
  const auto check = [&](mlir::CallOpInterface call) {
    return dominance.properlyDominates(alloca, call.getOperation()) ? mlir::WalkResult::advance()
                                                                    : mlir::WalkResult::interrupt();
  };
  return !entry->getParent()->walk(check).wasInterrupted();
}

/// Where the allocas of one region belong.
struct Destination {
  Operation *owner = nullptr;
  Block *block = nullptr;
  /// The innermost op on the way there that they must not leave.
  Operation *barrier = nullptr;
};

class HoistPlanner {
public:
  HoistPlanner(Program &program, ParsedUnit &unit)
      : program(program), unit(unit), lifetimes(program, unit, loops) {}

  std::vector<AllocaHoist> plan() {
    std::vector<AllocaHoist> allocas;
    for (Operation *root : unit.ops)
      root->walk([&](Operation *op) {
        if (isAlloca(op))
          allocas.push_back(judge(op));
        else if (has(op, Fact::restoresStack))
          stackRestores.try_emplace(loops.around(op), op);
      });
    llvm::MapVector<Block *, std::vector<AllocaHoist *>> moving;
    for (AllocaHoist &alloca : allocas)
      if (alloca.verdict == AllocaVerdict::hoistable)
        moving[destinationOf(alloca.op->getParentRegion()).block].push_back(&alloca);
    for (auto &[block, group] : moving) {
      keepFrameSmall(block, group);
      for (AllocaHoist *alloca : group)
        if (alloca->verdict == AllocaVerdict::hoistable)
          keepLeadingSizes(alloca->op, block);
    }
    for (AllocaHoist &alloca : allocas) {
      if (alloca.verdict == AllocaVerdict::hoistable)
        alloca.target = entryOf(destinationOf(alloca.op->getParentRegion()).block).target;
      IRLENS_ASSERT((alloca.verdict == AllocaVerdict::stays) ==
                    (alloca.obstacle != AllocaObstacle::none));
      if (alloca.loop)
        alloca.releasedBy = releaserOf(alloca);
    }
    return allocas;
  }

  bool dependsOnOtherUnits() const { return sawCallGraph || lifetimes.lookedAtCallees(); }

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
    if (const std::optional<Bytes> bytes = allocatedBytes(program, op)) {
      alloca.bytes = bytes->exact();
      mostBytes[op] = frameBytes(op, *bytes);
    }
    if (op->getBlock() == destination.block && !followsRegions(op, destination))
      return alloca;
    std::tie(alloca.obstacle, alloca.blamed) = obstacleFor(alloca, destination);
    alloca.verdict =
        alloca.obstacle == AllocaObstacle::none ? AllocaVerdict::hoistable : AllocaVerdict::stays;
    return alloca;
  }

  /// A constant that already leads the block need not move.
  void keepLeadingSizes(Operation *alloca, Block *block) {
    Entry &entry = entryOf(block);
    for (const mlir::Value size : alloca->getOperands())
      if (Operation *constant = size.getDefiningOp(); constant->getBlock() == block &&
                                                      constant->isBeforeInBlock(entry.endOfLead) &&
                                                      !constant->isBeforeInBlock(entry.target))
        entry.target = constant->getNextNode();
  }

  /// The allocas that fit the budget move all or not at all, so that no later round adds the rest.
  void keepFrameSmall(Block *block, std::vector<AllocaHoist *> group) {
    std::uint64_t unknownBytes = UINT64_MAX;
    const auto sizeOf = [&](const AllocaHoist *alloca) {
      return compat::lookupOr(mostBytes, alloca->op, unknownBytes);
    };
    const auto totalUpTo = [&](std::uint64_t largest) {
      std::uint64_t total = 0;
      for (const AllocaHoist *alloca : group)
        total = llvm::SaturatingAdd(total, sizeOf(alloca) <= largest ? sizeOf(alloca) : 0);
      return total;
    };
    if (totalUpTo(UINT64_MAX) <= frameBudgets.back())
      return;
    sawCallGraph = true;
    const Recursion recursion = recursionAround(program, group.front()->op);
    if (recursion.kind != Recursion::Kind::here) {
      unknownBytes = 0;
      const llvm::DenseSet<Operation *> unavoidable = unavoidableAllocas(block);
      std::erase_if(group, [&](AllocaHoist *alloca) { return unavoidable.contains(alloca->op); });
    }
    const std::uint64_t budget = frameBudgets[static_cast<std::size_t>(recursion.kind)];
    const bool smallOnesFit = totalUpTo(budget) <= budget;
    for (AllocaHoist *alloca : group) {
      // Leaving a mere branch gains too little to risk a recursion that another file may close.
      const bool isRisky = recursion.kind == Recursion::Kind::throughOtherFile && !alloca->loop &&
                           sizeOf(alloca) > frameBudgets.back();
      if (smallOnesFit && sizeOf(alloca) <= budget &&
          (!isRisky || precedesAllCalls(alloca->op, block)))
        continue;
      alloca->verdict = AllocaVerdict::stays;
      alloca->obstacle = recursion.kind == Recursion::Kind::none ? AllocaObstacle::tooLarge
                                                                 : AllocaObstacle::recursion;
      alloca->blamed = recursion.call;
    }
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
      return {runsInParallel(barrier) ? AllocaObstacle::parallelRegion
                                      : AllocaObstacle::unregisteredParent,
              barrier};
    if (isModule(destination.owner))
      return {AllocaObstacle::noFunction, nullptr};
    // Flang pins an alloca to keep it inside its OpenMP region.
    const bool isOpenMp = dialectOf(destination.owner) == "omp";
    if (op->hasAttr("inalloca") || (op->hasAttr("pinned") && !isOpenMp))
      return {AllocaObstacle::pinned, nullptr};
    if (Operation *end = alloca.loop ? finalEndOf(op) : nullptr)
      return {AllocaObstacle::lifetimeEnds, end};
    if (Operation *escape = alloca.loop ? lifetimes.escapeOf(op) : nullptr)
      return {AllocaObstacle::outlivesIteration, escape};
    return {AllocaObstacle::none, nullptr};
  }

  static bool isModule(Operation *op) { return op->hasTrait<mlir::OpTrait::SymbolTable>(); }

  Destination destinationOf(mlir::Region *region) {
    if (const auto found = destinations.find(region); found != destinations.end())
      return found->second;
    Operation *owner = region->getParentOp();
    Destination destination{owner, &region->front()};
    if (const std::optional<mlir::Block *> outlined = compat::outlinedAllocaBlock(owner)) {
      destination.block = *outlined;
    } else if (!owner->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() && !isFunctionLike(owner)) {
      destination = destinationOf(owner->getParentRegion());
      // The entry block of `omp.taskloop` is that of the loop inside it.
      if (destination.block == &region->front())
        destination.barrier = nullptr;
      else if (runsInParallel(owner) || isUnknown(owner))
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
      if (has(op, Fact::allocaScope))
        return op;
    return stackRestores.lookup(alloca.loop);
  }

  Program &program;
  ParsedUnit &unit;
  Loops loops;
  Lifetimes lifetimes;
  bool sawCallGraph = false;
  llvm::DenseMap<Operation *, std::uint64_t> mostBytes;
  llvm::DenseMap<mlir::Region *, Destination> destinations;
  llvm::DenseMap<Block *, Entry> entries;
  /// By the loop that they are in.
  llvm::DenseMap<Operation *, Operation *> stackRestores;
};

} // namespace

const UnitReport<AllocaHoist> &allocaReport(Program &program, ParsedUnit &unit) {
  return cachedReport<AllocaHoist>(program, unit, "alloca hoisting", [&](bool &readOtherUnits) {
    HoistPlanner planner(program, unit);
    std::vector<AllocaHoist> allocas = planner.plan();
    readOtherUnits = planner.dependsOnOtherUnits();
    return allocas;
  });
}

} // namespace irlens::passes
