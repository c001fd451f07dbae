#include "passes/common/Clip.h"
#include "passes/common/Foreign.h"
#include "passes/common/Library.h"
#include "passes/compat/Support.h"
#include "passes/escape/Links.h"
#include "passes/memory/Frees.h"
#include "passes/memory/Lives.h"
#include "passes/misuse/Misuse.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

#include <unordered_map>

namespace irlens::passes::memory {
namespace {

using access::Base;
using access::Event;
using access::Index;
using access::none;
using access::Touch;

/// A buffer that stays for this many ops after its last use is freed late.
constexpr Time manyOps = 32;

std::string spaceOf(mlir::Value value, Buffer::Kind kind) {
  const auto type = llvm::dyn_cast<mlir::BaseMemRefType>(value.getType());
  if (const mlir::Attribute space = type ? type.getMemorySpace() : nullptr) {
    std::string name;
    llvm::raw_string_ostream out(name);
    space.print(out, /*elideType=*/true);
    return clip(name, 80);
  }
  if (value.getDefiningOp<mlir::gpu::AllocOp>())
    return "gpu";
  return kind == Buffer::Kind::stack ? "stack" : "heap";
}

/// What a function does with one object, under any name that certainly is that object.
struct History {
  llvm::SmallVector<Free, 1> frees;
  /// The returns that give it back, with its position there.
  llvm::SmallVector<std::pair<mlir::Operation *, Index>, 1> returns;
  /// The other roots that it goes by: the results of calls that give it back.
  llvm::SmallVector<Index, 0> aliases;
};

class Finder {
public:
  Finder(Program &program, OpTimes &timeline, const access::Body &body, SummaryOf summaryOf,
         Usage &usage)
      : program(program), timeline(timeline), body(body), summaryOf(summaryOf), usage(usage),
        function(timeline.points.front().op), survivals(body.graph) {}

  std::vector<Time> run(bool thorough) {
    if (thorough && body.function == function && hasUntracedEnds())
      addFirstNames();
    for (const auto [index, base] : llvm::enumerate(body.bases))
      if (base.value)
        bases[base.value] = index;
    for (const auto [index, event] : llvm::enumerate(body.events))
      if (event.op && timeline.has(event.op))
        record(index, event);
    addAttributions(function);
    for (mlir::Operation *op : timeline.ops)
      visit(op);
    while (!scopes.empty())
      closeScope(scopes.pop_back_val());
    closeScope(function);
    markLateFrees();
    return summariseArguments();
  }

private:
  Index objectOf(Index base) const { return compat::lookupOr(objects, base, base); }

  /// Whether an address that the bases do not trace to its root may be freed or returned.
  bool hasUntracedEnds() {
    return llvm::any_of(body.events, [&](const Event &event) {
      return event.op && llvm::any_of(body.touchesOf(event), [&](const Touch &touch) {
               const Base &base = body.bases[touch.base];
               if (!base.value || body.isInLoop(base.value) ||
                   (base.kind != Base::Kind::choice && base.kind != Base::Kind::untraced) ||
                   base.value.getDefiningOp<mlir::CallOpInterface>())
                 return false;
               if (event.kind != Event::Kind::call)
                 return touch.use.frees || event.kind == Event::Kind::returning ||
                        llvm::isa<mlir::bufferization::DeallocOp>(event.op);
               const CalleeUsage *summary = summaryOf(event.op);
               return summary
                          ? !summary->freedArguments.empty() || !summary->returnedArguments.empty()
                          : heapCallOf(program, event.op).has_value();
             });
    });
  }

  void addFirstNames() {
    const std::vector<Index> names = misuse::firstNamesOf(program, body);
    for (const auto [base, first] : llvm::enumerate(names))
      if (first != none && first != base) {
        objects[base] = first;
        histories[first].aliases.push_back(base);
      }
  }

  /// Whether a `bufferization.dealloc` is sure to free an operand.
  bool deallocates(const Event &event, const Touch &touch) const {
    auto dealloc = llvm::dyn_cast<mlir::bufferization::DeallocOp>(event.op);
    const unsigned position = dealloc && touch.operand ? touch.operand->getOperandNumber() : none;
    if (!dealloc || position >= dealloc.getMemrefs().size() ||
        !mlir::matchPattern(dealloc.getConditions()[position], mlir::m_One()))
      return false;
    return llvm::all_of(
        body.touchesOf(event).take_back(dealloc.getRetained().size()), [&](const Touch &retained) {
          const Index other = objectOf(retained.base);
          return body.bases[other].isAllocation() && other != objectOf(touch.base) &&
                 body.bases[objectOf(touch.base)].isAllocation();
        });
  }

