#include "passes/memory/Usage.h"

#include "passes/common/Functions.h"
#include "passes/common/Library.h"
#include "passes/common/Names.h"
#include "passes/escape/Links.h"
#include "passes/memory/Lives.h"

#include "mlir/Interfaces/CallInterfaces.h"

#include <unordered_map>

namespace irlens::passes::memory {
namespace {

using Cause = Unknown::Cause;

constexpr std::size_t mostNotCounted = 8;

bool hasBody(mlir::Operation *op) {
  return op->getNumRegions() != 0 && isFunctionLike(op) && !op->getRegion(0).empty();
}

/// Bytes that are live for a time.
struct Load {
  Interval life;
  std::uint64_t bytes;
  /// A tensor that the function is given, which its caller counts too.
  bool isArgument = false;
};

std::vector<Level> levelsOf(llvm::ArrayRef<Load> loads, bool withArguments) {
  std::vector<std::pair<Time, std::int64_t>> changes;
  for (const Load &load : loads)
    if (withArguments || !load.isArgument) {
      changes.emplace_back(load.life.begin, load.bytes);
      changes.emplace_back(load.life.end + 1, -static_cast<std::int64_t>(load.bytes));
    }
  llvm::sort(changes);
  std::vector<Level> levels;
  __int128 sum = 0;
  for (const auto &[time, change] : changes) {
    sum += change;
    if (levels.empty() || levels.back().time != time)
      levels.push_back({time});
    levels.back().bytes = std::min<__int128>(sum, largestSize);
  }
  return levels;
}

/// A call, and what its name stands for.
struct Call {
  mlir::Operation *op;
  /// Null if it is indirect.
  mlir::SymbolRefAttr name;
  SymbolLookup callee;
};

std::vector<Call> callsOf(Program &program, mlir::Operation *function) {
  std::vector<Call> calls;
  function->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (op != function && op->getNumRegions() != 0 && (isOwnScope(op) || isFunctionLike(op)))
      return mlir::WalkResult::skip();
    const bool isCall = llvm::isa<mlir::CallOpInterface>(op);
    mlir::SymbolRefAttr name = isCall ? calledSymbol(op) : nullptr;
    if (!op->isRegistered())
      name = op->getAttrOfType<mlir::SymbolRefAttr>("callee");
    if ((isCall || name) && !heapCallOf(program, op))
      calls.push_back({op, name, name ? program.lookup(op, name) : SymbolLookup()});
    return mlir::WalkResult::advance();
  });
  return calls;
}

struct Usages {
  static Usages &of(Program &program) {
    return program.caches().get<Usages>(DependsOn::program(program));
  }

  std::unordered_map<mlir::Operation *, Usage> whole;
  std::unordered_map<mlir::Operation *, Usage> own;
};

class Counter {
public:
  Counter(Program &program, mlir::Operation *function, llvm::ArrayRef<Call> calls, Usage &usage)
      : program(program), function(function), calls(calls), usage(usage) {}

  void run(bool withLevels) {
    const Usages &known = Usages::of(program);
    for (const Call &call : calls)
      if (const auto found = known.whole.find(call.callee.op);
          found != known.whole.end() && !found->second.stepFailure)
        callees[call.op] = &found->second;
    const auto summaryOf = [&](mlir::Operation *op) {
      const Usage *callee = callees.lookup(op);
      return callee ? &callee->summary : nullptr;
    };
    OpTimes timeline(function, [&](mlir::Operation *op) -> unsigned {
      const CalleeUsage *summary = summaryOf(op);
      return summary ? summary->stages.size() : 0;
    });
    const std::vector<Time> stageEnds =
        addAllocations(program, timeline, summaryOf, /*thorough=*/withLevels, usage);
    if (withLevels)
      addTensors(program, timeline, usage);
    std::ranges::stable_sort(usage.buffers, {}, [](const Buffer &each) { return each.life.begin; });
    if (withLevels) {
      for (const Buffer &buffer : usage.buffers)
        add(buffer);
      for (const Call &call : calls)
        add(call, timeline);
      addLevels(stageEnds);
    }
    usage.points = std::move(timeline.points);
  }

private:
  void addUnknown(const Unknown &unknown, const std::string &space = allSpaces) {
    usage.unknown.push_back(unknown);
    usage.unknownSpaces.insert(space);
  }

  void add(const Buffer &buffer) {
    std::vector<Load> &inSpace = loads[buffer.space];
    const std::optional<std::uint64_t> bytes = buffer.size.bytes();
    if (!bytes)
      return addUnknown(
          {buffer.size.unit ? Cause::dynamicSize : Cause::unknownSize, buffer.value, buffer.op},
          buffer.space);
    if (!buffer.copies && *bytes != 0)
      addUnknown({Cause::unknownCount, buffer.value, buffer.op}, buffer.space);
    const Load load{
        buffer.life,
        std::min(llvm::SaturatingMultiply(*bytes, buffer.copies.value_or(1)), largestSize),
        buffer.life.begin == 0};
    inSpace.push_back(load);
    loads[allSpaces].push_back(load);
  }

  void addNotCounted(const std::string &name) {
    if (usage.notCounted.size() < mostNotCounted)
      usage.notCounted.insert(name);
  }

