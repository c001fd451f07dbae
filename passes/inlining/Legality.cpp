#include "passes/inlining/Legality.h"

#include "passes/compat/Version.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

namespace irlens::passes::inlining {

using callgraph::Edge;
using callgraph::Node;
using Code = Refusal::Code;
using mlir::Operation;

static bool forbidsInlining(Operation *call) {
  if (!compat::llvmCallTakesNoInline && call->getName().getDialectNamespace() == "llvm")
    return false;
  return call->hasAttr("no_inline") || call->hasAttr("noinline");
}

Refusal Legality::refuse(Code code, Operation *op) const {
  const bool hasInterface = dialects.getInterfaceFor(op) != nullptr;
  return {hasInterface ? code : Code::noInlinerInterface, op, op->getName()};
}

std::optional<Refusal> Legality::ofCall(Operation *call, Operation *callee) const {
  if (dialects.isLegalToInline(call, callee, cloned))
    return std::nullopt;
  Refusal refusal = refuse(Code::callIllegal, call);
  if (refusal.code == Code::callIllegal && !forbidsInlining(call))
    refusal.blamed = callee;
  return refusal;
}

std::optional<Refusal> Legality::ofBlocks(Operation *call, mlir::Region &body) {
  Operation *around = call->getParentOp();
  if (body.hasOneBlock() || around->getName() == body.getParentOp()->getName() ||
      !around->mightHaveTrait<mlir::OpTrait::SingleBlock>())
    return std::nullopt;
  return Refusal{Code::multiBlock, around, around->getName()};
}

Operation *Legality::firstIllegalOp(mlir::Region &region, mlir::Region *destination,
                                    mlir::IRMapping &arguments) const {
  for (Operation &op : region.getOps()) {
    if (compat::inlinesUnrealizedCasts && llvm::isa<mlir::UnrealizedConversionCastOp>(op))
      continue;
    if (!dialects.isLegalToInline(&op, destination, cloned, arguments))
      return &op;
    if (op.getNumRegions() == 0 || !dialects.shouldAnalyzeRecursively(&op))
      continue;
    for (mlir::Region &inner : op.getRegions())
      if (Operation *illegal = firstIllegalOp(inner, destination, arguments))
        return illegal;
  }
  return nullptr;
}

bool Legality::holdsIllegalOp(mlir::Region &body) const {
  mlir::IRMapping none;
  return firstIllegalOp(body, &body, none) != nullptr;
}

std::optional<Refusal> Legality::ofBody(mlir::CallOpInterface call, mlir::Region &body) const {
  auto callee = llvm::cast<mlir::CallableOpInterface>(body.getParentOp());
  if (body.empty())
    return Refusal{Code::external, callee};
  if (call.getArgOperands().size() != body.getNumArguments() ||
      call->getNumResults() != callee.getResultTypes().size())
    return Refusal{Code::typeMismatch, callee};

  mlir::IRMapping arguments;
  arguments.map(body.getArguments(), call.getArgOperands());
  mlir::Region *destination = call->getParentRegion();
  if (!dialects.isLegalToInline(destination, &body, cloned, arguments))
    return refuse(Code::regionIllegal, call->getParentOp());
  if (Operation *illegal = firstIllegalOp(body, destination, arguments))
    return refuse(Code::opIllegal, illegal);

  // MLIR would take the call's results from a lone block's terminator, even if it has none.
  if (body.hasOneBlock() && !body.front().empty()) {
    Operation &last = body.front().back();
    if (last.getNumOperands() < call->getNumResults() &&
        dialects.getInterfaceFor(call->getParentOp())
            ->allowSingleBlockOptimization({body.begin(), body.end()}))
      return Refusal{Code::neverReturns, &last, last.getName()};
  }
  return std::nullopt;
}

mlir::SymbolRefAttr calleeNameOf(Operation *op) {
  auto call = llvm::dyn_cast_if_present<mlir::CallOpInterface>(op);
  return call ? llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee())
              : nullptr;
}

std::optional<Refusal> refuseByForm(Operation *call, const Node *target) {
  const mlir::SymbolRefAttr name = calleeNameOf(call);
  Operation *callee = target != nullptr ? target->op : nullptr;
  if (name && !llvm::isa<mlir::FlatSymbolRefAttr>(name))
    return Refusal{Code::nestedReference, callee};
  if (target == nullptr || target->body == nullptr)
    return Refusal{name ? Code::external : Code::indirect, callee};
  if (call->hasTrait<mlir::OpTrait::IsTerminator>())
    return Refusal{Code::terminator, call, call->getName()};
  return std::nullopt;
}

std::optional<Refusal> refuseByRecursion(callgraph::CallGraph &graph, Node &caller, Node &target) {
  const llvm::ArrayRef<Edge> edges = graph.edges(target);
  const auto siteOfEdgeTo = [&](const Node &node) {
    const auto *edge = llvm::find_if(
        edges, [&](const Edge &other) { return other.target == &node && other.ordersVisits(); });
    return edge != edges.end() ? edge->site : nullptr;
  };
  if (Operation *site = siteOfEdgeTo(target))
    return Refusal{Code::selfRecursive, site};
  // A call that simplification made direct can lead to its own function too.
  if (target.op->isAncestor(caller.op))
    return Refusal{Code::ancestor, target.op};
  if (Operation *site = siteOfEdgeTo(caller))
    return Refusal{Code::callsBack, site};
  return std::nullopt;
}

static std::optional<Refusal> refusalAsWritten(mlir::CallOpInterface call, const Edge &edge) {
  if (std::optional<Refusal> refusal = refuseByForm(call, edge.target))
    return refusal;
  mlir::Region &body = *edge.target->body;
  if (body.isAncestor(call->getParentRegion()))
    return Refusal{Code::ancestor, edge.target->op};
  const Legality legality(call->getContext());
  std::optional<Refusal> refusal = legality.ofCall(call, edge.target->op);
  if (!refusal)
    refusal = Legality::ofBlocks(call, body);
  if (!refusal)
    refusal = legality.ofBody(call, body);
  if (refusal)
    return refusal;
  auto callee = llvm::cast<mlir::CallableOpInterface>(edge.target->op);
  if (!llvm::equal(call.getArgOperands().getTypes(), body.getArgumentTypes()) ||
      !llvm::equal(call->getResultTypes(), callee.getResultTypes()))
    return Refusal{Code::typeMismatch, callee};
  return std::nullopt;
}

std::optional<Reason> whyNotInlinable(Program &program, mlir::CallOpInterface call) {
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  if (Node *caller = graph.nodeAround(call)) {
    for (const Edge &edge : graph.edges(*caller)) {
      if (edge.site != call || edge.kind != callgraph::EdgeKind::call)
        continue;
      const llvm::StringRef callee = edge.name ? edge.name.getLeafReference().getValue() : "";
      if (edge.notParsed)
        return Reason{NoAnswer::notParsed, mention(callee) + " could not be read."};
      const std::optional<Refusal> refusal = refusalAsWritten(call, edge);
      return refusal ? std::optional(explain(*refusal, caller->name, callee)) : std::nullopt;
    }
  }
  return explain({Code::outsideCallable}, "", "");
}

} // namespace irlens::passes::inlining