  void record(Index index, const Event &event) {
    const bool isCall = event.kind == Event::Kind::call;
    const CalleeUsage *summary = isCall ? summaryOf(event.op) : nullptr;
    const auto heapCall = isCall ? heapCallOf(program, event.op) : std::nullopt;
    for (const Touch &touch : body.touchesOf(event)) {
      const Index object = objectOf(touch.base);
      if (event.kind == Event::Kind::returning)
        histories[object].returns.emplace_back(event.op, touch.position);
      else if ((touch.use.frees && !event.tentative) || deallocates(event, touch) ||
               (heapCall && heapCall->freed == touch.operand->get()))
        histories[object].frees.push_back({event.op, event.node});
      if (!summary)
        continue;
      if (const auto freed = summary->freedArguments.find(touch.position);
          freed != summary->freedArguments.end())
        histories[object].frees.push_back({event.op, event.node, freed->second});
      for (const auto &[result, argument] : summary->returnedArguments)
        if (const auto alias = body.callResults.find({index, result});
            argument == touch.position && alias != body.callResults.end()) {
          objects[alias->second] = object;
          histories[object].aliases.push_back(alias->second);
        }
    }
  }

  void visit(mlir::Operation *op) {
    while (!scopes.empty() && timeline.of(scopes.back()).end < timeline.of(op).begin)
      closeScope(scopes.pop_back_val());
    const Facts facts = factsOf(op);
    if (facts.has(Fact::allocaScope))
      scopes.push_back(op);
    if (mlir::Operation *save =
            facts.has(Fact::restoresStack) ? op->getOperand(0).getDefiningOp() : nullptr;
        save && save->getBlock() == op->getBlock() && has(save, Fact::savesStack))
      closeScope(timeline.of(save).begin, op);
    if (mlir::Operation *loop = copiesBuffer(op) ? timeline.loops.around(op, function) : nullptr)
      usage.copiesInLoops.emplace_back(op, loop);

    const CalleeUsage *summary = summaryOf(op);
    for (const mlir::OpResult result : op->getOpResults())
      if (const auto found = bases.find(result); found != bases.end())
        addResult(result, found->second, summary);
    addAttributions(op);
    if (summary)
      for (const auto &[space, bytes] : summary->leftBehind)
        addOutliving({.op = op, .space = space, .size = {bytes}}, /*accumulates=*/true);
  }

  /// The workgroup and private memory of a kernel, for one workgroup and one thread.
  void addAttributions(mlir::Operation *op) {
    if (!llvm::isa<mlir::gpu::GPUFuncOp, mlir::gpu::LaunchOp>(op))
      return;
    auto kernel = llvm::dyn_cast<mlir::gpu::GPUFuncOp>(op);
    if (kernel && op != function)
      return;
    const unsigned given = kernel ? kernel.getNumArguments() : 0;
    for (const mlir::Value value : op->getRegion(0).getArguments().drop_front(given))
      if (llvm::isa<mlir::MemRefType>(value.getType()))
        usage.buffers.push_back({.value = value,
                                 .kind = Buffer::Kind::stack,
                                 .space = spaceOf(value, Buffer::Kind::stack),
                                 .size = sizeOf(program, value),
                                 .life = {timeline.of(op).begin + 1, timeline.of(op).end},
                                 .endsBy = Buffer::End::scope,
                                 .end = kernel ? timeline.ops.back() : op});
  }

  void addResult(mlir::OpResult result, Index root, const CalleeUsage *summary) {
    mlir::Operation *op = result.getOwner();
    const Base::Kind kind = body.bases[root].kind;
    Buffer buffer{.value = result, .op = op};
    if (summary) {
      const auto returned = summary->returnedBuffers.find(result.getResultNumber());
      if (returned == summary->returnedBuffers.end())
        return;
      buffer.space = returned->second.space;
      buffer.size = returned->second.size;
      if (!buffer.size.bytes())
        buffer.size = sizeOf(program, result);
    } else if (kind == Base::Kind::stack || (kind == Base::Kind::heap && isMemory(result)) ||
               heapCallOf(program, op) || givesNewBuffer(result)) {
      buffer.kind = kind == Base::Kind::stack ? Buffer::Kind::stack : Buffer::Kind::heap;
      buffer.space = spaceOf(result, buffer.kind);
      buffer.size = sizeOf(program, result);
    } else {
      return;
    }
    buffer.loop = timeline.loops.around(op, function);
    findLastUse(buffer, root);
    if (buffer.kind == Buffer::Kind::heap)
      return addHeap(std::move(buffer), root);
    stack.push_back(usage.buffers.size());
    usage.buffers.push_back(std::move(buffer));
  }

