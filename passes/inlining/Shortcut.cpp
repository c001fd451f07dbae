/// In a call tree of plain bodies that has no cycle, the first round inlines every legal call that
/// the budget has room for, and the second deletes just what comes after an inlined callee that
/// never returns. Bounds on sizes settle the budget, unless the tree is close to it.

#include "passes/inlining/Shortcut.h"

#include "passes/callgraph/Components.h"
#include "passes/inlining/CertainCalls.h"
#include "passes/inlining/Legality.h"
#include "passes/inlining/PlainBody.h"
#include "passes/inlining/Simplifier.h"

#include "llvm/Support/FormatVariadic.h"

namespace irlens::passes::inlining {
namespace {

using callgraph::Edge;
using mlir::Operation;
using Calls = llvm::ArrayRef<const Edge *>;

/// What holds of a callee together with all that is inlined into it. Kept with its node.
struct Tree {
  /// The callee is movable, and every legal call in it is sure to be inlined.
  bool isWhole = false;
  /// The callee is sure to return. For a whole tree, false means that it is sure not to.
  bool returns = false;
  /// A whole tree has no more ops than these after inlining.
  std::uint64_t constants = 0;
  std::uint64_t others = 0;
  /// For a whole tree, no less than what it counts towards a caller's `calleeBudget`.
  std::uint64_t cost = 0;
  /// Inlining the callee brings no fewer ops than this, unless its calls are undecided.
  std::uint64_t fewest = 0;
  /// Set if the callee is sure to pass the budget.
  std::optional<Reason> overBudget;
};

class Shortcut {
public:
  Shortcut(Program &program, std::uint32_t budget)
      : graph(callgraph::CallGraph::of(program)), legality(&program.context()), budget(budget),
        now(DependsOn::program(program, budget)) {}

  /// Plain, in no cycle, and not naming anything that has errors.
  bool isTame(Node &node) {
    return PlainBody::of(node) != nullptr && graph.component(node).size() == 1 &&
           llvm::none_of(graph.edges(node), std::mem_fn(&Edge::notParsed));
  }

  /// For a tame `caller`.
  std::optional<std::vector<CallRecord>> judge(Node &caller, llvm::ArrayRef<Operation *> calls,
                                               Estimates estimates) {
    const std::vector<const Edge *> legal = legalCalls(caller);
    learnCallees(legal);
    const auto sure = surelyInlined(caller, legal);
    const llvm::SmallDenseSet<const Edge *> inlined(sure.begin(), sure.end());
    const llvm::SmallDenseSet<Operation *> wanted(calls.begin(), calls.end());
    const bool isWhole = inlined.size() == legal.size();
    const Reach asWritten(*caller.body);
    const Reach afterInlining = reachAfter(caller, legal);

    std::vector<CallRecord> verdicts;
    for (const Edge &edge : graph.edges(caller)) {
      if (edge.kind != callgraph::EdgeKind::call || !wanted.contains(edge.site))
        continue;
      CallRecord call{edge.site, &caller, edge.name ? edge.name.getLeafReference().getValue() : "",
                      edge.target};
      const std::optional<Refusal> refusal = refuse(caller, edge);
      const Tree *callee = refusal ? nullptr : &treeOf(*edge.target);
      if (refusal && afterInlining.contains(*edge.site) && (isWhole || refusal->isFinal()))
        call.refusal = *refusal;
      else if (!asWritten.contains(*edge.site) || (refusal && isWhole))
        call.refusal = {Refusal::Code::simplified};
      else if (inlined.contains(&edge))
        call.round = 1;
      else if (callee != nullptr && callee->overBudget && estimates == Estimates::optional)
        call.refusal = {.code = Refusal::Code::undecided, .cause = &*callee->overBudget};
      else
        return std::nullopt;
      verdicts.push_back(std::move(call));
    }
    return verdicts;
  }

private:
  /// For a callee that `learnCallees` has been through.
  const Tree &treeOf(Node &node) const { return node.caches.get<Tree>(now); }

  Reach reachAfter(Node &caller, Calls inlined) const {
    std::vector<Operation *> deadEnds;
    for (const Edge *call : inlined)
      if (!treeOf(*call->target).returns)
        deadEnds.push_back(call->site);
    return Reach(*caller.body, deadEnds);
  }

  std::optional<Refusal> refuse(Node &caller, const Edge &call) {
    std::optional<Refusal> refusal = refuseByForm(call.site, call.target);
    if (!refusal)
      refusal = refuseByRecursion(graph, caller, *call.target);
    return refusal ? refusal : legality.ofCall(call.site, call.target->op);
  }

  /// In the inliner's order, which is last block first.
  std::vector<const Edge *> legalCalls(Node &caller) {
    std::vector<const Edge *> calls;
    for (llvm::ArrayRef<Edge> rest = graph.edges(caller); !rest.empty();) {
      std::size_t count = 1;
      while (count < rest.size() &&
             rest.drop_back(count).back().site->getBlock() == rest.back().site->getBlock())
        ++count;
      for (const Edge &edge : rest.take_back(count))
        if (edge.ordersVisits() && !refuse(caller, edge))
          calls.push_back(&edge);
      rest = rest.drop_back(count);
    }
    return calls;
  }

