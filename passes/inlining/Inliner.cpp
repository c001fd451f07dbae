#include "passes/inlining/Inliner.h"

#include "passes/callgraph/Components.h"
#include "passes/common/UnitReport.h"
#include "passes/compat/Support.h"
#include "passes/inlining/Deference.h"
#include "passes/inlining/Legality.h"
#include "passes/inlining/Retention.h"
#include "passes/inlining/WorkingCopies.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace irlens::passes::inlining {
namespace {

using callgraph::Edge;
using callgraph::EdgeKind;

constexpr std::size_t maxOptionSets = 4;
/// About 300 MB.
constexpr std::uint64_t maxRetainedOps = 1'000'000;

/// Kept with an outermost callable.
struct Memo {
  /// One for each set of options.
  std::vector<std::shared_ptr<Result>> results;
  std::shared_ptr<Result> asWritten;
};

std::vector<Node *> callablesOf(const Group &group) {
  std::vector<Node *> all;
  for (const callgraph::Component &component : group.schedule)
    llvm::append_range(all, component);
  return all;
}

/// Kept with a node.
struct Ancestry {
  /// The node's ancestors reach it through direct calls alone, and MLIR therefore visits them
  /// later.
  bool isPlain = false;
};

bool hasPlainAncestry(Program &program, Node &start) {
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  const DependsOn now = DependsOn::program(program);
  const auto isKnown = [&](Node &node) { return node.caches.find<Ancestry>(now) != nullptr; };
  const auto unknownUsers = [&](Node &node) {
    std::vector<Node *> found;
    for (const callgraph::Use &use : graph.users(node).uses)
      if (use.user->body != nullptr && !isKnown(*use.user))
        found.push_back(use.user);
    return found;
  };
  // A user that is not known yet is in the same SCC, and is judged as a member.
  const auto isPlainUse = [&](const callgraph::Use &use) {
    return use.user->body == nullptr ||
           (use.edge->kind == EdgeKind::call &&
            (!isKnown(*use.user) || use.user->caches.get<Ancestry>(now).isPlain));
  };
  if (!isKnown(start)) {
    for (const auto &members : callgraph::findComponents<Node>({&start}, unknownUsers)) {
      const bool isPlain = llvm::all_of(members, [&](Node *member) {
        const callgraph::Users &users = graph.users(*member);
        return member->parent == nullptr && member->children.empty() && !users.someNotParsed &&
               llvm::all_of(users.uses, isPlainUse);
      });
      for (Node *member : members)
        member->caches.set(now, Ancestry{isPlain});
    }
  }
  return start.caches.get<Ancestry>(now).isPlain;
}

/// The callables that bear on the counts of uses in the SCC of `node`, up to the end of its visit.
/// Taking all ancestors each time would be quadratic in a program of many SCCs.
std::vector<Node *> bearingOnVisit(Program &program, Node &node) {
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  if (!hasPlainAncestry(program, node))
    return graph.withAncestors(&node);
  llvm::SetVector<Node *> found;
  for (Node *member : graph.component(node)) {
    found.insert(member);
    for (const callgraph::Use &use : graph.users(*member).uses)
      if (use.user->body != nullptr)
        found.insert(use.user);
  }
  return {found.begin(), found.end()};
}

} // namespace

Inliner::Inliner(Program &program, Options options)
    : program(program), graph(callgraph::CallGraph::of(program)), options(std::move(options)) {
  program.caches().get<Retention>(DependsOn::owner()).enter(program);
}

Result *Inliner::stored(Node &outermost) const {
  for (const std::shared_ptr<Result> &result :
       outermost.caches.get<Memo>(DependsOn::owner()).results)
    if (result->options == options)
      return result.get();
  return nullptr;
}

Result *Inliner::current(Node &outermost) const {
  Result *result = stored(outermost);
  return result != nullptr && result->checked.areCurrent(program) ? result : nullptr;
}

Group Inliner::groupOf(Node &outermost) {
  Group group{graph.component(outermost)};
  std::erase_if(group.members, [](Node *node) { return node->parent != nullptr; });
  graph.sortByVisit(group.members);
  const llvm::SmallDenseSet<Node *> members(group.members.begin(), group.members.end());
  group.schedule = callgraph::findComponents(graph, group.members.back(), [&](Node *node) {
    return members.contains(&node->outermost());
  });
  return group;
}

/// The callees whose bodies the group is likely to need. Any other is fetched on demand.
std::vector<Node *> Inliner::calleesOf(const Group &group) {
  if (options.threshold == 0U)
    return {};
  llvm::SetVector<Node *> callees;
  const Legality legality(&program.context());
  for (Node *node : callablesOf(group))
    for (const Edge &edge : graph.edges(*node))
      if (edge.ordersVisits() && !open.contains(&edge.target->outermost()) &&
          !callees.contains(&edge.target->outermost()) &&
          !legality.ofCall(edge.site, edge.target->op))
        callees.insert(&edge.target->outermost());
  return {callees.begin(), callees.end()};
}

