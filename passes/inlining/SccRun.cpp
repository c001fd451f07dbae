#include "passes/inlining/SccRun.h"

#include "passes/alloca/Sizes.h"
#include "passes/common/Loops.h"
#include "passes/compat/Clone.h"
#include "passes/inlining/Deference.h"
#include "passes/inlining/Legality.h"
#include "passes/inlining/Simplifier.h"
#include "passes/inlining/Sources.h"
#include "passes/inlining/WorkingCopies.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace irlens::passes::inlining {
namespace {

using mlir::Operation;
using Blocks = llvm::iterator_range<mlir::Region::iterator>;
using Code = Refusal::Code;

/// Estimates stop here, where JSON's numbers are still exact.
constexpr std::uint64_t hugeSize = 1'000'000'000'000'000;

std::string describeGrowth(const Function &function, const Options &options) {
  std::string chain;
  for (const Node *node : function.growth())
    chain += (chain.empty() ? "" : " → ") + mention(node->name);
  if (options.growthLimit && function.size <= options.budget)
    return llvm::formatv("Inlining would grow {0} to an estimated {1} ops, mostly through {2}. The "
                         "program as a whole is past the budget, so a question about all of it "
                         "stops at {3} new ops in each function. Ask about this function alone, "
                         "or raise the budget.",
                         mention(function.node->name), function.size, chain, *options.growthLimit);
  return llvm::formatv("Inlining would grow {0} to an estimated {1} ops, past the budget of {2}. "
                       "Most of that comes through {3}. Raise the budget, or mark one of these "
                       "callees no_inline.",
                       mention(function.node->name), function.size, options.budget, chain);
}

class SccRun {
public:
  SccRun(const SccSetting &setting, Result &result)
      : setting(setting), options(result.options), result(result),
        graph(callgraph::CallGraph::of(setting.program)),
        copies(setting.program, setting.group.members, result), sources(result) {}

  void inlineComponent(callgraph::Component members);
  /// The first cause is the trouble of the whole result.
  const Reason *giveUp(Reason why) { return giveUp(&result.causes.emplace_back(std::move(why))); }
  void finish();

private:
  /// A call that is waiting for its verdict in this round.
  struct Pending {
    mlir::CallOpInterface op;
    CallRecord *call = nullptr;
    bool notParsed = false;
  };
  /// What a function's calls add to it, whether they were inlined or left for lack of budget.
  struct Demand {
    llvm::MapVector<const Function *, std::uint64_t> byCallee;
    std::uint64_t unmet = 0;
    Reason *overBudget = nullptr;
    /// `Function::size` is exact, and not just added up.
    bool counted = true;
  };

  const Reason *giveUp(const Reason *cause);
  bool isGone(Node &node) const { return setting.ledger && setting.ledger->isGone(node); }
  void note(UseEvent event);
  SccAnswer ask(SccInput::Kind kind, Node &node);
  bool canSimplify(const Function &function) const;
  bool simplify(Operation *op, const Function &function);
  void collect(Blocks blocks, std::vector<Operation *> &found) const;
  Pending prepare(Operation *op, Node &caller);
  bool inlineCalls(llvm::ArrayRef<Node *> members);
  std::optional<Refusal> refuseByGraph(const Pending &pending);
  std::optional<Refusal>
  refuseIfIllegal(Node &callee, llvm::function_ref<std::optional<Refusal>(const Legality &)> check);
  std::optional<Refusal> refuseByThreshold(Function &caller, const Function &callee);
  Refusal refuseByBudget(Function &caller);
  std::optional<Refusal> refuseByTotals(const Function &caller, Result &source);
  std::optional<Refusal> tryInlining(const Pending &pending, std::vector<Operation *> &exposed);
  void markIterationLimit(const Function &function);
  void takeStock(const Function &function, llvm::DenseSet<const CallRecord *> &remaining);
  void concludeUndecided();

