#include "passes/misuse/Run.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/SaveAndRestore.h"

namespace irlens::passes::misuse {
namespace {

constexpr unsigned mostUnrolled = 16;
/// Up to this depth of loops the second iteration is always run, as it may meet what the first did.
constexpr unsigned mostNestedTwice = 3;
constexpr ObjectId anyObject = UINT32_MAX;

Datum boundOf(mlir::OpFoldResult bound, llvm::function_ref<Datum(mlir::Value)> datumOf) {
  if (const auto value = llvm::dyn_cast<mlir::Value>(bound))
    return datumOf(value);
  return Datum::of(llvm::cast<mlir::IntegerAttr>(llvm::cast<mlir::Attribute>(bound)).getInt());
}

/// The successor that a branch takes for this value of its first operand.
std::optional<unsigned> successorFor(mlir::Operation *op, const Datum &flag, Inputs &inputs) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "cf.cond_br" || name == "llvm.cond_br")
    return flag.isNumber() ? std::optional(flag.number == 0 ? 1U : 0U) : std::nullopt;
  const auto cases = name == "cf.switch" || name == "llvm.switch"
                         ? op->getAttrOfType<mlir::DenseIntElementsAttr>("case_values")
                         : nullptr;
  const unsigned width = cases ? widthOf(op->getOperand(0).getType()) : 0;
  if (width == 0)
    return std::nullopt;
  unsigned successor = 0;
  for (const llvm::APInt &each : cases.getValues<llvm::APInt>()) {
    const std::int64_t number = each.sextOrTrunc(width).getSExtValue();
    ++successor;
    if (flag.isNumber() && flag.number == number)
      return successor;
    inputs.noteBoundary(flag.inputs, number);
  }
  return flag.isNumber() ? std::optional(0U) : std::nullopt;
}

void keepTaken(mlir::affine::AffineIfOp op, llvm::ArrayRef<Datum> operands, Inputs &inputs,
               llvm::SmallVectorImpl<mlir::RegionSuccessor> &successors) {
  for (const Datum &operand : operands)
    inputs.noteBranchOn(operand.inputs);
  if (const std::optional<bool> holds = satisfy(op.getIntegerSet(), operands))
    llvm::erase_if(successors, [&](const mlir::RegionSuccessor &successor) {
      return (successor.getSuccessor() == &op.getThenRegion()) != *holds;
    });
}

} // namespace

/// The blocks of a region, or of one iteration of a loop in it, that paths are waiting at.
struct Run::Level {
  const BlockOrder &order;
  /// Null for the region itself.
  const mlir::CFGLoop *loop = nullptr;
  Level *outer = nullptr;
  std::map<unsigned, std::pair<mlir::Block *, Meeting>> waiting;
  unsigned current = 0;
  Meeting again;
  /// A path left while others were open, so the loop's values may be of any iteration.
  bool wasLeftEarly = false;
};

bool Run::halt() {
  isAssumed = true;
  return false;
}

/// In deep loops, only allocations are kept track of. Otherwise each loop would take one more
/// round to find that its counter changes, and a nest exponentially many.
Datum Run::coarsened(const Datum &datum) const {
  constexpr unsigned coarseDepth = 3;
  return widenedDepth < coarseDepth || isOwn(datum.object) ? datum : Datum::unknown(datum.inputs);
}

bool Run::join(Edge &mine, const Edge &other, const Memory &joined, ObjectId newest) {
  Loss &loss = outcome.loss;
  bool changed = mine.path.memory.join(other.path.memory, joined, newest, loss);
  for (const auto [datum, theirs] : llvm::zip(mine.values, other.values)) {
    const bool wasPrivate = theirs.isAddress() && !mine.path.memory[theirs.object].isShared;
    changed |= mine.path.memory.join(datum, theirs, loss);
    changed |= wasPrivate && theirs.object < newest && mine.path.memory[theirs.object].isShared;
  }
  outcome.steps += std::exchange(loss.work, 0);
  return changed;
}

void Run::meet(Meeting &meeting, Edge edge) {
  if (!meeting.joined) {
    meeting.joined = std::move(edge);
    meeting.last = meeting.joined->path.memory;
    return;
  }
  join(*meeting.joined, edge, meeting.last, anyObject);
  meeting.last = std::move(edge.path.memory);
}