Result &Inliner::settled(Node &node) {
  // Chains of calls can be far deeper than the stack.
  struct Frame {
    Node *node = nullptr;
    std::optional<Group> group;
    std::vector<Node *> callees;
  };
  std::deque<Frame> frames;
  if (current(node.outermost()) == nullptr)
    frames.push_back({&node.outermost()});
  while (!frames.empty()) {
    Frame &frame = frames.back();
    if (frame.group) {
      withSetting(*frame.group, [&](const SccSetting &setting) { settle(setting, frame.callees); });
      for (Node *member : frame.group->members)
        open.erase(member);
      frames.pop_back();
    } else if (current(*frame.node) != nullptr) {
      frames.pop_back();
    } else {
      frame.group = groupOf(*frame.node);
      compat::insertAll(open, frame.group->members);
      frame.callees = calleesOf(*frame.group);
      for (Node *callee : frame.callees)
        frames.push_back({callee});
    }
  }
  return *current(node.outermost());
}

void Inliner::withSetting(const Group &group, llvm::function_ref<void(const SccSetting &)> work) {
  std::optional<UseLedger> ledger;
  if (group.members.size() > 1 && llvm::any_of(group.members, std::mem_fn(&Node::discardable)))
    ledger =
        replay(bearingOnVisit(program, *group.members.front()), [&](const UseLedger &, Node &next) {
          return graph.shareComponent(*group.members.front(), next);
        });
  const auto ask = [&](SccInput::Kind kind, Node &node) { return answer(group, kind, node); };
  work({program, group, ledger ? &*ledger : nullptr, ask, [&](Result &source) { load(source); }});
}

void Inliner::settle(const SccSetting &setting, llvm::ArrayRef<Node *> callees) {
  const Group &group = setting.group;
  std::uint64_t key = 0;
  for (Node *node : callablesOf(group))
    key = llvm::hash_combine(key, graph.signature(*node));
  const DependsOn ownUnits = DependsOn::inputs(key);
  Result *earlier = stored(*group.members.front());
  if (earlier != nullptr &&
      llvm::all_of(group.members, [&](Node *member) { return stored(*member) == earlier; }) &&
      earlier->checked.recheck(program, ownUnits, [&] { return stillHolds(*earlier, setting); }))
    return;

  makeRoom();
  const std::shared_ptr<Result> result = compute(setting, fingerprintOf(group, callees));
  program.caches().get<Retention>(DependsOn::owner()).add(result);
  result->checked.record(program, ownUnits);
  for (Node *member : group.members) {
    auto &results = member->caches.get<Memo>(DependsOn::owner()).results;
    const bool isCrowded = results.size() >= maxOptionSets;
    std::erase_if(results, [&](const std::shared_ptr<Result> &other) {
      return other->options == options || (isCrowded && !other->checked.areCurrent(program));
    });
    results.push_back(result);
  }
}

bool Inliner::stillHolds(const Result &result, const SccSetting &setting) {
  for (const SccInput &input : result.inputs)
    if (setting.ask(input.kind, *input.node).value != input.answer)
      return false;
  if (setting.ledger == nullptr)
    return true;
  UseLedger ledger = *setting.ledger;
  return llvm::all_of(result.events,
                      [&](const UseEvent &event) { return ledger.apply(event) == event.dropped; });
}

std::uint64_t Inliner::fingerprintOf(const Group &group, llvm::ArrayRef<Node *> callees) {
  llvm::hash_code fingerprint =
      llvm::hash_combine(options.threshold, options.maxIterations, options.defaultPipeline,
                         options.budget, options.growthLimit, options.showsLocations);
  for (Node *member : group.members) {
    fingerprint = llvm::hash_combine(fingerprint, member->unit->fingerprint, member->index);
    for (const Edge &edge : graph.edges(*member))
      if (edge.target != nullptr)
        fingerprint = llvm::hash_combine(fingerprint, edge.target->unit->fingerprint);
  }
  for (Node *callee : callees)
    fingerprint = llvm::hash_combine(fingerprint, current(*callee)->fingerprint);
  return fingerprint;
}