  static bool isMemory(mlir::Value value) {
    return llvm::isa<mlir::BaseMemRefType>(value.getType()) ||
           dialectOf(value.getDefiningOp()) == "fir";
  }

  /// By MLIR's convention the caller owns the memref that a function returns.
  bool givesNewBuffer(mlir::OpResult result) {
    return llvm::isa<mlir::BaseMemRefType>(result.getType()) && isPlainCall(result.getOwner()) &&
           access::Links::of(program).calleeOf(result.getOwner()).declaration;
  }

  void findLastUse(Buffer &buffer, Index root) {
    llvm::SmallVector<Index> roots{root};
    llvm::append_range(roots, histories[root].aliases);
    const llvm::SmallDenseSet<mlir::Operation *> frees = [&] {
      llvm::SmallDenseSet<mlir::Operation *> ops;
      for (const Free &free : histories[root].frees)
        ops.insert(free.op);
      return ops;
    }();
    for (const Index each : roots) {
      buffer.escapes |= body.uses[each].worstEscape == Escape::kept;
      for (const Index index : body.uses[each].events) {
        const Event &event = body.events[index];
        if (!event.op || !timeline.has(event.op) || onlyFrees(event, frees.contains(event.op)) ||
            touchesOnlyOthers(event, root))
          continue;
        if (!buffer.lastUse || timeline.of(event.op).end > timeline.of(buffer.lastUse).end)
          buffer.lastUse = event.op;
      }
    }
    if (buffer.escapes)
      buffer.lastUse = nullptr;
  }

  bool touchesOnlyOthers(const Event &event, Index root) const {
    return !objects.empty() && llvm::all_of(body.touchesOf(event), [&](const Touch &touch) {
      return objects.contains(touch.base) && objectOf(touch.base) != root;
    });
  }

  bool onlyFrees(const Event &event, bool isCertainFree) {
    if (llvm::isa<mlir::bufferization::DeallocOp>(event.op))
      return true;
    if (event.kind == Event::Kind::call)
      return isCertainFree && !summaryOf(event.op) && event.op->getNumResults() == 0;
    return llvm::all_of(body.touchesOf(event),
                        [](const Touch &touch) { return touch.use.frees && !touch.use.reads; });
  }

  Time timeOf(const Free &free) const {
    return summaryOf(free.op) ? timeline.of(free.op).begin + free.stage : timeline.of(free.op).end;
  }

  /// The frees of an object, and of each result that a branch hands it to as it ends.
  llvm::SmallVector<Free> freesOf(Index root) {
    llvm::SmallVector<Free> frees;
    for (mlir::Value value = body.bases[root].value; value; value = yieldedTo(value)) {
      const auto found = bases.find(value);
      if (found == bases.end())
        continue;
      const Time birth = timeline.birthOf(value);
      llvm::copy_if(histories[found->second].frees, std::back_inserter(frees),
                    [&](const Free &free) { return timeOf(free) > birth; });
    }
    return frees;
  }

  /// Which result a value becomes when its block ends, if that is the only block of its region.
  std::optional<unsigned> yieldPosition(mlir::Value value) {
    mlir::Block *block = value.getParentBlock();
    mlir::Operation *yield = &block->back();
    if (!block->getParent()->hasOneBlock() || !yield->hasTrait<mlir::OpTrait::ReturnLike>() ||
        !llvm::isa<mlir::RegionBranchOpInterface>(block->getParentOp()) ||
        yield->getNumOperands() != block->getParentOp()->getNumResults())
      return std::nullopt;
    for (mlir::OpOperand &use : value.getUses())
      if (use.getOwner() == yield)
        return use.getOperandNumber();
    return std::nullopt;
  }

  mlir::Value yieldedTo(mlir::Value value) {
    const std::optional<unsigned> position = yieldPosition(value);
    return position && !timeline.loops.repeats(value.getParentRegion())
               ? value.getParentBlock()->getParentOp()->getResult(*position)
               : mlir::Value();
  }