void Run::iterate(Edge edge, llvm::function_ref<std::optional<Edge>(Edge)> lap,
                  std::optional<Datum> counterEnd) {
  const llvm::SaveAndRestore inLoop(loopDepth, loopDepth + 1);
  const auto unrolls = [&](unsigned laps) {
    const bool canSpare = outcome.steps < spareLimit;
    // The rest of the budget is kept for the fixed points, without which there is no answer.
    const bool canAfford = outcome.steps < limit / 2;
    return thorough && widenedDepth == 0 && canAfford &&
           (laps == 0 || (laps == 1 && (canSpare || loopDepth <= mostNestedTwice)) ||
            (laps < mostUnrolled && canSpare && isCertain()));
  };
  for (unsigned laps = 0; unrolls(laps); ++laps) {
    std::optional<Edge> next = lap(std::move(edge));
    if (!next)
      return;
    edge = std::move(*next);
  }
  // What an iteration allocates is out of reach in the next, once the states are joined.
  const llvm::SaveAndRestore inWidened(widenedDepth, widenedDepth + 1);
  const ObjectId newest = nextObject;
  for (Datum &datum : edge.values)
    datum = coarsened(datum);
  // It would take one more round to find that the counter changes.
  if (counterEnd && !(edge.values.front().isNumber() && counterEnd->isNumber() &&
                      edge.values.front().number >= counterEnd->number))
    edge.values.front() = {};
  for (bool changed = true; changed && !mustStop();) {
    const std::size_t known = globals.size() + writtenArguments.size();
    const std::optional<Edge> next = lap(edge);
    changed = next && (join(edge, *next, Memory(edge.path.memory), newest) ||
                       globals.size() + writtenArguments.size() != known);
  }
  // The paths that left the loop do not know what its last round allocated and kept.
  for (auto each = allocations.lower_bound(newest); each != allocations.end(); ++each)
    if (const Object &object = edge.path.memory[each->first];
        object.life != Object::Life::freed && !object.isShared)
      outcome.loss.addresses.insert(each->first);
}

void Run::runRegion(mlir::Region &region, Edge entry, OnExit onExit) {
  if (region.hasOneBlock())
    return runBlock(region.front(), std::move(entry), nullptr, onExit);
  Level level{frame->facts->orderOf(region)};
  runBlock(region.front(), std::move(entry), &level, onExit);
  runLevel(level, onExit);
}

void Run::runBlock(mlir::Block &block, Edge entry, Level *level, OnExit onExit) {
  bindAll(block.getArguments(), entry.values);
  Path path = std::move(entry.path);
  ++outcome.steps;
  mlir::Operation *last = block.mightHaveTerminator() ? &block.back() : nullptr;
  for (mlir::Operation &op : block) {
    ++outcome.steps;
    if (mustStop()) {
      hasLostPath = true;
      return;
    }
    if ((&op != last || isPlainCall(&op)) && !execute(&op, path))
      return;
  }
  if (last && last->getNumRegions() != 0)
    shareAllIn(last, path.memory);
  if (last && last->getNumSuccessors() != 0 && level)
    jump(last, std::move(path), *level);
  else if (last && has(last, Fact::halts))
    halt();
  else
    onExit(last, std::move(path));
}

void Run::runLevel(Level &level, OnExit onExit) {
  while (!level.waiting.empty()) {
    level.current = level.waiting.begin()->first;
    mlir::Block *block = level.waiting.begin()->second.first;
    Edge edge = std::move(*level.waiting.begin()->second.second.joined);
    level.waiting.erase(level.waiting.begin());
    const mlir::CFGLoop *loop = level.order.loops ? level.order.loops->getLoopFor(block) : nullptr;
    if (loop != level.loop)
      runCycle(level, loop, std::move(edge), onExit);
    else
      runBlock(*block, std::move(edge), &level, onExit);
  }
}

