/// Lenses are placed from the text alone. In a large document they are filled in one by one, as
/// the client shows them.

#include "protocol/CallHierarchy.h"
#include "server/features/Features.h"
#include "server/features/Wording.h"
#include "server/features/calls/DocumentGraph.h"
#include "server/features/calls/Verdicts.h"
#include "server/features/logs/InEditors.h"
#include "server/features/pipeline/RunLines.h"
#include "server/text/Functions.h"

namespace irlens {
namespace calls {
namespace {

using protocol::LensTopic;

constexpr std::size_t largestEagerDocument = std::size_t{32} * 1024;

std::string summariseCalls(DocumentGraph &document, Vertex &vertex) {
  const std::vector<GraphLink> incoming = document.incoming(vertex);
  if (vertex.node == nullptr)
    return counted(incoming.size(), "use") + ", not parsed";
  if (text::isCutOut(*vertex.piece->unit))
    return "callers and callees are not in this dump";
  std::string title = counted(endsOfCalls(incoming, &GraphLink::from).size(), "caller");
  passes::callgraph::CallGraph &graph = document.graphOf(vertex);
  if (vertex.node->body != nullptr) {
    title +=
        ", " + counted(endsOfCalls(document.outgoing(vertex), &GraphLink::to).size(), "callee");
    const passes::callgraph::Component &scc = graph.component(*vertex.node);
    if (graph.isRecursive(scc))
      title += scc.size() == 1 ? ", recursive" : ", recursive SCC of " + std::to_string(scc.size());
  }
  if (llvm::any_of(incoming, [](const GraphLink &link) {
        return link.kind == protocol::EdgeKind::reference && link.op != nullptr;
      }))
    title += ", address taken";
  if (const auto unread = std::ranges::count(incoming, nullptr, &GraphLink::op); unread > 0)
    title += ", " + counted(static_cast<std::size_t>(unread), "use") + " not analysed";
  return graph.isReachable(*vertex.node) ? title : title + ", unreachable";
}

bool hasCalls(const Vertex *vertex) {
  return vertex != nullptr && vertex->node != nullptr && vertex->node->body != nullptr &&
         !vertex->node->calls.empty();
}

/// Never empty: a lens that was placed from the text is drawn, or at least its separator is.
std::string summariseInlining(Snapshot &snapshot, DocumentGraph &document, const Vertex &vertex) {
  if (!hasCalls(&vertex))
    return vertex.node == nullptr ? "inlining not analysed" : "no calls to inline";
  const inlining::Result &result =
      inlinerFor(document.programOf(vertex), Purpose::annotateRange, optionsFor(snapshot))
          .resultOf(*vertex.node);
  const inlining::Function &function = *result.functionOf.lookup(vertex.node);
  const std::string before = std::to_string(function.sizeBefore) + " → ";
  if (result.trouble == nullptr)
    return before + counted(sizeAfter(result, *vertex.node), "op") + " after inlining";
  if (result.trouble->code == passes::NoAnswer::overBudget)
    return before + "about " + counted(function.size, "op") + ": over the inlining budget";
  return "inlining undecided: " + result.trouble->code.name();
}

protocol::LazyCodeLens resolve(Snapshot &snapshot, const protocol::UnresolvedLens &lens) {
  DocumentGraph document(snapshot);
  protocol::Command command;
  if (Vertex *vertex = document.at(snapshot.offset(lens.range.start))) {
    const bool isCalls = lens.data.topic == LensTopic::calls;
    command = {
        isCalls ? summariseCalls(document, *vertex)
                : summariseInlining(snapshot, document, *vertex),
        std::string(isCalls ? protocol::showCallGraphCommand : protocol::showAfterInliningCommand),
        std::vector{protocol::encode(snapshot.client.uri), protocol::encode(lens.range.start)}};
  }
  return {lens.range, std::move(command)};
}

void addFunctionLenses(Snapshot &snapshot, std::vector<protocol::LazyCodeLens> &lenses) {
  const bool isEager = snapshot.source.size() <= largestEagerDocument;
  DocumentGraph document(snapshot);
  for (const std::unique_ptr<text::Piece> &piece : snapshot.source.pieces()) {
    if (piece->shape.kind != text::PieceKind::function || piece->shape.defines == 0 ||
        piece->unit->kind == text::UnitKind::trivia)
      continue;
    const text::Offset head = snapshot.source.start(*piece) + piece->head;
    const protocol::Position start = snapshot.position(head);
    // A lens may not span lines.
    const protocol::Range range{start, snapshot.position(snapshot.source.line(start.line).end)};
    for (const LensTopic topic : {LensTopic::calls, LensTopic::inlining}) {
      const protocol::LensData data{snapshot.client.uri, topic};
      if (!isEager) {
        if (topic == LensTopic::calls || piece->symbols.size() > 1)
          lenses.push_back({.range = range, .data = data});
      } else if (const Vertex *vertex = document.at(head);
                 topic == LensTopic::calls ? vertex != nullptr : hasCalls(vertex)) {
        lenses.push_back(resolve(snapshot, {range, data}));
      }
    }
  }
}

std::vector<protocol::LazyCodeLens> codeLenses(Snapshot &snapshot,
                                               const protocol::DocumentParams &) {
  const auto settings = snapshot.client.settings.lenses.value_or(protocol::LensSettings());
  std::vector<protocol::LazyCodeLens> lenses;
  if (settings.runLines.value_or(true))
    for (protocol::CodeLens &lens : runLineLenses(snapshot))
      lenses.push_back({lens.range, std::move(lens.command)});
  for (protocol::CodeLens &lens : logs::changeLenses(snapshot))
    lenses.push_back({lens.range, std::move(lens.command)});
  if (settings.callGraph.value_or(true))
    addFunctionLenses(snapshot, lenses);
  return lenses;
}

} // namespace
} // namespace calls

void addCodeLens(MethodTable &methods) {
  methods.add("textDocument/codeLens", Lane::analyser, calls::codeLenses);
  static constexpr const char *resolve = "codeLens/resolve";
  methods.addPart(resolve, calls::resolve);
  methods.addAsync<protocol::LazyCodeLens>(resolve, [](MethodCall &call, const auto &lens) {
    if (!lens.data)
      return call.reply(protocol::encode(lens));
    call.forward(Lane::analyser, resolve, protocol::encode(lens));
  });
  methods.offer("codeLensProvider", R"({"resolveProvider":true})");
}

} // namespace irlens