  /// The first free in the block of the definition is sure to run, and no other then matters.
  bool keepFirstIn(mlir::Block *home, llvm::SmallVector<Free> &frees) const {
    std::optional<Free> first;
    for (const Free &free : frees)
      if (free.op->getBlock() == home && (!first || timeOf(free) < timeOf(*first)))
        first = free;
    if (first)
      frees = {*first};
    return first.has_value();
  }

  void addHeap(Buffer buffer, Index root) {
    llvm::SmallVector<Free> frees = freesOf(root);
    const bool isFreedAtHome = keepFirstIn(buffer.op->getBlock(), frees);
    const Survival survival =
        isFreedAtHome ? Survival() : survivals.of(body.bases[root].node, frees);
    if (survival.reachesReturn || survival.accumulates) {
      if (const auto position = returnedAt(root); position && !survival.accumulates) {
        buffer.endsBy = Buffer::End::returned;
        usage.summary.returnedBuffers[*position] = buffer;
      }
      return addOutliving(std::move(buffer), survival.accumulates);
    }
    const Free &last =
        *std::ranges::max_element(frees, {}, [&](auto &each) { return timeOf(each); });
    buffer.endsBy = Buffer::End::freed;
    buffer.end = last.op;
    buffer.life = timeline.reach(buffer.value, last.op, timeOf(last));
    // A path that ends the program may lie beyond the last free.
    const bool lags = llvm::any_of(frees, [&](const Free &free) { return mayLag(free.op); });
    if (survival.reachesHalt || lags)
      buffer.life.end = timeline.of(function).end;
    if (lags)
      buffer.life.begin = timeline.widened(buffer.op).begin;
    buffer.copies = timeline.runsOf(buffer.op, 0, /*inTurn=*/lags);
    usage.buffers.push_back(std::move(buffer));
  }

  /// Whether a free may still be waiting on its stream when later ops allocate.
  bool mayLag(mlir::Operation *free) {
    auto async = llvm::dyn_cast<mlir::gpu::AsyncOpInterface>(free);
    if (!async || !async.getAsyncToken())
      return false;
    const auto [entry, isNew] = inOrder.try_emplace(free->getBlock());
    if (isNew)
      entry->second = runsInOrder(*free->getBlock());
    return !entry->second;
  }

  /// The position at which every return gives an object back.
  std::optional<unsigned> returnedAt(Index root) {
    if (!returnCount)
      returnCount = llvm::count_if(function->getRegion(0), [](mlir::Block &block) {
        return !block.empty() && block.back().hasTrait<mlir::OpTrait::ReturnLike>();
      });
    const auto &returns = histories[root].returns;
    const auto isAsFirst = [&](const auto &each) { return each.second == returns.front().second; };
    if (returns.empty() || llvm::count_if(returns, isAsFirst) != *returnCount)
      return std::nullopt;
    return returns.front().second;
  }

  void addOutliving(Buffer buffer, bool accumulates) {
    buffer.life = {timeline.widened(buffer.op).begin, timeline.of(function).end};
    buffer.end = timeline.ops.back();
    buffer.copies = timeline.runsOf(buffer.op, 0, accumulates);
    if (const auto bytes = buffer.size.bytes();
        bytes && buffer.copies && buffer.endsBy == Buffer::End::outlives) {
      std::uint64_t &left = usage.summary.leftBehind[buffer.space];
      left = llvm::SaturatingMultiplyAdd(*bytes, *buffer.copies, left);
    }
    usage.buffers.push_back(std::move(buffer));
  }

  void closeScope(mlir::Operation *scope) { closeScope(timeline.of(scope).begin, scope); }

  /// Ends the allocas that ran after `since`. In a loop each run of one takes more stack.
  void closeScope(Time since, mlir::Operation *end) {
    for (; !stack.empty() && timeline.of(usage.buffers[stack.back()].op).begin > since;
         stack.pop_back()) {
      Buffer &buffer = usage.buffers[stack.back()];
      const auto inTurn = timeline.runsOf(buffer.op, since, /*inTurn=*/true);
      const auto atOnce = since == 0 ? 1 : timeline.runsOf(end, 0, /*inTurn=*/false);
      buffer.copies = inTurn && atOnce ? std::optional(llvm::SaturatingMultiply(*inTurn, *atOnce))
                                       : std::nullopt;
      buffer.life = {std::max(since, timeline.widened(buffer.op).begin), timeline.of(end).end};
      buffer.endsBy = Buffer::End::scope;
      buffer.end = end == function ? timeline.ops.back() : end;
    }
  }