void Run::runCycle(Level &outer, const mlir::CFGLoop *loop, Edge entry, OnExit onExit) {
  bool wasLeftEarly = false;
  iterate(std::move(entry), [&](Edge edge) {
    Level level{outer.order, loop, &outer};
    level.current = outer.current;
    runBlock(*loop->getHeader(), std::move(edge), &level, onExit);
    runLevel(level, onExit);
    wasLeftEarly |= level.wasLeftEarly;
    return std::move(level.again.joined);
  });
  // Paths that come to no exit end in the loop.
  isAssumed |= loop->hasNoExitBlocks();
  if (!wasLeftEarly)
    return;
  for (mlir::Block *block : loop->getBlocks()) {
    bindAll(block->getArguments(), {});
    for (mlir::Operation &op : *block)
      if (op.getNumOperands() != 0 || meaningOf(&op).which != Operator::constant)
        bindAll(op.getResults(), {});
  }
}

void Run::jump(mlir::Operation *op, Path path, Level &level) {
  auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(op);
  // A call is taken not to unwind, which is one way for it to run.
  std::optional<unsigned> taken = 0;
  if (op->getNumSuccessors() > 1 && !isPlainCall(op)) {
    const Datum flag = op->getNumOperands() == 0 ? Datum() : datumOf(op->getOperand(0));
    inputs.noteBranchOn(flag.inputs);
    taken = successorFor(op, flag, inputs);
  }
  if (!branch) {
    shareAllIn(op, path.memory);
    path.memory.clobber();
  }
  const auto take = [&](unsigned number, Path going) {
    mlir::Block *target = op->getSuccessor(number);
    Edge edge{std::move(going), Data(target->getNumArguments())};
    for (unsigned at = 0; branch && at < edge.values.size(); ++at)
      if (const mlir::Value value = branch.getSuccessorOperands(number)[at])
        edge.values[at] = datumOf(value);
    send(target, std::move(edge), level);
  };
  for (unsigned number = 1; !taken && number < op->getNumSuccessors(); ++number)
    take(number, path);
  take(taken.value_or(0), std::move(path));
}

void Run::send(mlir::Block *target, Edge edge, Level &from) {
  Level *level = &from;
  for (; level->loop && !level->loop->contains(target); level = level->outer) {
    if (isCertain())
      continue;
    level->wasLeftEarly = true;
    for (const mlir::Value address : frame->facts->addressesOutOf(level->loop)) {
      edge.path.memory.share(datumOf(address));
      outcome.loss.addresses.insert(datumOf(address).object);
    }
  }
  if (level->loop && level->loop->getHeader() == target)
    return meet(level->again, std::move(edge));
  const unsigned rank = level->order.ranks.lookup(target);
  // A loop with two entries is not followed.
  if (rank <= level->current) {
    hasLostPath = true;
    return;
  }
  auto &[block, meeting] = level->waiting[rank];
  block = target;
  meet(meeting, std::move(edge));
}

bool Run::resume(mlir::Operation *op, Meeting &after, Path &path) {
  if (!after.joined)
    return halt();
  path = std::move(after.joined->path);
  bindAll(op->getResults(), after.joined->values);
  return true;
}

bool Run::runRegionsOf(mlir::Operation *op, Path &path) {
  const auto hasOrder = [](mlir::Region &region) { return mlir::mayHaveSSADominance(region); };
  const auto statesItsExits = [](mlir::Region &region) {
    return llvm::all_of(region, [](mlir::Block &block) {
      return !block.empty() && (block.getNumSuccessors() != 0 || has(&block.back(), Fact::halts) ||
                                llvm::isa<mlir::RegionBranchTerminatorOpInterface>(block.back()));
    });
  };
  if (has(op, Fact::countedLoop))
    return runCountedLoop(op, path);
  if (op->getName().getStringRef() != "gpu.launch" &&
      (runsLater(op) || !llvm::all_of(op->getRegions(), hasOrder))) {
    shareAllIn(op, path.memory);
    path.memory.clobber();
    bindAll(op->getResults(), {});
    return true;
  }
  if (llvm::isa<mlir::RegionBranchOpInterface>(op) && !runsInParallel(op) &&
      llvm::all_of(op->getRegions(), statesItsExits))
    return runAsStated(op, path);
  return runInAnyOrder(op, path);
}