std::shared_ptr<Result> Inliner::compute(const SccSetting &setting, std::uint64_t fingerprint) {
  std::size_t bytes = 0;
  std::uint64_t copiedOps = 0;
  for (Node *member : setting.group.members) {
    bytes += member->unit->textBytes;
    copiedOps += member->calls.empty() ? 0 : options.budget;
  }
  bytes += std::min(copiedOps, options.sccBudget()) * bytesPerOp;

  auto result = std::make_shared<Result>();
  result->options = options;
  result->fingerprint = fingerprint;
  const std::optional<StepFailure> stepFailure =
      program.guard({"inlining", fingerprint, bytes}, [&] { inlineGroup(setting, *result); });
  if (stepFailure) {
    const Node &entry = *setting.group.members.back();
    abandonGroup(setting,
                 {codeOf(*stepFailure), stepFailure->message + ", in " + mention(entry.name) + ".",
                  entry.op},
                 *result);
  }
  return result;
}

void Inliner::makeRoom() {
  const auto hasCallerToCome = [&](const Function &function) {
    return llvm::any_of(graph.users(*function.node).uses, [&](const callgraph::Use &use) {
      return use.edge->kind == EdgeKind::call && use.user->body != nullptr &&
             current(use.user->outermost()) == nullptr;
    });
  };
  Retained::makeRoom(std::min(options.calleeBudget(), maxRetainedOps), [&](const Result &result) {
    return result.checked.areCurrent(program) && result.options == options && result.hasBodies() &&
           llvm::any_of(result.functions, hasCallerToCome);
  });
}

void Inliner::load(Result &result) {
  if (result.hasBodies())
    Retained::renew(result);
  else
    restore(result);
}

/// Nothing is dropped on the way, which the budget for callees makes safe.
void Inliner::restore(Result &result) {
  makeRoom();
  const auto droppedSources = [](Result &user) {
    std::vector<Result *> dropped = user.sources;
    std::erase_if(dropped, std::mem_fn(&Result::hasBodies));
    return dropped;
  };
  for (const auto &alone : callgraph::findComponents<Result>({&result}, droppedSources))
    redo(*alone.front());
}

/// Inlines again, and moves the new bodies and calls into `result`, which other results point to.
void Inliner::redo(Result &result) {
  const Group group = groupOf(*result.functions.front().node);
  std::shared_ptr<Result> again;
  compat::insertAll(open, group.members);
  withSetting(group,
              [&](const SccSetting &setting) { again = compute(setting, result.fingerprint); });
  for (Node *member : group.members)
    open.erase(member);
  for (Function &function : result.functions)
    function.op = again->functionOf.lookup(function.node)->op;
  result.shells = std::move(again->shells);
  result.sites = std::move(again->sites);
  result.calls = std::move(again->calls);
  result.writtenCalls = std::move(again->writtenCalls);
  result.hasCalls = true;
  result.causes.splice(result.causes.end(), again->causes);
  Retained::renew(result);
}

const Result &Inliner::withBodies(Node &node) {
  Result &result = settled(node);
  if (result.trouble == nullptr)
    load(result);
  return result;
}

SccAnswer Inliner::answer(const Group &group, SccInput::Kind kind, Node &node) {
  if (kind == SccInput::Kind::soleUse)
    return {graph.users(node).uses.size() == 1 ? 1U : 0U};
  Node &outermost = node.outermost();
  bool isInlined = !open.contains(&outermost);
  if (isInlined && kind == SccInput::Kind::bodySoFar) {
    std::array<Node *, 2> order{&outermost, group.members.front()};
    graph.sortByVisit(order);
    isInlined = order.front() == &outermost;
  }
  Result &body = isInlined ? settled(outermost) : asWritten(outermost);
  return {body.serial, &body};
}

Result &Inliner::asWritten(Node &outermost) {
  std::uint64_t key = 0;
  for (Node &node : graph.nodesOf(*outermost.unit))
    if (&node.outermost() == &outermost)
      key = llvm::hash_combine(key, graph.signature(node));
  std::shared_ptr<Result> &copy = outermost.caches.get<Memo>(DependsOn::owner()).asWritten;
  const DependsOn ownUnit = DependsOn::inputs(key);
  if (!copy || !copy->checked.recheck(program, ownUnit, [] { return true; })) {
    copy = std::make_shared<Result>();
    copy->checked.record(program, ownUnit);
    const WorkingCopies copies(program, &outermost, *copy);
    program.caches().get<Retention>(DependsOn::owner()).add(copy);
  }
  return *copy;
}

/// Goes through `nodes` in MLIR's order, until `isDone` before one of them.
UseLedger Inliner::replay(llvm::ArrayRef<Node *> nodes,
                          llvm::function_ref<bool(const UseLedger &, Node &next)> isDone) {
  std::vector<Node *> ordered = nodes.vec();
  graph.sortByVisit(ordered);
  UseLedger ledger(program, ordered);
  const Result *last = nullptr;
  for (Node *node : ordered) {
    if (node->parent != nullptr)
      continue;
    if (isDone(ledger, *node))
      break;
    const Result &result = resultOf(*node);
    if (std::exchange(last, &result) == &result)
      continue;
    for (const UseEvent &event : result.events)
      ledger.apply(event);
    if (result.trouble != nullptr)
      for (const Function &function : result.functions)
        if (!ledger.isGone(*function.node))
          ledger.giveUp(*function.node, result.trouble);
  }
  return ledger;
}

