/// `irlens/inlineHistory` and `irlens/afterInlining`.

#include "passes/inlining/InlinedText.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/calls/DisplayNames.h"
#include "server/features/calls/DocumentGraph.h"
#include "server/features/calls/Verdicts.h"
#include "server/ir/foreign/Answers.h"

#include "llvm/ADT/MapVector.h"

namespace irlens {
namespace calls {
namespace {

using passes::callgraph::CallGraph;

protocol::InlineCall describe(Snapshot &snapshot, const inlining::CallRecord &call,
                              std::vector<std::string> history) {
  protocol::InlineCall described{.range = snapshot.range(call.written),
                                 .caller = call.caller->name.str(),
                                 .callee = call.callee.str(),
                                 .outcome = outcomeOf(call),
                                 .reason = reasonFor(snapshot, call),
                                 .history = std::move(history)};
  if (call.round == 0)
    return described;
  described.round = call.round;
  for (const inlining::CallRecord *exposed : call.exposed) {
    std::vector<std::string> longer = described.history;
    longer.push_back(described.callee);
    described.exposed.push_back(describe(snapshot, *exposed, std::move(longer)));
  }
  return described;
}

template <typename Range>
std::vector<std::string> namesOf(const Range &named) {
  std::vector<std::string> names;
  names.reserve(named.size());
  for (const auto *one : named)
    names.emplace_back(one->name);
  return names;
}

protocol::InlineFunction describe(DocumentGraph &document, Snapshot &snapshot, Node &node,
                                  const inlining::Result &result) {
  Vertex &vertex = document.vertexOf(node);
  CallGraph &graph = document.graphOf(vertex);
  const passes::callgraph::Component &scc = graph.component(node);
  const inlining::Function &function = *result.functionOf.lookup(&node);
  protocol::InlineFunction described{
      .name = vertex.name,
      .range = snapshot.range(vertex.span),
      .scc = namesOf(scc),
      .recursive = graph.isRecursive(scc),
      .callees = namesOf(endsOfCalls(document.outgoing(vertex), &GraphLink::to)),
      .sizeBefore = function.sizeBefore};
  if (result.trouble == nullptr) {
    described.sizeAfter = sizeAfter(result, node);
    return described;
  }
  described.undecided = snapshot.reason(withCause(snapshot, *result.trouble));
  if (result.trouble->code == passes::NoAnswer::overBudget) {
    described.estimatedSize = function.size;
    described.growth = namesOf(function.growth());
  }
  return described;
}

protocol::FunctionFate fateOf(inlining::CallableFate::Kind kind) {
  using Kind = inlining::CallableFate::Kind;
  if (kind == Kind::moved)
    return protocol::FunctionFate::moved;
  if (kind == Kind::erased)
    return protocol::FunctionFate::erased;
  return kind == Kind::undecided ? protocol::FunctionFate::undecided : protocol::FunctionFate::kept;
}

/// Adds what takes a look at the users of `nodes`, all of one program, to their `functions`.
void addUsers(DocumentGraph &document, Snapshot &snapshot, inlining::Inliner &inliner,
              llvm::ArrayRef<Node *> nodes, protocol::InlineFunction *functions) {
  const std::vector<inlining::CallableFate> fates = inliner.fates(nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    protocol::InlineFunction &function = functions[i];
    function.callers =
        namesOf(endsOfCalls(document.incoming(document.vertexOf(*nodes[i])), &GraphLink::from));
    function.fate = fateOf(fates[i].kind);
    function.reason = snapshot.reason(withCause(snapshot, explain(fates[i], *nodes[i])));
    if (fates[i].kind == inlining::CallableFate::Kind::moved)
      function.movedInto = fates[i].other->name.str();
  }
}

protocol::Expected<protocol::InlineHistoryResult>
inlineHistory(Snapshot &snapshot, const protocol::InlineHistoryParams &params) {
  const inlining::Options options = optionsFor(snapshot, params.options);
  if (const std::optional<protocol::Error> error = checkOptions(options))
    return *error;
  protocol::InlineHistoryResult history{snapshot.version};
  DocumentGraph document(snapshot);
  llvm::MapVector<passes::Program *, std::vector<Node *>> described;
  const text::Span selection = snapshot.selection(params.range);
  const auto isSelected = [&](mlir::Operation *op) { return isWrittenIn(snapshot, op, selection); };
  Coverage coverage(snapshot, selection);
  snapshot.forEachUnit(selection, [&](passes::Program &program, passes::ParsedUnit &unit) {
    coverage.giveUpUnregistered(unit);
    inlining::Inliner inliner = inlinerFor(program, purposeOf(snapshot, selection), options);
    for (Node &node : CallGraph::of(program).nodesOf(unit)) {
      for (mlir::Operation *op : llvm::make_filter_range(node.calls, isSelected)) {
        const inlining::CallRecord call = inliner.verdictOn(node, op);
        noteTrouble(snapshot, coverage, call);
        history.calls.push_back(describe(snapshot, call, {}));
      }
      if (node.body != nullptr && isSelected(node.op)) {
        const inlining::Result &result = inliner.resultOf(node);
        if (result.trouble != nullptr)
          noteTrouble(snapshot, coverage, node.op, *result.trouble);
        history.functions.push_back(describe(document, snapshot, node, result));
        described[&program].push_back(&node);
      }
    }
  });
  history.undecided = coverage.undecided();
  std::ranges::stable_sort(history.calls, {},
                           [](const protocol::InlineCall &call) { return call.range.start; });

  protocol::InlineFunction *next = history.functions.data();
  for (const auto &[program, nodes] : described) {
    if (!params.withUsers.value_or(!params.range) || !snapshot.checkpoint(1, 1))
      break;
    inlining::Inliner inliner = inlinerFor(*program, purposeOf(snapshot, selection), options);
    addUsers(document, snapshot, inliner, nodes, next);
    next += nodes.size();
  }
  addDisplayNames(history);
  return history;
}

protocol::InlinedOp describe(Snapshot &snapshot, CallGraph &graph, const Node &function,
                             const inlining::InlinedText::Op &op) {
  protocol::InlinedOp described{.line = op.line, .chain = {function.name.str()}};
  if (op.written == nullptr)
    return described;
  described.source = snapshot.range(op.written);
  for (std::size_t i = 0; i < op.calls.size(); ++i) {
    described.calls.push_back(snapshot.range(op.calls[i]));
    const Node *callee = graph.nodeAround(i + 1 < op.calls.size() ? op.calls[i + 1] : op.written);
    described.chain.push_back(callee->name.str());
  }
  return described;
}

protocol::Expected<protocol::AfterInliningResult>
afterInlining(Snapshot &snapshot, const protocol::AfterInliningParams &params) {
  const auto failure = [](std::string message) {
    return protocol::Error{protocol::ErrorCode::requestFailed, std::move(message)};
  };
  inlining::Options options = optionsFor(snapshot, params.options);
  if (const std::optional<protocol::Error> error = checkOptions(options))
    return *error;
  DocumentGraph document(snapshot);
  const text::Offset offset = snapshot.offset(params.position);
  const Vertex *vertex = document.at(offset);
  if (vertex == nullptr || vertex->node == nullptr) {
    const auto undecided = document.undecidedAt(vertex != nullptr ? vertex->span.begin : offset);
    return failure(undecided.empty() ? "There is no function with a body here."
                                     : undecided.front().message);
  }
  Node &node = vertex->node->outermost();
  if (node.body == nullptr)
    return failure(passes::mention(node.name) + " has no body.");
  // Without debug information, no dialect has a use for them.
  options.showsLocations = llvm::isa<mlir::FusedLoc>(node.op->getLoc());
  options.keepsOrigins = true;
  options = ir::withCompiler(document.programOf(*vertex), std::move(options));
  const inlining::Result &result =
      inlining::Inliner(document.programOf(*vertex), options).withBodies(node);
  if (result.trouble != nullptr)
    return failure(withCause(snapshot, *result.trouble).message);

  inlining::InlinedText listing;
  if (const std::optional<passes::StepFailure> stepFailure =
          snapshot.guard({"printing", result.fingerprint + node.unit->fingerprint,
                          result.functionOf.lookup(&node)->size * inlining::bytesPerOp},
                         [&] { listing = inlining::printInlined(result, node); }))
    return failure(stepFailure->message);
  protocol::AfterInliningResult after{snapshot.version, node.name.str(), snapshot.range(node.op),
                                      std::move(listing.text)};
  for (const inlining::InlinedText::Op &op : listing.ops)
    after.ops.push_back(describe(snapshot, document.graphOf(*vertex), node, op));
  addDisplayNames(after);
  return after;
}

} // namespace
} // namespace calls

void addInlineHistory(MethodTable &methods) {
  methods.add("irlens/inlineHistory", Lane::analyser, calls::inlineHistory);
  methods.add("irlens/afterInlining", Lane::analyser, calls::afterInlining);
}

} // namespace irlens