bool Run::runCountedLoop(mlir::Operation *op, Path &path) {
  Edge entry{std::move(path), {Datum()}};
  Datum upper;
  Datum step;
  if (auto affine = llvm::dyn_cast<mlir::affine::AffineForOp>(op)) {
    entry.values.front() =
        compute(affine.getLowerBoundMap(), dataOf(affine.getLowerBoundOperands()), true);
    upper = compute(affine.getUpperBoundMap(), dataOf(affine.getUpperBoundOperands()), false);
    step = Datum::of(affine.getStepAsInt());
  } else {
    entry.values.front() = datumOf(op->getOperand(0));
    upper = datumOf(op->getOperand(1));
    step = datumOf(op->getOperand(2));
  }
  if (step.isNumber() && step.number <= 0 && !op->hasAttr("unsignedCmp"))
    return halt();
  inputs.noteBranchOn(entry.values.front().inputs | upper.inputs | step.inputs);
  if (entry.values.front().isNumber())
    inputs.noteBoundary(upper.inputs, entry.values.front().number);
  entry.values.append(dataOf(op->getOperands().take_back(op->getNumResults())));
  const unsigned width = widthOf(op->getRegion(0).getArgument(0).getType());

  Meeting after;
  const auto lap = [&](Edge edge) -> std::optional<Edge> {
    const Datum index = edge.values.front();
    const bool isKnown = index.isNumber() && upper.isNumber() &&
                         ((index.number | upper.number) >= 0 || !op->hasAttr("unsignedCmp"));
    if (!isKnown || index.number >= upper.number)
      meet(after, {edge.path, Data(llvm::drop_begin(edge.values))});
    if (isKnown && index.number >= upper.number)
      return std::nullopt;
    Datum next;
    if (std::int64_t sum = 0; index.isNumber() && step.isNumber() && step.number > 0 &&
                              !llvm::AddOverflow(index.number, step.number, sum) &&
                              llvm::isIntN(width, sum))
      next = Datum::of(sum);
    std::optional<Edge> again;
    runRegion(op->getRegion(0), std::move(edge), [&](mlir::Operation *yield, Path going) {
      again = Edge{std::move(going), {next}};
      again->values.append(dataOf(yield->getOperands()));
    });
    return again;
  };
  iterate(std::move(entry), lap, upper);
  return resume(op, after, path);
}

bool Run::runAsStated(mlir::Operation *op, Path &path) {
  auto branch = llvm::cast<mlir::RegionBranchOpInterface>(op);
  // One for each region, and then one for the op's end.
  llvm::SmallVector<Meeting, 3> meetings(op->getNumRegions() + 1);
  const auto constantsOf = [&](mlir::Operation *from) {
    llvm::SmallVector<mlir::Attribute> constants(from->getNumOperands());
    // Only the first operand of any such op is a condition.
    if (const Datum flag = constants.empty() ? Datum() : datumOf(from->getOperand(0));
        flag.isNumber() && widthOf(from->getOperand(0).getType()) != 0) {
      const mlir::Type type = from->getOperand(0).getType();
      constants.front() = mlir::IntegerAttr::get(
          type, llvm::APInt(64, flag.number, /*isSigned=*/true).sextOrTrunc(widthOf(type)));
    }
    return constants;
  };
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a path that lingered would still count.
  const auto leave = [&](mlir::Operation *from, Path going) {
    auto terminator = llvm::dyn_cast<mlir::RegionBranchTerminatorOpInterface>(from);
    llvm::SmallVector<mlir::RegionSuccessor> successors;
    if (from == op)
      branch.getEntrySuccessorRegions(constantsOf(op), successors);
    else
      terminator.getSuccessorRegions(constantsOf(from), successors);
    if (auto test = llvm::dyn_cast<mlir::affine::AffineIfOp>(from))
      keepTaken(test, dataOf(op->getOperands()), inputs, successors);
    if (successors.size() > 1 && from->getNumOperands() != 0) {
      const std::uint64_t mask = datumOf(from->getOperand(0)).inputs;
      inputs.noteBranchOn(mask);
      if (const auto cases = from->getAttrOfType<mlir::DenseI64ArrayAttr>("cases"))
        for (const std::int64_t number : cases.asArrayRef())
          inputs.noteBoundary(mask, number);
    }
    isAssumed |= successors.empty();
    for (const mlir::RegionSuccessor &successor : successors) {
      mlir::Region *region = successor.isParent() ? nullptr : successor.getSuccessor();
      const bool enters = region && !region->empty();
      const mlir::OperandRange given = from == op ? branch.getEntrySuccessorOperands(successor)
                                                  : terminator.getSuccessorOperands(successor);
      Edge edge{going, Data(enters ? region->getNumArguments() : op->getNumResults())};
      const mlir::ValueRange taken = successor.getSuccessorInputs();
      for (const auto [at, value] : llvm::enumerate(given)) {
        if (given.size() != taken.size())
          edge.path.memory.share(datumOf(value));
        else if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(taken[at]))
          edge.values[argument.getArgNumber()] = datumOf(value);
        else
          edge.values[llvm::cast<mlir::OpResult>(taken[at]).getResultNumber()] = datumOf(value);
      }
      meet(enters ? meetings[region->getRegionNumber()] : meetings.back(), std::move(edge));
    }
  };
  const auto runAll = [&] {
    for (mlir::Region &region : op->getRegions())
      if (auto edge = std::exchange(meetings[region.getRegionNumber()], {}).joined)
        runRegion(region, std::move(*edge), leave);
  };

  if (!op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>()) {
    for (const Datum &operand : dataOf(op->getOperands()))
      path.memory.share(operand);
    path.memory.clobber();
  }
  leave(op, std::move(path));
  if (llvm::isa<mlir::LoopLikeOpInterface>(op) && meetings.front().joined)
    iterate(*std::exchange(meetings.front(), {}).joined, [&](Edge edge) {
      meetings.front().joined = std::move(edge);
      runAll();
      return std::exchange(meetings.front(), {}).joined;
    });
  else
    runAll();
  hasLostPath |= llvm::any_of(llvm::drop_end(meetings),
                              [](const Meeting &meeting) { return meeting.joined.has_value(); });
  return resume(op, meetings.back(), path);
}