  /// The `legal` calls for which the budget is sure to have room.
  std::vector<const Edge *> surelyInlined(Node &caller, Calls legal) const {
    const PlainBody &plain = *PlainBody::of(caller);
    std::uint64_t size = plain.constants + plain.others;
    std::uint64_t room = Options{.budget = budget}.calleeBudget();
    std::vector<const Edge *> inlined;
    for (const Edge *call : legal) {
      const Tree &callee = treeOf(*call->target);
      if (callee.overBudget)
        continue;
      if (!callee.isWhole || size + callee.constants + callee.others > budget || callee.cost > room)
        break;
      room -= callee.cost;
      size += sizeAdded(callee.constants + callee.others);
      inlined.push_back(call);
    }
    return inlined;
  }

  /// Works out the trees of the callees, from the bottom up.
  void learnCallees(Calls calls) {
    const auto targetsOf = [&](Calls edges) {
      std::vector<Node *> targets;
      for (const Edge *edge : edges)
        if (!edge->target->caches.find<Tree>(now))
          targets.push_back(edge->target);
      return targets;
    };
    llvm::DenseMap<Node *, std::vector<const Edge *>> legal;
    const auto calleesOf = [&](Node &node) {
      return isTame(node) ? targetsOf(legal[&node] = legalCalls(node)) : std::vector<Node *>();
    };
    for (const auto &alone : callgraph::findComponents<Node>(targetsOf(calls), calleesOf)) {
      Node &node = *alone.front();
      node.caches.set(now, legal.contains(&node) ? sumUp(node, legal[&node]) : Tree());
    }
  }

  Tree sumUp(Node &node, Calls legal) const {
    PlainBody &plain = *PlainBody::of(node);
    const PlainBody::AsCallee &own = plain.asCallee();
    const Reach reach = reachAfter(node, legal);
    Tree tree{.isWhole = own.isMovable && surelyInlined(node, legal).size() == legal.size(),
              .returns = reach.containsReturn(),
              .constants = plain.constants,
              .others = plain.others,
              .cost = plain.constants + plain.others + 1};
    llvm::SmallPtrSet<Node *, 8> seen;
    for (const Edge *call : tree.isWhole ? legal : Calls()) {
      const Tree &callee = treeOf(*call->target);
      tree.others += callee.others + PlainBody::of(*call->target)->asCallee().overhead - 1;
      tree.constants += seen.insert(call->target).second ? callee.constants : 0;
      tree.cost += callee.cost + callee.constants + callee.others;
    }
    if (passesBudget(node, legal)) {
      tree.overBudget = {NoAnswer::overBudget,
                         llvm::formatv("Inlining would grow {0} past the budget of {1} ops. Hover "
                                       "over the call to see by how much, and through which "
                                       "callees.",
                                       mention(node.name), budget),
                         node.op};
    } else if (own.isMovable) {
      tree.fewest = reach.containsAll() ? own.lasting : 0;
      for (const Edge *call : legal)
        tree.fewest += reach.contains(*call->site) ? treeOf(*call->target).fewest : 0;
    }
    return tree;
  }

  /// The first round takes in the calls that the second will find unreachable, too.
  bool passesBudget(Node &node, Calls legal) const {
    const Reach reach(*node.body);
    std::uint64_t size = reach.containsAll() ? PlainBody::of(node)->asCallee().lasting : 0;
    return llvm::any_of(legal, [&](const Edge *call) {
      const Tree &callee = treeOf(*call->target);
      if (!reach.contains(*call->site))
        return false;
      const bool passes = callee.fewest > 0 && size + callee.fewest > budget;
      size += sizeAdded(callee.fewest);
      return passes || callee.overBudget.has_value();
    });
  }

  callgraph::CallGraph &graph;
  Legality legality;
  std::uint32_t budget;
  DependsOn now;
};

} // namespace

std::optional<std::vector<CallRecord>> evidentVerdicts(Program &program, const Options &options,
                                                       Node &caller,
                                                       llvm::ArrayRef<Operation *> calls,
                                                       Estimates estimates) {
  if (options != Options{.budget = options.budget} || caller.body == nullptr ||
      caller.parent != nullptr)
    return std::nullopt;
  Inliner inliner(program, options);
  if (PlainBody::of(caller) == nullptr)
    return estimates == Estimates::optional ? inlineCertainCalls(program, inliner, caller, calls)
                                            : std::nullopt;
  // Another version of MLIR, or a project's own dialect, may bring patterns that `PlainBody` cannot
  // foresee.
  if (program.caches().get<Simplifier>(DependsOn::owner()).hasPatternsFor(*caller.op->getDialect()))
    return std::nullopt;
  Shortcut shortcut(program, options.budget);
  if (!shortcut.isTame(caller) || inliner.isDead(caller))
    return std::nullopt;
  return shortcut.judge(caller, calls, estimates);
}

} // namespace irlens::passes::inlining