  const SccSetting &setting;
  const Options &options;
  Result &result;
  callgraph::CallGraph &graph;
  WorkingCopies copies;
  Sources sources;
  const Reason *overSccBudget = nullptr;
  const Reason *overCalleeBudget = nullptr;
  llvm::DenseMap<std::pair<Node *, unsigned>, SccAnswer> answers;
  llvm::DenseMap<const Function *, Demand> demands;
  std::uint32_t round = 0;
};

const Reason *SccRun::giveUp(const Reason *cause) {
  if (result.trouble == nullptr)
    result.trouble = cause;
  return cause;
}

void SccRun::note(UseEvent event) {
  event.dropped = setting.ledger != nullptr && setting.ledger->apply(event);
  result.events.push_back(std::move(event));
}

SccAnswer SccRun::ask(SccInput::Kind kind, Node &node) {
  const auto [known, isNew] = answers.try_emplace({&node, static_cast<unsigned>(kind)});
  if (isNew) {
    known->second = setting.ask(kind, node);
    result.inputs.push_back({kind, &node, known->second.value});
  }
  return known->second;
}

/// MLIR cannot run passes on an op that is not isolated, nor let them delete a nested callable.
bool SccRun::canSimplify(const Function &function) const {
  return function.op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         llvm::none_of(function.node->children, [](Node *child) { return child->body; });
}

bool SccRun::simplify(Operation *op, const Function &function) {
  const std::optional<std::string> error =
      setting.program.caches().get<Simplifier>(DependsOn::owner()).run(op, options.defaultPipeline);
  if (error)
    giveUp({NoAnswer::pipelineFailed,
            "The default pipeline fails on " + mention(function.node->name) + ": " + *error,
            function.node->op});
  return !error;
}

void SccRun::inlineComponent(callgraph::Component members) {
  for (round = 1; result.trouble == nullptr; ++round) {
    for (Node *member : members) {
      Function &function = *result.functionOf.lookup(member);
      if (!canSimplify(function))
        continue;
      if (!simplify(function.op, function))
        return;
      note({.kind = UseEvent::Kind::simplified, .node = member, .usage = copies.survey(function)});
      demands[&function].counted = true;
    }
    if (!inlineCalls(members))
      return;
    std::erase_if(members, [&](Node *member) { return isGone(*member); });
    if (round >= options.maxIterations && result.trouble == nullptr) {
      for (Node *member : members)
        markIterationLimit(*result.functionOf.lookup(member));
      return;
    }
  }
}

/// The order decides which calls of a cycle are inlined: last block first, and a block before the
/// regions of its ops. Nested callables have their own turn.
void SccRun::collect(Blocks blocks, std::vector<Operation *> &found) const {
  auto pending = llvm::to_vector(llvm::make_pointer_range(blocks));
  while (!pending.empty()) {
    for (Operation &op : *pending.pop_back_val()) {
      if (llvm::isa<mlir::CallOpInterface>(op))
        found.push_back(&op);
      else if (op.getNumRegions() != 0 && copies.nodeOf(&op) == nullptr)
        for (mlir::Region &region : op.getRegions())
          llvm::append_range(pending, llvm::make_pointer_range(region));
    }
  }
}

SccRun::Pending SccRun::prepare(Operation *op, Node &caller) {
  Pending pending{llvm::cast<mlir::CallOpInterface>(op), &copies.recordOf(op, caller)};
  CallRecord &call = *pending.call;
  if (const mlir::SymbolRefAttr name = calleeNameOf(op)) {
    const WorkingCopies::Target target = copies.resolve(op, name);
    call.target = target.node;
    call.callee = name.getLeafReference();
    pending.notParsed = target.notParsed;
  } else if (auto value =
                 llvm::dyn_cast_if_present<mlir::Value>(pending.op.getCallableForCallee())) {
    call.target = copies.nodeOf(value.getDefiningOp());
    call.callee = call.target != nullptr ? call.target->name : "";
  }
  return pending;
}

bool SccRun::inlineCalls(llvm::ArrayRef<Node *> members) {
  std::deque<Pending> queue;
  std::vector<Operation *> found;
  const auto enqueue = [&](Node &caller) {
    for (Operation *op : found)
      queue.push_back(prepare(op, caller));
    found.clear();
  };
  for (Node *member : members) {
    note({.kind = UseEvent::Kind::visited, .node = member});
    collect(bodyOf(*result.functionOf.lookup(member)), found);
    enqueue(*member);
  }

  bool inlinedAny = false;
  for (; !queue.empty(); queue.pop_front()) {
    CallRecord &call = *queue.front().call;
    if (isGone(*call.caller))
      continue;
    std::optional<Refusal> refusal = refuseByGraph(queue.front());
    if (!refusal)
      refusal = tryInlining(queue.front(), found);
    call.round = refusal ? 0 : round;
    call.refusal = refusal.value_or(Refusal());
    inlinedAny |= !refusal;
    enqueue(*call.caller);
  }
  return inlinedAny;
}

std::optional<Refusal> SccRun::refuseByGraph(const Pending &pending) {
  const CallRecord &call = *pending.call;
  std::optional<Refusal> refusal = refuseByForm(pending.op, call.target);
  if (!refusal)
    refusal = refuseByRecursion(graph, *call.caller, *call.target);
  else if (refusal->code == Code::terminator)
    refusal->blamed = call.written;
  else if (refusal->code == Code::external && pending.notParsed)
    refusal = {.code = Code::undecided,
               .cause = giveUp({NoAnswer::notParsed,
                                "Without the body of " + mention(call.callee) +
                                    ", what inlining does with its callers is not known.",
                                call.written})};
  if (refusal)
    return refusal;
  // Each round starts with no history.
  for (const CallRecord *earlier = call.parent; earlier != nullptr && earlier->round == round;
       earlier = earlier->parent)
    if (earlier->target == call.target)
      return Refusal{Code::inHistory, earlier->written};
  return std::nullopt;
}

/// A dialect may allow a body to be moved that it does not allow to be copied.
std::optional<Refusal>
SccRun::refuseIfIllegal(Node &callee,
                        llvm::function_ref<std::optional<Refusal>(const Legality &)> check) {
  mlir::MLIRContext *context = &setting.program.context();
  std::optional<Refusal> refusal = check(Legality(context));
  if (refusal && callee.discardable && !check(Legality(context, false)) &&
      ask(SccInput::Kind::soleUse, callee).value != 0)
    return std::nullopt;
  return refusal;
}

std::optional<Refusal> SccRun::refuseByThreshold(Function &caller, const Function &callee) {
  if (!options.threshold)
    return std::nullopt;
  for (Function *function : {&caller, result.functionOf.lookup(callee.node)})
    if (function != nullptr && !std::exchange(demands[function].counted, true))
      copies.survey(*function);
  if (callee.size * 100 / caller.size <= *options.threshold)
    return std::nullopt;
  return Refusal{.code = Code::threshold,
                 .blamed = callee.node->op,
                 .calleeSize = static_cast<std::uint32_t>(callee.size),
                 .callerSize = static_cast<std::uint32_t>(caller.size)};
}

/// The message has to wait for the final estimate.
Refusal SccRun::refuseByBudget(Function &caller) {
  Reason *&cause = demands[&caller].overBudget;
  if (cause == nullptr)
    cause = &result.causes.emplace_back(Reason{NoAnswer::overBudget, "", caller.node->op});
  return {.code = Code::undecided, .cause = giveUp(cause)};
}

/// These limits bound the memory that one answer takes, which the size of a function does not.
std::optional<Refusal> SccRun::refuseByTotals(const Function &caller, Result &source) {
  const auto refuse = [&](const Reason *&cause, const char *format, std::uint64_t limit) {
    if (cause == nullptr)
      cause = giveUp({NoAnswer::overBudget,
                      llvm::formatv(format, mention(caller.node->name), limit).str() +
                          " Raise the budget, or mark one of them no_inline.",
                      caller.node->op});
    return Refusal{.code = Code::undecided, .cause = cause};
  };
  if (result.copiedOps > options.sccBudget())
    return refuse(overSccBudget,
                  "Inlining would copy more than {1} ops into the functions of the SCC of {0}, "
                  "which is past the budget for one SCC.",
                  options.sccBudget());
  if (&source != &result && !sources.admit(source))
    return refuse(overCalleeBudget,
                  "Inlining would grow the functions below {0} to more than {1} ops together, "
                  "which is past the budget for callees.",
                  options.calleeBudget());
  return std::nullopt;
}

std::optional<Refusal> SccRun::tryInlining(const Pending &pending,
                                           std::vector<Operation *> &exposed) {
  const mlir::CallOpInterface op = pending.op;
  CallRecord &call = *pending.call;
  Node &target = *call.target;
  std::optional<Refusal> refusal = refuseIfIllegal(
      target, [&](const Legality &legality) { return legality.ofCall(op, target.op); });
  if (refusal) {
    refusal->blamed = refusal->blamed == target.op ? target.op : call.written;
    return refusal;
  }

  if (options.threshold == 0U)
    return Refusal{Code::threshold, target.op};

  const bool isMember = result.functionOf.contains(&target);
  const bool dynamic =
      siteOf(result, op)->dynamic || calleeNameOf(call.written) != calleeNameOf(op);
  Result &source =
      isMember ? result
               : *ask(dynamic ? SccInput::Kind::bodySoFar : SccInput::Kind::body, target).body;
  const Function &callee = *source.functionOf.lookup(&target);
  Function &caller = *result.functionOf.lookup(call.caller);
  const auto demand = [&](bool isMet) {
    Demand &all = demands[&caller];
    all.byCallee[&callee] = std::min(hugeSize, all.byCallee[&callee] + callee.size);
    all.unmet = std::min(hugeSize, all.unmet + (isMet ? 0 : callee.size));
  };
  // Once a call has been left alone, the sizes and bodies of this result are not MLIR's.
  if (const Reason *cause =
          source.trouble != nullptr || !options.threshold ? source.trouble : result.trouble) {
    demand(false);
    return Refusal{.code = Code::undecided, .cause = giveUp(cause)};
  }

  if ((refusal = refuseByThreshold(caller, callee)))
    return refusal;
  if ((refusal = refuseByTotals(caller, source))) {
    demand(false);
    return refusal;
  }
  if (!isMember)
    setting.load(source);
  refusal = Legality::ofBlocks(op, bodyOf(callee));
  if (!refusal)
    refusal = refuseIfIllegal(
        target, [&](const Legality &legality) { return legality.ofBody(op, bodyOf(callee)); });
  if (refusal) {
    const Site *site =
        siteOf(callee.op->isAncestor(refusal->blamed) ? source : result, refusal->blamed);
    refusal->blamed = site != nullptr ? site->written : target.op;
    return refusal;
  }
  if (options.compiler && (refusal = refusalBy(*options.compiler, call)))
    return refusal;
  const std::uint64_t size = caller.size + callee.size;
  if (size > options.budget ||
      (options.growthLimit && size > caller.sizeBefore + *options.growthLimit)) {
    demand(false);
    return refuseByBudget(caller);
  }

  UseEvent event{UseEvent::Kind::inlined, call.caller, &target};
  copies.addUsage(op, event.usage.inner);
  if (!copies.splice(op, source, callee, dynamic, [&](Blocks blocks) { collect(blocks, exposed); }))
    return Refusal{Code::typeMismatch, target.op};
  note(std::move(event));
  demand(true);
  caller.size += sizeAdded(callee.size);
  demands[&caller].counted = false;
  return std::nullopt;
}

/// Tries on a copy the simplification that the next round would have started with.
void SccRun::markIterationLimit(const Function &function) {
  std::vector<Operation *> calls;
  collect(bodyOf(function), calls);
  if (!canSimplify(function) || llvm::all_of(calls, calleeNameOf))
    return;
  const mlir::OwningOpRef<Operation *> trial = compat::clone(function.op);
  function.op->getBlock()->push_back(*trial);
  if (setting.program.caches()
          .get<Simplifier>(DependsOn::owner())
          .run(*trial, options.defaultPipeline))
    return;
  trial.get()->walk([&](mlir::CallOpInterface op) {
    const Site *site = siteOf(result, op);
    if (calleeNameOf(op) && site != nullptr && site->call != nullptr &&
        site->call->refusal.code == Code::indirect)
      site->call->refusal = {Code::iterationLimit};
  });
}

/// Finds the calls that are left in a function, and the allocas that are now in a loop.
void SccRun::takeStock(const Function &function, llvm::DenseSet<const CallRecord *> &remaining) {
  Loops loops;
  function.op->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    // The sites are this run's own.
    auto *site = const_cast<Site *>(siteOf(result, op));
    if (site == nullptr)
      return;
    if (site->call != nullptr && llvm::isa<mlir::CallOpInterface>(op) &&
        remaining.insert(site->call).second && site->call->round == 0 &&
        site->call->refusal.code == Code::outsideCallable) {
      if (isGone(*site->call->caller))
        site->call->refusal = {Code::callerMoved};
      else if (result.trouble != nullptr)
        site->call->refusal =
            refuseByGraph(prepare(op, *site->call->caller)).value_or(Refusal{Code::indirect});
    }
    // Lifetime markers have the location of their alloca.
    if (!site->isAlloca || !isAlloca(op) || op->getBlock() == &bodyOf(function).front())
      return;
    Operation *loop = loops.around(op);
    if (loop == nullptr || std::exchange(site->inLoop, true) || site->via == nullptr)
      return;
    const Site *call = site->via;
    while (call->via != nullptr)
      call = call->via;
    const Site *loopSite = siteOf(result, loop);
    result.allocasInLoops.push_back(
        {call->written, site->written, loopSite != nullptr ? loopSite->written : nullptr});
  });
}

