/// The LLVM dialect's rules for inlining do not depend on where an op goes. It has no
/// canonicalization patterns, and none of its folds touches a call or a branch, so simplification
/// deletes a call only with a block that cannot be reached. So in a call tree that is all LLVM and
/// has no cycle, the first round inlines every legal call that the budget has room for, and the
/// second deletes just what comes after an inlined callee that never returns.

#include "passes/inlining/Shortcut.h"

#include "passes/alloca/Sizes.h"
#include "passes/callgraph/Components.h"
#include "passes/inlining/Inliner.h"
#include "passes/inlining/Legality.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "llvm/ADT/DepthFirstIterator.h"

namespace irlens::passes::inlining {
namespace {

using callgraph::Edge;
using mlir::Block;
using mlir::Operation;

/// The ops of a function. Simplification keeps one of each constant, so those add up differently.
struct Size {
  std::uint64_t constants = 0;
  std::uint64_t others = 0;

  std::uint64_t total() const { return constants + others; }
};

/// What holds of a function together with the callees that are inlined into it.
struct Tree {
  /// Every legal call in it is sure to be inlined.
  bool isWhole = false;
  /// It is sure to return. If it is whole, it is otherwise sure not to.
  bool returns = false;
  /// If it is whole, no less than its size after inlining.
  Size size;
};

/// Kept with a node.
struct Summary {
  /// As it is written. Nothing unless it is plain.
  std::optional<std::optional<Size>> size;
  /// Nothing unless it is movable.
  std::optional<std::optional<std::uint64_t>> overhead;
  Tree tree;
  /// `tree` is for this revision and budget.
  std::optional<std::pair<std::uint64_t, std::uint32_t>> treeKey;
};

bool isReturn(Operation &op) { return op.hasTrait<mlir::OpTrait::ReturnLike>(); }

std::optional<Size> measure(const Node &node) {
  mlir::Dialect *dialect = node.op->getDialect();
  if (dialect->getNamespace() != "llvm")
    return std::nullopt;
  Size size;
  for (Operation &op : node.body->getOps()) {
    if (op.getDialect() != dialect || op.getNumRegions() != 0)
      return std::nullopt;
    ++(op.getNumOperands() == 0 && op.hasTrait<mlir::OpTrait::ConstantLike>() ? size.constants
                                                                              : size.others);
  }
  return size;
}

/// The ops that inlining a plain function adds to its own. Nothing if one of those may not be
/// inlined, or is an alloca that would not go to the caller's entry block.
std::optional<std::uint64_t> measureOverhead(const Node &node) {
  if (Legality(node.op->getContext()).holdsIllegalOp(*node.body))
    return std::nullopt;
  const auto isMarker = [](Operation *op) {
    return op->getName().getStringRef().starts_with("llvm.intr.lifetime.");
  };
  const std::uint64_t markers =
      1 + llvm::count_if(*node.body, [](Block &block) { return isReturn(block.back()); });
  std::uint64_t added = 0;
  for (Operation &op :
       llvm::make_filter_range(node.body->getOps(), [](Operation &op) { return isAlloca(&op); })) {
    mlir::IntegerAttr count;
    if (!op.getBlock()->isEntryBlock() ||
        !mlir::matchPattern(op.getOperand(0), mlir::m_Constant(&count)))
      return std::nullopt;
    added += llvm::any_of(op.getUsers(), isMarker) ? 0 : markers;
  }
  // An alloca, a `memcpy`, their two sizes, and the alloca's markers one level up.
  constexpr std::uint64_t opsPerCopy = 8;
  auto function = llvm::cast<mlir::FunctionOpInterface>(node.op);
  for (unsigned argument = 0; argument < function.getNumArguments(); ++argument)
    added += (function.getArgAttr(argument, "llvm.byval") ? opsPerCopy : 0) +
             (function.getArgAttr(argument, "llvm.noalias") ? 1 : 0);
  return added;
}

Summary &summaryOf(Node &node) { return node.caches.get<Summary>(); }

std::optional<Size> sizeOf(Node &node) {
  auto &size = summaryOf(node).size;
  return size ? *size : size.emplace(measure(node));
}

std::optional<std::uint64_t> overheadOf(Node &node) {
  auto &overhead = summaryOf(node).overhead;
  return overhead ? *overhead : overhead.emplace(measureOverhead(node));
}

/// The ops of a plain function that can run.
class Reach {
public:
  /// Nothing comes back from the `deadEnds`, which are in text order within each block.
  explicit Reach(mlir::Region &body, llvm::ArrayRef<Operation *> deadEnds = {}) {
    for (Operation *op : deadEnds)
      ends.try_emplace(op->getBlock(), op);
    for (auto block = llvm::df_ext_begin(&body.front(), blocks);
         block != llvm::df_ext_end(&body.front(), blocks);) {
      if (ends.contains(*block))
        block.skipChildren();
      else
        ++block;
    }
  }

  bool contains(Operation &op) const {
    Operation *end = ends.lookup(op.getBlock());
    return blocks.contains(op.getBlock()) && (end == nullptr || !end->isBeforeInBlock(&op));
  }

private:
  llvm::df_iterator_default_set<Block *> blocks;
  llvm::SmallDenseMap<Block *, Operation *> ends;
};

/// The trees of the callees must be known.
Reach reachAfter(Node &caller, llvm::ArrayRef<const Edge *> inlined) {
  std::vector<Operation *> deadEnds;
  for (const Edge *call : inlined)
    if (!summaryOf(*call->target).tree.returns)
      deadEnds.push_back(call->site);
  return Reach(*caller.body, deadEnds);
}

class Shortcut {
public:
  Shortcut(Program &program, std::uint32_t budget)
      : graph(callgraph::CallGraph::of(program)), legality(&program.context()), budget(budget),
        key(program.revision(), budget) {}

