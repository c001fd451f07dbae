#include "passes/memory/OpTimes.h"

#include "passes/common/Functions.h"
#include "passes/common/OpFacts.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace irlens::passes::memory {

static std::optional<std::uint64_t> tripCountOf(mlir::Operation *op) {
  auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op);
  if (!loop || op->hasAttr("unsignedCmp"))
    return std::nullopt;
  const auto lowers = loop.getLoopLowerBounds();
  const auto uppers = loop.getLoopUpperBounds();
  const auto steps = loop.getLoopSteps();
  if (!lowers || !uppers || !steps)
    return std::nullopt;
  std::uint64_t count = 1;
  for (const auto [from, to, by] : llvm::zip(*lowers, *uppers, *steps)) {
    const std::optional<std::int64_t> lower = mlir::getConstantIntValue(from);
    const std::optional<std::int64_t> upper = mlir::getConstantIntValue(to);
    const std::optional<std::int64_t> step = mlir::getConstantIntValue(by);
    if (!lower || !upper || step.value_or(0) <= 0)
      return std::nullopt;
    const std::uint64_t length = *upper > *lower ? std::uint64_t(*upper) - *lower : 0;
    count = llvm::SaturatingMultiply(count, llvm::divideCeil(length, std::uint64_t(*step)));
  }
  return count;
}

OpTimes::OpTimes(mlir::Operation *function,
                 llvm::function_ref<unsigned(mlir::Operation *)> extraTimes)
    : function(function) {
  add(function, extraTimes);
}

void OpTimes::add(mlir::Operation *op, llvm::function_ref<unsigned(mlir::Operation *)> extraTimes) {
  const Time begin = points.size();
  points.insert(points.end(), 1 + extraTimes(op), {op});
  if (op != function)
    ops.push_back(op);
  if (op->getNumRegions() != 0 && (op == function || !(isOwnScope(op) || isFunctionLike(op)))) {
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Operation &inner : region.getOps())
        add(&inner, extraTimes);
      if (!region.hasOneBlock())
        findCycles(region);
    }
    points.push_back({op, /*isEnd=*/true});
  }
  intervals[op] = {begin, static_cast<Time>(points.size() - 1)};
}

void OpTimes::findCycles(mlir::Region &region) {
  llvm::SmallVector<Interval> joined;
  for (mlir::Block &block : region)
    for (mlir::Block *next : block.getSuccessors()) {
      if (next->empty() || of(&next->front()).begin > of(&block.back()).end)
        continue;
      Interval cycle{of(&next->front()).begin, of(&block.back()).end};
      while (!joined.empty() && joined.back().end >= cycle.begin)
        cycle |= joined.pop_back_val();
      joined.push_back(cycle);
    }
  const Interval *cycle = joined.begin();
  for (mlir::Block &block : region) {
    if (block.empty())
      continue;
    const Time begin = of(&block.front()).begin;
    while (cycle != joined.end() && cycle->end < begin)
      ++cycle;
    if (cycle != joined.end() && cycle->contains(begin))
      cycles[&block] = *cycle;
  }
}

bool OpTimes::mayRepeat(mlir::Region *region) {
  return loops.repeats(region) || !llvm::isa<mlir::RegionBranchOpInterface>(region->getParentOp());
}

Time OpTimes::birthOf(mlir::Value value) const {
  if (mlir::Operation *op = value.getDefiningOp())
    return of(op).end;
  mlir::Block *block = value.getParentBlock();
  const bool isParameter = block->getParentOp() == function && block->isEntryBlock();
  return of(isParameter || block->empty() ? block->getParentOp() : &block->front()).begin;
}

Interval OpTimes::reach(mlir::Value value, mlir::Operation *user, Time done) {
  Interval life{birthOf(value), birthOf(value)};
  life |= {done, done};
  mlir::Block *home = value.getParentBlock();
  const auto addCycle = [&](mlir::Block *block) {
    if (const auto cycle = cycles.find(block); cycle != cycles.end())
      life |= cycle->second;
  };
  const Time birth = birthOf(value);
  const auto isAroundHome = [&](mlir::Region *region) {
    return of(region->getParentOp()).contains(birth) && region->isAncestor(home->getParent());
  };
  for (; !isAroundHome(user->getParentRegion()); user = user->getParentOp()) {
    addCycle(user->getBlock());
    if (mayRepeat(user->getParentRegion()))
      life |= of(user->getParentOp());
  }
  if (user->getBlock() != home) {
    addCycle(user->getBlock());
    addCycle(home);
  }
  return life;
}

Interval OpTimes::widened(mlir::Operation *op) {
  Interval life{of(op).end, of(op).end};
  for (; op != function; op = op->getParentOp()) {
    if (const auto cycle = cycles.find(op->getBlock()); cycle != cycles.end())
      life |= cycle->second;
    if (op->getParentOp() != function && mayRepeat(op->getParentRegion()))
      life |= of(op->getParentOp());
  }
  return life;
}

std::optional<std::uint64_t> OpTimes::runsOf(mlir::Operation *op, Time since, bool inTurn) {
  std::uint64_t runs = 1;
  for (; op != function; op = op->getParentOp()) {
    mlir::Operation *parent = op->getParentOp();
    // With the op's own parent as the limit, only a cycle of blocks is found.
    if (inTurn && of(&op->getBlock()->front()).begin > since && loops.around(op, parent))
      return std::nullopt;
    if (parent == function || of(parent).begin <= since)
      break;
    if (runsInParallel(parent) || (inTurn && mayRepeat(op->getParentRegion()))) {
      const std::optional<std::uint64_t> trips = tripCountOf(parent);
      if (!trips)
        return std::nullopt;
      runs = llvm::SaturatingMultiply(runs, *trips);
    }
  }
  return runs;
}

} // namespace irlens::passes::memory