  void markLateFrees() {
    std::vector<Time> births;
    for (const Buffer &buffer : usage.buffers)
      if (buffer.kind == Buffer::Kind::heap)
        births.push_back(timeline.of(buffer.op).end);
    llvm::sort(births);
    for (Buffer &buffer : usage.buffers) {
      if (buffer.endsBy != Buffer::End::freed || !buffer.lastUse)
        continue;
      const Time idle =
          timeline.reach(buffer.value, buffer.lastUse, timeline.of(buffer.lastUse).end).end;
      const Time freed = timeline.of(buffer.end).begin;
      const auto next = llvm::upper_bound(births, idle);
      buffer.isFreedLate = (freed > idle + manyOps || (next != births.end() && *next < freed)) &&
                           !isCaptured(bases.lookup(buffer.value));
    }
  }

  /// Whether a callee may keep the address, and use it after the call.
  bool isCaptured(Index root) {
    return llvm::any_of(body.uses[root].calls, [&](const std::pair<Index, Index> &call) {
      mlir::Operation *op = body.events[call.first].op;
      return !heapCallOf(program, op) && access::Links::of(program).captures(op, call.second);
    });
  }

  std::vector<Time> summariseArguments() {
    std::vector<std::pair<Time, unsigned>> freed;
    for (const mlir::BlockArgument argument : function->getRegion(0).getArguments()) {
      const Index root = body.parameter(argument.getArgNumber());
      if (root == none || body.function != function)
        continue;
      if (const std::optional<unsigned> position = returnedAt(root))
        usage.summary.returnedArguments[*position] = argument.getArgNumber();
      llvm::SmallVector<Free> frees(histories[root].frees.begin(), histories[root].frees.end());
      const Survival survival =
          keepFirstIn(argument.getOwner(), frees) ? Survival() : survivals.of(0, frees);
      if (survival.reachesReturn ||
          llvm::any_of(frees, [&](const Free &free) { return mayLag(free.op); }))
        continue;
      Time end = survival.reachesHalt ? timeline.of(function).end : 0;
      for (const Free &free : frees)
        end = std::max(end, timeline.reach(argument, free.op, timeOf(free)).end);
      freed.emplace_back(end, argument.getArgNumber());
    }
    llvm::sort(freed);
    std::vector<Time> ends;
    for (const auto &[time, position] : freed) {
      usage.summary.freedArguments[position] = ends.size();
      ends.push_back(time);
    }
    return ends;
  }

  Program &program;
  OpTimes &timeline;
  const access::Body &body;
  SummaryOf summaryOf;
  Usage &usage;
  mlir::Operation *function;
  Survivals survivals;
  llvm::DenseMap<mlir::Value, Index> bases;
  /// For a base that is another name of an object, such as an argument that a call gives back, the
  /// root of that.
  llvm::DenseMap<Index, Index> objects;
  std::unordered_map<Index, History> histories;
  /// The allocas that have no end yet, as positions among the buffers.
  std::vector<std::size_t> stack;
  llvm::SmallVector<mlir::Operation *> scopes;
  llvm::DenseMap<mlir::Block *, bool> inOrder;
  std::optional<std::ptrdiff_t> returnCount;
};

} // namespace

bool copiesBuffer(mlir::Operation *op) {
  return op->getNumOperands() != 0 &&
         llvm::isa<mlir::BaseMemRefType>(op->getOperands().back().getType()) &&
         llvm::is_contained({"bufferization.clone", "gpu.memcpy", "linalg.copy", "memref.copy"},
                            op->getName().getStringRef());
}

std::vector<Time> addAllocations(Program &program, OpTimes &timeline, SummaryOf summaryOf,
                                 bool thorough, Usage &usage) {
  if (timeline.ops.empty())
    return {};
  mlir::Operation *first = timeline.ops.front();
  const access::UnitBodies &bodies = access::UnitBodies::of(program, *program.unitOf(first));
  usage.stepFailure = bodies.stepFailure;
  const access::Body *body = bodies.around(first);
  return body ? Finder(program, timeline, *body, summaryOf, usage).run(thorough)
              : std::vector<Time>();
}

} // namespace irlens::passes::memory