  void add(const Call &call, OpTimes &timeline) {
    const Usage *callee = callees.lookup(call.op);
    if (!call.name)
      return addUnknown({Cause::indirectCall, {}, call.op});
    if (!callee && call.callee.op && !hasBody(call.callee.op))
      return addNotCounted(mention(call.name.getLeafReference()));
    if (!callee) {
      const bool isUnfinished =
          call.callee.op && !Usages::of(program).whole.contains(call.callee.op);
      return addUnknown({isUnfinished ? Cause::recursion : Cause::calleeNotAnalysed, {}, call.op});
    }
    for (const std::string &name : callee->notCounted)
      addNotCounted(name);
    if (!callee->unknown.empty()) {
      usage.unknown.emplace_back(callee->unknown.front()).call = call.op;
      usage.unknownSpaces.insert(callee->unknownSpaces.begin(), callee->unknownSpaces.end());
    }
    const std::optional<std::uint64_t> runs = timeline.runsOf(call.op, 0, /*inTurn=*/false);
    if (!runs && callee->peakOf(allSpaces).bytes != 0)
      addUnknown({Cause::unknownCount, {}, call.op});
    Time time = timeline.of(call.op).begin;
    for (const auto &stage : callee->summary.stages) {
      for (const auto &[space, bytes] : stage)
        loads[space].push_back(
            {{time, time},
             std::min(llvm::SaturatingMultiply(bytes, runs.value_or(1)), largestSize)});
      ++time;
    }
  }

  void addLevels(llvm::ArrayRef<Time> stageEnds) {
    auto &stages = usage.summary.stages;
    stages.resize(stageEnds.size() + 1);
    for (const auto &[space, inSpace] : loads) {
      usage.levels[space] = levelsOf(inSpace, /*withArguments=*/true);
      std::size_t stage = 0;
      std::uint64_t before = 0;
      for (const Level &level : levelsOf(inSpace, /*withArguments=*/false)) {
        for (; stage < stageEnds.size() && stageEnds[stage] < level.time; ++stage)
          stages[stage + 1][space] = stageEnds[stage] + 1 < level.time ? before : 0;
        std::uint64_t &peak = stages[stage][space];
        peak = std::max(peak, before = level.bytes);
      }
    }
    if (const Level peak = usage.peakOf(allSpaces); peak.bytes == largestSize)
      addUnknown({Cause::unknownSize, {}, function});
  }

  Program &program;
  mlir::Operation *function;
  llvm::ArrayRef<Call> calls;
  Usage &usage;
  llvm::DenseMap<mlir::Operation *, const Usage *> callees;
  std::map<std::string, std::vector<Load>> loads;
};

Usage count(Program &program, mlir::Operation *function, llvm::ArrayRef<Call> calls,
            bool withLevels) {
  Usage usage;
  const ParsedUnit &unit = *program.unitOf(function);
  if (auto failure = program.guard({"counting memory", unit.fingerprint, unit.textBytes}, [&] {
        Counter(program, function, calls, usage).run(withLevels);
      }))
    return {.stepFailure = std::move(failure)};
  return usage;
}

} // namespace

Level Usage::peakOf(const std::string &space) const {
  const auto found = levels.find(space);
  return found == levels.end() || found->second.empty()
             ? Level()
             : *std::ranges::max_element(found->second, {}, &Level::bytes);
}

llvm::SmallVector<mlir::Operation *, 1> functionsOf(ParsedUnit &unit) {
  llvm::SmallVector<mlir::Operation *, 1> functions;
  for (mlir::Operation *top : unit.ops)
    top->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (!hasBody(op))
        return mlir::WalkResult::advance();
      // An unregistered op with a name may be a module, and is one if it holds others like it.
      if (!op->isRegistered() &&
          llvm::any_of(llvm::make_pointer_range(op->getRegion(0).getOps()), hasBody))
        return mlir::WalkResult::advance();
      functions.push_back(op);
      return mlir::WalkResult::skip();
    });
  return functions;
}

const Usage &usageOf(Program &program, mlir::Operation *function) {
  auto &known = Usages::of(program).whole;
  // Callees come first. A chain of calls can be longer than the stack is deep.
  struct Visit {
    mlir::Operation *function;
    std::vector<Call> calls;
    std::size_t next = 0;
  };
  std::vector<Visit> visits;
  llvm::DenseSet<mlir::Operation *> started;
  const auto start = [&](mlir::Operation *op) {
    if (op && hasBody(op) && !known.contains(op) && started.insert(op).second)
      visits.push_back({op, callsOf(program, op)});
  };
  for (start(function); !visits.empty();) {
    if (Visit &visit = visits.back(); visit.next < visit.calls.size()) {
      start(visit.calls[visit.next++].callee.op);
    } else {
      Usage usage = count(program, visit.function, visit.calls, /*withLevels=*/true);
      known.emplace(visit.function, std::move(usage));
      visits.pop_back();
    }
  }
  return known.at(function);
}

const Usage &ownUsageOf(Program &program, mlir::Operation *function) {
  auto &known = Usages::of(program).own;
  if (!known.contains(function))
    known.emplace(function, count(program, function, {}, /*withLevels=*/false));
  return known.at(function);
}

bool mayAllocateOrCopy(Program &program, ParsedUnit &unit) {
  return llvm::any_of(access::UnitBodies::of(program, unit).all, [&](const access::Body &body) {
    const auto isHeap = [](const access::Base &base) {
      return base.kind == access::Base::Kind::heap;
    };
    const auto allocatesOrCopies = [&](const access::Event &event) {
      if (event.kind == access::Event::Kind::call)
        return event.op->getNumResults() == 1 && heapCallOf(program, event.op);
      return event.op && body.graph.components.inCycle[event.node] && copiesBuffer(event.op);
    };
    return llvm::any_of(body.bases, isHeap) || llvm::any_of(body.events, allocatesOrCopies);
  });
}

} // namespace irlens::passes::memory