bool Run::runsAtLeastOnce(mlir::Operation *op) {
  bool runs = true;
  const auto require = [&](const Datum &lower, const Datum &upper) {
    inputs.noteBranchOn(lower.inputs | upper.inputs);
    runs &= lower.isNumber() && upper.isNumber() && lower.number < upper.number;
  };
  if (auto affine = llvm::dyn_cast<mlir::affine::AffineParallelOp>(op)) {
    for (unsigned at = 0; at < affine.getNumDims(); ++at)
      require(compute(affine.getLowerBoundMap(at), dataOf(affine.getLowerBoundsOperands()), true),
              compute(affine.getUpperBoundMap(at), dataOf(affine.getUpperBoundsOperands()), false));
    return runs;
  }
  auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(op);
  const auto lowers = loop ? loop.getLoopLowerBounds() : std::nullopt;
  const auto uppers = loop ? loop.getLoopUpperBounds() : std::nullopt;
  if (!lowers || !uppers || op->getNumRegions() != 1)
    return op->getName().getStringRef() == "gpu.launch";
  const auto datum = [&](mlir::Value value) { return datumOf(value); };
  for (const auto [from, to] : llvm::zip(*lowers, *uppers))
    require(boundOf(from, datum), boundOf(to, datum));
  return runs;
}

bool Run::runInAnyOrder(mlir::Operation *op, Path &path) {
  if (op->getName().getStringRef() != "gpu.launch")
    applyEffects(op, path.memory);
  const auto lap = [&](Edge edge) {
    Meeting again;
    for (mlir::Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      const bool isLast = region.getRegionNumber() + 1 == op->getNumRegions();
      runRegion(region, isLast ? std::exchange(edge, {}) : edge,
                [&](mlir::Operation *end, Path going) {
                  if (end)
                    shareAllIn(end, going.memory);
                  meet(again, {std::move(going)});
                });
    }
    return std::move(again.joined);
  };
  std::optional<Edge> edge = Edge{std::move(path)};
  if (runsAtLeastOnce(op) && thorough && widenedDepth == 0)
    edge = lap(std::move(*edge));
  Meeting after;
  if (edge) {
    const llvm::SaveAndRestore notUnrolled(widenedDepth, widenedDepth + 1);
    iterate(std::move(*edge), [&](Edge each) {
      meet(after, each);
      return lap(std::move(each));
    });
  }
  return resume(op, after, path);
}

} // namespace irlens::passes::misuse