bool Inliner::isDead(Node &node) {
  if (node.parent != nullptr && isDead(*node.parent))
    return true;
  if (!node.discardable)
    return false;
  // A caller in another SCC has its turn later, and so still holds its call.
  if (llvm::any_of(graph.users(node).uses, [&](const callgraph::Use &use) {
        return use.edge->kind == EdgeKind::call && !graph.shareComponent(node, *use.user);
      }))
    return false;
  auto &dead = settled(node).dead.get(DependsOn::program(program));
  if (const auto known = dead.find(&node); known != dead.end())
    return known->second;
  bool passed = false;
  const UseLedger ledger =
      replay(bearingOnVisit(program, node), [&](const UseLedger &, Node &next) {
        return std::exchange(passed, &next == &node.outermost());
      });
  // The members of an SCC have the same ancestors, so one replay tells of them all.
  for (Node *member : graph.component(node))
    dead[member] = ledger.fate(*member).kind == CallableFate::Kind::erased;
  return dead.lookup(&node);
}

CallRecord Inliner::verdictOn(Node &caller, mlir::Operation *call) {
  const CallRecord ours = ownVerdictOn(caller, call);
  return options.compiler && caller.body != nullptr ? deferTo(*options.compiler, ours) : ours;
}

CallRecord Inliner::ownVerdictOn(Node &caller, mlir::Operation *call) {
  if (caller.body == nullptr) {
    const mlir::SymbolRefAttr name = calleeNameOf(call);
    return {call, &caller, name ? name.getLeafReference().getValue() : ""};
  }
  // `isDead` comes first, since it may drop the caller's calls.
  const bool isErased = isDead(caller);
  Result &result = settled(caller);
  if (!result.hasCalls)
    restore(result);
  const CallRecord &verdict = *result.writtenCalls.lookup(call);
  if (!isErased)
    return verdict;
  return {.written = call,
          .caller = &caller,
          .callee = verdict.callee,
          .target = verdict.target,
          .refusal = {Refusal::Code::callerDead, caller.op}};
}

std::vector<CallableFate> Inliner::fates(llvm::ArrayRef<Node *> nodes) {
  const auto discardable =
      llvm::filter_to_vector(nodes, [](const Node *node) { return node->discardable; });
  llvm::ArrayRef<Node *> undecided = discardable;
  const UseLedger ledger =
      replay(graph.withAncestors(discardable), [&](const UseLedger &soFar, Node &) {
        undecided = undecided.drop_while([&](Node *node) { return soFar.isGone(*node); });
        return undecided.empty();
      });
  std::vector<CallableFate> fates;
  for (Node *node : nodes)
    fates.push_back(options.compiler ? deferTo(*options.compiler, *node, ledger.fate(*node))
                                     : ledger.fate(*node));
  return fates;
}

enum class FateCode : std::uint8_t { visible, pinned, stillUsed, leftOver, moved, dead };
BOOST_DESCRIBE_ENUM(FateCode, visible, pinned, stillUsed, leftOver, moved, dead)

Reason explain(const CallableFate &fate, const Node &node) {
  const std::string name = mention(node.name);
  switch (fate.kind) {
  case CallableFate::Kind::visible:
    return {FateCode::visible, name + " stays, since it is not a private symbol."};
  case CallableFate::Kind::pinned:
    return {FateCode::pinned, name + " stays, since an op outside any function names it.",
            fate.blamed};
  case CallableFate::Kind::stillUsed:
    return {FateCode::stillUsed, name + " stays, since the inliner still counts a use of it."};
  case CallableFate::Kind::leftOver:
    return {FateCode::leftOver, name +
                                    " stays with no uses: the last one goes after the inliner has "
                                    "looked at it. Run symbol-dce to erase it."};
  case CallableFate::Kind::moved:
    return {FateCode::moved,
            name + " is moved into its last caller, " + mention(fate.other->name) + ".",
            fate.other->op};
  case CallableFate::Kind::erased:
    return {FateCode::dead, name + " is erased, since nothing uses it."};
  case CallableFate::Kind::undecided:
    break;
  }
  if (fate.cause == nullptr)
    return {NoAnswer::notParsed,
            "Text that could not be read, or that a dump leaves out, may name " +
                mention(fate.other->name) + ", so whether " + name + " stays is not known."};
  return {fate.cause->code, "Whether " + name + " stays is not known. " + fate.cause->message,
          fate.cause->blamed};
}

} // namespace irlens::passes::inlining
