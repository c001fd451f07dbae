#include "passes/inlining/CertainCalls.h"

#include "passes/common/OpFacts.h"
#include "passes/inlining/Legality.h"
#include "passes/nextaccess/MemrefPlaces.h"

namespace irlens::passes::inlining {
namespace {

using mlir::Operation;

/// Whatever may be inlined into such a loop may also be inlined into what is around it, which is
/// where the call ends up if the loop runs once.
bool runsItsBody(Operation *loop) {
  const auto constant = [&](unsigned operand) {
    return access::smallConstant(loop->getOperand(operand)).value_or(-1);
  };
  return isNamed(loop, {"scf.for"}) && constant(0) >= 0 && constant(0) < constant(1) &&
         constant(2) > 0;
}

bool isCertainToRun(Operation *call, const Node &caller) {
  Operation *op = call;
  for (; op->getParentOp() != caller.op; op = op->getParentOp())
    if (!runsItsBody(op->getParentOp()))
      return false;
  return op->getBlock()->isEntryBlock();
}

/// A call would be judged again in the caller, and an alloca might end up in a loop.
bool bringsNothingToJudge(mlir::Region &body) {
  const auto check = [](Operation *op) {
    return llvm::isa<mlir::CallOpInterface>(op) || isAlloca(op) ? mlir::WalkResult::interrupt()
                                                                : mlir::WalkResult::advance();
  };
  return !body.walk(check).wasInterrupted();
}

bool isInlined(Inliner &inliner, const callgraph::Edge &call) {
  if (Legality(call.site->getContext()).ofCall(call.site, call.target->op))
    return false;
  const Result &result = inliner.withBodies(*call.target);
  if (result.trouble != nullptr)
    return false;
  mlir::Region &body = bodyOf(*result.functionOf.lookup(call.target));
  return bringsNothingToJudge(body) && !Legality::ofBlocks(call.site, body) &&
         !Legality(call.site->getContext())
              .ofBody(llvm::cast<mlir::CallOpInterface>(call.site), body);
}

} // namespace

std::optional<std::vector<CallRecord>> inlineCertainCalls(Program &program, Inliner &inliner,
                                                          Node &caller,
                                                          llvm::ArrayRef<Operation *> calls) {
  const auto isCertain = [&](Operation *call) {
    return isNamed(call, {"func.call"}) && isCertainToRun(call, caller);
  };
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  if (!isNamed(caller.op, {"func.func"}) || !caller.children.empty() ||
      !llvm::all_of(calls, isCertain) || graph.isRecursive(graph.component(caller)) ||
      inliner.isDead(caller))
    return std::nullopt;
  const llvm::SmallDenseSet<Operation *> wanted(calls.begin(), calls.end());
  std::vector<CallRecord> verdicts;
  for (const callgraph::Edge &edge : graph.edges(caller)) {
    if (edge.kind != callgraph::EdgeKind::call || !wanted.contains(edge.site))
      continue;
    if (refuseByForm(edge.site, edge.target) || refuseByRecursion(graph, caller, *edge.target) ||
        !isInlined(inliner, edge))
      return std::nullopt;
    verdicts.push_back({.written = edge.site,
                        .caller = &caller,
                        .callee = edge.name.getLeafReference().getValue(),
                        .target = edge.target,
                        .round = 1});
  }
  return verdicts;
}

} // namespace irlens::passes::inlining
