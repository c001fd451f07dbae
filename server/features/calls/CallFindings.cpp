/// What the inliner and the call graph have to say in hover, hints and `irlens check`.

#include "passes/alloca/Sizes.h"
#include "passes/inlining/Frames.h"
#include "passes/inlining/PlainBody.h"
#include "passes/inlining/Shortcut.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"
#include "server/features/calls/DocumentGraph.h"
#include "server/features/calls/Verdicts.h"
#include "server/features/calls/WrittenLocations.h"
#include "server/features/fixes/InlineCall.h"
#include "server/ir/foreign/Answers.h"
#include "server/text/Functions.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens {
namespace calls {
namespace {

namespace callgraph = passes::callgraph;
using passes::mention;
using protocol::Finding;
using protocol::Importance;

constexpr std::size_t maxListed = 8;

/// Much cheaper than finding the unit's nodes and edges.
bool wantsSomeCall(const FindingScope &scope) {
  const auto stopIfWanted = [&](mlir::CallOpInterface call) {
    return scope.wants(call) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return llvm::any_of(scope.unit.ops, [&](mlir::Operation *top) {
    return top->walk(stopIfWanted).wasInterrupted();
  });
}

template <typename Range>
std::string listOf(const Range &named) {
  std::vector<std::string> names;
  for (const auto *one : llvm::ArrayRef(named).take_front(maxListed))
    names.push_back(mention(one->name));
  if (named.size() > maxListed)
    names.push_back(std::to_string(named.size() - maxListed) + " more");
  return llvm::join(names, ", ");
}

std::string calleeOf(const inlining::CallRecord &call) {
  return call.callee.empty() ? "an indirect callee" : mention(call.callee);
}

/// What the op that `reason` blames has to do with it.
std::string roleOfBlamed(const passes::Reason &reason) {
  if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(reason.blamed))
    return mention(function.getName()) +
           (function.isExternal() ? " is declared here" : " is defined here");
  if (reason.code == inlining::Refusal::Code::selfRecursive)
    return "it calls itself here";
  if (reason.code == inlining::Refusal::Code::callsBack)
    return "it calls back here";
  if (reason.code == inlining::Refusal::Code::inHistory)
    return "inlining this call brought it";
  return "because of this '" + kindOf(reason.blamed) + "'";
}

Finding describeExposed(Snapshot &snapshot, const inlining::CallRecord &call) {
  Finding finding{"exposed", Importance::detail};
  finding.message = "The body of " + mention(call.callee) + " brings " +
                    counted(call.exposed.size(), "call") + " to be judged again here.";
  for (const inlining::CallRecord *exposed : llvm::ArrayRef(call.exposed).take_front(maxListed)) {
    std::string verdict(protocol::nameOf(outcomeOf(*exposed)));
    if (exposed->round == 0)
      verdict += " (" + exposed->reason().code.name() + ")";
    finding.links.push_back(
        {snapshot.range(exposed->written), "the call of " + calleeOf(*exposed) + " is " + verdict});
  }
  return finding;
}

Finding findingFor(Snapshot &snapshot, const inlining::CallRecord &call, Importance importance) {
  const protocol::CallOutcome outcome = outcomeOf(call);
  Finding finding{std::string(protocol::nameOf(outcome)), importance};
  if (outcome == protocol::CallOutcome::inlined) {
    const std::string inRound = " in round " + std::to_string(call.round);
    finding.label = call.round == 1 ? "inlined" : "inlined" + inRound;
    finding.message =
        mention(call.callee) + " is inlined into " + mention(call.caller->name) + inRound + ".";
    finding.links.push_back({snapshot.range(call.target->op), "the callee"});
    return finding;
  }
  const passes::Reason reason = withCause(snapshot, call.reason());
  finding.label = finding.code + ": " + reason.code.name();
  finding.message = std::string("The call is ") + finding.code +
                    (outcome == protocol::CallOutcome::kept ? ", not inlined (" : " (") +
                    reason.code.name() + "). " + reason.message;
  if (reason.blamed != nullptr && reason.blamed != call.written)
    finding.links.push_back({snapshot.range(reason.blamed), roleOfBlamed(reason)});
  return finding;
}

Finding findingFor(Snapshot &snapshot, const Node &caller, const inlining::AllocaInLoop &alloca) {
  Finding finding{"allocaInLoop", Importance::warning};
  finding.label = "puts an alloca in the loop";
  const auto size = passes::allocatedBytes(snapshot.program(alloca.alloca), alloca.alloca);
  const std::optional<std::uint64_t> bytes = size ? size->exact() : std::nullopt;
  finding.message = "Inlining this call puts an alloca" +
                    (bytes ? " of " + counted(*bytes, "byte") : "") +
                    " inside a loop, where the stack can grow with every iteration. Allocate it "
                    "in the entry block of " +
                    mention(caller.name) + " instead.";
  finding.links.push_back({snapshot.range(alloca.alloca), "the alloca"});
  if (alloca.loop != nullptr)
    finding.links.push_back({snapshot.range(alloca.loop), "the loop"});
  finding.links.push_back({snapshot.range(&caller.body->front().front()), "the entry block"});
  return finding;
}

void reportCall(const FindingScope &scope, const inlining::CallRecord &call,
                Importance importance) {
  noteTrouble(scope.snapshot, scope.coverage, call, scope.kind);
  scope.report(call.written, findingFor(scope.snapshot, call, importance));
}

void reportCalls(const FindingScope &scope, inlining::Inliner &inliner, Node &node) {
  std::vector<mlir::Operation *> wanted;
  llvm::copy_if(node.calls, std::back_inserter(wanted),
                [&](mlir::Operation *op) { return scope.wants(op); });
  // Resolving the edges parses and verifies every callee.
  if (wanted.empty())
    return;
  llvm::DenseSet<mlir::Operation *> external;
  for (const callgraph::Edge &edge : callgraph::CallGraph::of(scope.program).edges(node))
    if (edge.kind == callgraph::EdgeKind::call && edge.target && edge.target->body == nullptr)
      external.insert(edge.site);
  const bool wantsDetail = scope.atLeast == Importance::detail;
  std::erase_if(wanted, [&](mlir::Operation *op) { return !wantsDetail && external.contains(op); });
  if (!wantsDetail && !wanted.empty() && !ir::withCompiler(scope.program, {}).compiler) {
    const auto estimates = scope.purpose == Purpose::reportDocument ? inlining::Estimates::required
                                                                    : inlining::Estimates::optional;
    if (const auto verdicts = inlining::evidentVerdicts(scope.program, optionsFor(scope.snapshot),
                                                        node, wanted, estimates)) {
      for (const inlining::CallRecord &call : *verdicts)
        reportCall(scope, call, Importance::remark);
      return;
    }
  }

  llvm::DenseSet<mlir::Operation *> inlined;
  for (mlir::Operation *op : wanted) {
    const inlining::CallRecord call = inliner.verdictOn(node, op);
    reportCall(scope, call, external.contains(op) ? Importance::detail : Importance::remark);
    if (wantsDetail && !call.exposed.empty())
      scope.report(op, describeExposed(scope.snapshot, call));
    if (call.round != 0)
      inlined.insert(op);
  }
  if (inlined.empty())
    return;
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Operation *>> reported;
  for (const inlining::AllocaInLoop &alloca : inliner.resultOf(node).allocasInLoops)
    if (inlined.contains(alloca.call) && reported.insert({alloca.call, alloca.alloca}).second)
      scope.report(alloca.call, findingFor(scope.snapshot, node, alloca));
}

/// MLIR simplifies a function whether or not it has calls to inline, and may not survive that.
/// Looking costs a simplification, so it is left to a check of the whole document.
void reportCrash(const FindingScope &scope, inlining::Inliner &inliner, Node &node) {
  if (scope.purpose != Purpose::reportDocument || inlining::PlainBody::of(node) != nullptr)
    return;
  const passes::Reason *trouble = inliner.resultOf(node).trouble;
  if (trouble == nullptr || trouble->blamed != node.op ||
      (trouble->code != passes::NoAnswer::crashed && trouble->code != passes::NoAnswer::deadline))
    return;
  noteTrouble(scope.snapshot, scope.coverage, node.op, *trouble, scope.kind);
  scope.report(node.op, {.code = trouble->code.name(),
                         .importance = Importance::warning,
                         .message = trouble->message});
}

void reportFate(const FindingScope &scope, inlining::Inliner &inliner, Node &node) {
  const inlining::Result &result = inliner.resultOf(node);
  const inlining::Function &function = *result.functionOf.lookup(&node);
  const passes::Reason fate = explain(inliner.fates(&node).front(), node);
  Finding finding{"function", Importance::detail};
  finding.message =
      "It has " + counted(function.sizeBefore, "op") +
      (result.trouble != nullptr
           ? ". " + withCause(scope.snapshot, *result.trouble).message
           : ", and " + std::to_string(sizeAfter(result, node)) + " after inlining.") +
      " " + fate.message;
  if (fate.blamed != nullptr && fate.blamed != node.op)
    finding.links.push_back({scope.snapshot.range(fate.blamed), roleOfBlamed(fate)});
  scope.report(node.op, std::move(finding));
}

/// For a dump in which inlining has already happened.
void reportLocation(const FindingScope &scope, mlir::Operation *op) {
  if (llvm::isa<mlir::FileLineColRange>(op->getLoc()) || !scope.wants(op))
    return;
  std::vector<std::vector<inlining::InlineFrame>> chains = inlining::decodeLocationOf(op);
  if (chains.empty())
    return;
  if (scope.purpose == Purpose::explainOp)
    inlining::nameFrames(scope.program, op, chains);
  scope.report(op, describeChains(chains));
}

void reportNeighbours(const FindingScope &scope, Node &node) {
  DocumentGraph document(scope.snapshot);
  Vertex &vertex = document.vertexOf(node);
  const std::vector<Vertex *> callers = endsOfCalls(document.incoming(vertex), &GraphLink::from);
  const std::vector<Vertex *> callees = endsOfCalls(document.outgoing(vertex), &GraphLink::to);
  Finding finding{"neighbours", Importance::detail};
  if (!callers.empty())
    finding.message = "Called by " + listOf(callers) + ".";
  else if (text::isCutOut(*vertex.piece->unit))
    finding.message = "Its callers are not in this dump.";
  else if (document.graphOf(vertex).users(node).someNotParsed)
    finding.message = "Only text that could not be read may call it.";
  else
    finding.message = "No function calls it.";
  if (!callees.empty())
    finding.message += " Calls " + listOf(callees) + ".";
  scope.report(node.op, std::move(finding));
}

void reportRecursion(const FindingScope &scope, callgraph::CallGraph &graph, Node &node) {
  const callgraph::Component &component = graph.component(node);
  if (!graph.isRecursive(component))
    return;
  const auto first = llvm::ArrayRef(component).take_front(maxListed);
  Finding finding{"recursive", Importance::remark};
  finding.label = "recursive";
  finding.message = mention(node.name) +
                    (component.size() == 1
                         ? " calls itself."
                         : " is in a recursive SCC of " + std::to_string(component.size()) + ": " +
                               listOf(first) + (component.size() > maxListed ? "..." : "."));
  for (const callgraph::Edge &edge : graph.edges(node))
    if (finding.links.empty() && edge.ordersVisits() &&
        &graph.component(*edge.target) == &component)
      finding.links.push_back({scope.snapshot.range(edge.site), "this leads back to it"});
  scope.report(node.op, std::move(finding));
}

} // namespace
} // namespace calls