void SccRun::concludeUndecided() {
  // A call whose expansion does not end is itself undecided, and half of a tree tells nothing.
  for (const CallRecord &call : result.calls) {
    if (call.parent == nullptr || call.outcome() != Outcome::undecided)
      continue;
    CallRecord *root = call.parent;
    while (root->parent != nullptr)
      root = root->parent;
    root->round = 0;
    root->refusal = call.refusal;
    root->exposed.clear();
  }
  for (CallRecord &call : result.calls)
    if (call.outcome() == Outcome::kept && !call.refusal.isFinal())
      call.refusal = {.code = Code::undecided, .cause = result.trouble};
  for (Function &function : result.functions)
    function.size = std::min(hugeSize, function.size + demands[&function].unmet);
  for (const Function &function : result.functions)
    if (Reason *cause = demands[&function].overBudget)
      cause->message = describeGrowth(function, options);
}

void SccRun::finish() {
  llvm::DenseSet<const CallRecord *> remaining;
  for (Function &function : result.functions) {
    const Demand &demand = demands[&function];
    if (!demand.byCallee.empty())
      function.heaviest = llvm::max_element(demand.byCallee, llvm::less_second())->first;
    if (!demand.counted || !function.node->children.empty())
      copies.survey(function);
    if (function.node->parent == nullptr && !bodyOf(function).empty())
      takeStock(function, remaining);
  }
  for (CallRecord &call : result.calls)
    if (call.round == 0 && !remaining.contains(&call))
      call.refusal = {Code::simplified};
  if (result.trouble != nullptr)
    concludeUndecided();
}

} // namespace

void inlineGroup(const SccSetting &setting, Result &result) {
  SccRun run(setting, result);
  for (const callgraph::Component &component : setting.group.schedule)
    run.inlineComponent(component);
  run.finish();
}

void abandonGroup(const SccSetting &setting, Reason why, Result &result) {
  SccRun run(setting, result);
  run.giveUp(std::move(why));
  run.finish();
}

} // namespace irlens::passes::inlining