  /// Plain, in no cycle, and not naming anything that has errors.
  bool isTame(Node &node) {
    return sizeOf(node) && graph.component(node).size() == 1 &&
           llvm::none_of(graph.edges(node), std::mem_fn(&Edge::notParsed));
  }

  /// For a tame `caller`.
  std::optional<std::vector<Call>> judge(Node &caller, llvm::ArrayRef<Operation *> calls) {
    const std::vector<const Edge *> legal = legalCalls(caller);
    learnCallees(legal);
    const llvm::ArrayRef<const Edge *> sure = surelyInlined(caller, legal);
    const llvm::SmallDenseSet<const Edge *> inlined(llvm::from_range, sure);
    const llvm::SmallDenseSet<Operation *> wanted(llvm::from_range, calls);
    const bool isWhole = sure.size() == legal.size();
    const Reach asWritten(*caller.body);
    const Reach afterInlining = reachAfter(caller, legal);

    std::vector<Call> verdicts;
    for (const Edge &edge : graph.edges(caller)) {
      if (edge.kind != callgraph::EdgeKind::call || !wanted.contains(edge.site))
        continue;
      Call call{edge.site, &caller, edge.name ? edge.name.getLeafReference().getValue() : "",
                edge.target};
      const std::optional<Refusal> refusal = refuse(caller, edge);
      if (refusal && afterInlining.contains(*edge.site) && (isWhole || refusal->isFinal()))
        call.refusal = *refusal;
      else if (!asWritten.contains(*edge.site) || (refusal && isWhole))
        call.refusal = {Refusal::Code::simplified};
      else if (inlined.contains(&edge))
        call.round = 1;
      else
        return std::nullopt;
      verdicts.push_back(std::move(call));
    }
    return verdicts;
  }

private:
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

  /// The first of the `legal` calls, up to one for which the budget may have no room.
  llvm::ArrayRef<const Edge *> surelyInlined(Node &caller,
                                             llvm::ArrayRef<const Edge *> legal) const {
    std::uint64_t size = sizeOf(caller).value_or(Size()).total();
    return legal.take_while([&](const Edge *call) {
      const Tree &callee = summaryOf(*call->target).tree;
      if (!callee.isWhole || !overheadOf(*call->target) || size + callee.size.total() > budget)
        return false;
      size += sizeAdded(callee.size.total());
      return true;
    });
  }

  /// Works out the trees of the callees, from the bottom up.
  void learnCallees(llvm::ArrayRef<const Edge *> calls) {
    const auto targetsOf = [&](llvm::ArrayRef<const Edge *> edges) {
      std::vector<Node *> targets;
      for (const Edge *edge : edges)
        if (summaryOf(*edge->target).treeKey != key)
          targets.push_back(edge->target);
      return targets;
    };
    llvm::DenseMap<Node *, std::vector<const Edge *>> legal;
    const auto calleesOf = [&](Node &node) {
      return isTame(node) ? targetsOf(legal[&node] = legalCalls(node)) : std::vector<Node *>();
    };
    for (const auto &alone : callgraph::findComponents<Node>(targetsOf(calls), calleesOf)) {
      Node &node = *alone.front();
      summaryOf(node).tree = legal.contains(&node) ? sumUp(node, legal[&node]) : Tree();
      summaryOf(node).treeKey = key;
    }
  }

  Tree sumUp(Node &node, llvm::ArrayRef<const Edge *> legal) const {
    const Reach reach = reachAfter(node, legal);
    const auto isExit = [&](Block &block) {
      return isReturn(block.back()) && reach.contains(block.back());
    };
    Tree tree{surelyInlined(node, legal).size() == legal.size(), llvm::any_of(*node.body, isExit),
              sizeOf(node).value_or(Size())};
    if (!tree.isWhole)
      return tree;
    llvm::SmallPtrSet<Node *, 8> seen;
    for (const Edge *call : legal) {
      Node &callee = *call->target;
      const Size &size = summaryOf(callee).tree.size;
      tree.size.others += size.others + overheadOf(callee).value_or(0) - 1;
      tree.size.constants += seen.insert(&callee).second ? size.constants : 0;
    }
    return tree;
  }

  callgraph::CallGraph &graph;
  Legality legality;
  std::uint32_t budget;
  std::pair<std::uint64_t, std::uint32_t> key;
};

} // namespace

bool isPlainLlvm(Node &function) { return sizeOf(function).has_value(); }

std::optional<std::vector<Call>> evidentVerdicts(Program &program, const Options &options,
                                                 Node &caller, llvm::ArrayRef<Operation *> calls) {
  if (options != Options{.budget = options.budget} || caller.body == nullptr ||
      caller.parent != nullptr || !isPlainLlvm(caller))
    return std::nullopt;
  Shortcut shortcut(program, options.budget);
  if (!shortcut.isTame(caller) || Inliner(program, options).isDead(caller))
    return std::nullopt;
  return shortcut.judge(caller, calls);
}

} // namespace irlens::passes::inlining