static void reportInlining(const FindingScope &scope) {
  scope.coverage.giveUpUnregistered(scope.unit, scope.kind);
  passes::inlining::Inliner inliner =
      calls::inlinerFor(scope.program, scope.purpose, calls::optionsFor(scope.snapshot));
  if (scope.atLeast != protocol::Importance::detail && scope.purpose != Purpose::reportDocument &&
      !calls::wantsSomeCall(scope))
    return;
  for (calls::Node &node : passes::callgraph::CallGraph::of(scope.program).nodesOf(scope.unit)) {
    calls::reportCalls(scope, inliner, node);
    if (node.body == nullptr)
      continue;
    calls::reportCrash(scope, inliner, node);
    if (scope.purpose == Purpose::explainOp && scope.wants(node.op))
      calls::reportFate(scope, inliner, node);
  }
  if (scope.atLeast == protocol::Importance::detail)
    for (mlir::Operation *top : scope.unit.ops)
      top->walk([&](mlir::Operation *op) { calls::reportLocation(scope, op); });
}

static void reportCallGraph(const FindingScope &scope) {
  scope.coverage.giveUpUnregistered(scope.unit, scope.kind);
  if (scope.atLeast == protocol::Importance::warning)
    return;
  auto &graph = passes::callgraph::CallGraph::of(scope.program);
  for (calls::Node &node : graph.nodesOf(scope.unit)) {
    if (node.op == nullptr || !scope.wants(node.op))
      continue;
    if (scope.purpose == Purpose::explainOp)
      calls::reportNeighbours(scope, node);
    if (node.body != nullptr)
      calls::reportRecursion(scope, graph, node);
    if (!graph.isReachable(node))
      scope.report(node.op, {.code = "unreachable",
                             .label = "unreachable",
                             .message = "No chain of calls or references leads from a public "
                                        "symbol to " +
                                        passes::mention(node.name) + ".",
                             .unnecessary = true});
  }
}

Analysis inliningAnalysis() {
  return {.kind = "inlining",
          .title = "Inlining",
          .summary = "Whether mlir-opt --inline inlines a call, and if not, why.",
          .report = reportInlining,
          .hints = {{"inlining"}},
          .fixes = {&fixes::inlineCallFix}};
}

Analysis callGraphAnalysis() {
  return {"callGraph", "Calls",
          "Which functions are recursive, and which no public symbol leads to.", reportCallGraph};
}

} // namespace irlens
