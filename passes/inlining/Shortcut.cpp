/// The LLVM dialect's rules do not depend on where an op goes, and its simplifications neither add
/// ops nor leave the dialect. So a call tree that is all LLVM, has no cycle and is well within the
/// budget as it is written is inlined whole in the first round.

#include "passes/inlining/Shortcut.h"

#include "passes/alloca/Sizes.h"
#include "passes/callgraph/Components.h"
#include "passes/inlining/Inliner.h"
#include "passes/inlining/Legality.h"

namespace irlens::passes::inlining {
namespace {

using callgraph::Edge;

/// What a function's own text allows. Kept with its node.
struct Tameness {
  bool known = false;
  /// At least its ops, and those that inlining it adds. Nothing if it is not tame.
  std::optional<std::uint64_t> weight;
};

std::optional<std::uint64_t> weigh(Node &node, const Legality &legality) {
  mlir::Dialect *dialect = node.op->getDialect();
  if (dialect->getNamespace() != "llvm" || legality.holdsIllegalOp(*node.body))
    return std::nullopt;
  std::uint64_t ops = 0;
  std::uint64_t allocas = 0;
  std::uint64_t returns = 0;
  for (mlir::Operation &op : node.body->getOps()) {
    if (op.getDialect() != dialect || op.getNumRegions() != 0)
      return std::nullopt;
    ++ops;
    returns += op.hasTrait<mlir::OpTrait::IsTerminator>() && op.getNumSuccessors() == 0 ? 1 : 0;
    if (!isAlloca(&op))
      continue;
    // Any other is not moved to the caller's entry block.
    if (!op.getBlock()->isEntryBlock() || dynamicSize(&op))
      return std::nullopt;
    ++allocas;
  }
  // An alloca gets a size and lifetime markers, and an argument may get a copy.
  constexpr std::uint64_t opsPerArgument = 4;
  return ops + (allocas * (returns + 2)) + (opsPerArgument * node.body->getNumArguments());
}

bool isTameTree(Program &program, Node &root, std::uint64_t maxWeight) {
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  const Legality legality(&program.context());
  llvm::DenseMap<Node *, std::vector<Node *>> callees;
  bool isTame = true;
  const auto calleesOf = [&](Node &node) {
    Tameness &tameness = node.caches.get<Tameness>();
    if (!std::exchange(tameness.known, true))
      tameness.weight = weigh(node, Legality(&program.context()));
    std::vector<Node *> found;
    isTame = isTame && tameness.weight && graph.component(node).size() == 1;
    for (const Edge &edge : isTame ? graph.edges(node) : llvm::ArrayRef<Edge>()) {
      if (edge.notParsed || (edge.target != nullptr && edge.target->body != nullptr &&
                             edge.kind != callgraph::EdgeKind::call && edge.site != node.op))
        isTame = false;
      else if (edge.ordersVisits() && edge.target != &node &&
               !legality.ofCall(edge.site, edge.target->op))
        found.push_back(edge.target);
    }
    return callees[&node] = found;
  };
  const auto order = callgraph::findComponents<Node>(&root, calleesOf);
  if (!isTame)
    return false;
  llvm::DenseMap<Node *, std::uint64_t> weights;
  for (const callgraph::Component &component : order) {
    Node *node = component.front();
    std::uint64_t weight = *node->caches.get<Tameness>().weight;
    for (Node *callee : callees[node])
      weight += weights.lookup(callee);
    if ((weights[node] = weight) > maxWeight)
      return false;
  }
  return true;
}

} // namespace

std::optional<std::vector<Call>> evidentVerdicts(Program &program, const Options &options,
                                                 Node &caller,
                                                 llvm::ArrayRef<mlir::Operation *> calls) {
  // Each level of inlining gives an alloca another constant, until the next simplification.
  const std::uint64_t maxWeight = options.budget * std::uint64_t{3} / 4;
  if (options != Options{.budget = options.budget} || caller.body == nullptr ||
      caller.discardable || !isTameTree(program, caller, maxWeight))
    return std::nullopt;
  // Under a threshold of 0 the first round goes as it would, up to where it wants a callee's body.
  Inliner firstRound(program, {.threshold = 0});
  std::vector<Call> verdicts;
  for (mlir::Operation *op : calls) {
    Call &call = verdicts.emplace_back(firstRound.verdictOn(caller, op));
    if (call.refusal.code == Refusal::Code::threshold)
      call.round = 1;
    else if (call.refusal.code != Refusal::Code::simplified)
      return std::nullopt;
  }
  return verdicts;
}

} // namespace irlens::passes::inlining
