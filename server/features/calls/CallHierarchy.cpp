/// LSP's call hierarchy. Taking a function's address counts as calling it.

#include "protocol/CallHierarchy.h"

#include "passes/common/Names.h"
#include "server/features/Features.h"
#include "server/features/calls/DocumentGraph.h"
#include "server/text/Navigator.h"

#include "llvm/ADT/MapVector.h"

namespace irlens {
namespace calls {
namespace {

protocol::CallHierarchyItem itemFor(Snapshot &snapshot, DocumentGraph &document,
                                    const Vertex &vertex) {
  protocol::CallHierarchyItem item{.name = vertex.name,
                                   .uri = snapshot.client.uri,
                                   .range = snapshot.range(vertex.span),
                                   .selectionRange = snapshot.range(document.nameSpan(vertex))};
  if (std::optional<std::string> demangled = passes::demangledName(vertex.name))
    item.data = std::exchange(item.name, std::move(*demangled));
  if (vertex.node == nullptr)
    item.detail = "not parsed";
  else if (vertex.node->body == nullptr)
    item.detail = "declaration";
  return item;
}

/// The function that is named or called at `offset`, else the one around it.
Vertex *subjectAt(Snapshot &snapshot, DocumentGraph &document, text::Offset offset) {
  text::Navigator navigator(snapshot.source);
  const text::NameRef name = navigator.nameAt(offset);
  if (const text::NameRef definition = name ? navigator.definition(name) : name) {
    Vertex *named = document.at(definition.span().begin);
    if (named != nullptr && document.nameSpan(*named).contains(definition.span().begin))
      return named;
  }
  Vertex *around = document.at(offset);
  if (around != nullptr)
    for (const GraphLink &link : document.outgoing(*around))
      if (link.kind == protocol::EdgeKind::call && link.span.contains(offset))
        return link.to;
  return around;
}

std::optional<std::vector<protocol::CallHierarchyItem>>
prepare(Snapshot &snapshot, const protocol::PositionParams &params) {
  DocumentGraph document(snapshot);
  const Vertex *vertex = subjectAt(snapshot, document, snapshot.offset(params.position));
  if (vertex == nullptr)
    return std::nullopt;
  return std::vector{itemFor(snapshot, document, *vertex)};
}

template <typename Entry>
std::vector<Entry> neighbours(Snapshot &snapshot,
                              const protocol::CallHierarchyCallsParams &params) {
  constexpr bool isIncoming = std::is_same_v<Entry, protocol::IncomingCall>;
  DocumentGraph document(snapshot);
  Vertex *vertex = document.at(snapshot.offset(params.item.selectionRange.start));
  const std::string symbol = params.item.data.value_or(params.item.name);
  // The item may be from before an edit.
  if (vertex == nullptr || vertex->name != symbol) {
    vertex = nullptr;
    for (const auto &chunk : snapshot.source.chunks())
      for (const text::Piece *piece : chunk->definers(text::nameKey('@', symbol)))
        vertex = vertex ? vertex : document.at(snapshot.source.start(*piece) + piece->head);
  }
  if (vertex == nullptr)
    return {};
  llvm::MapVector<Vertex *, std::vector<protocol::Range>> ranges;
  for (const GraphLink &link : isIncoming ? document.incoming(*vertex) : document.outgoing(*vertex))
    if (link.kind != protocol::EdgeKind::child)
      ranges[isIncoming ? link.from : link.to].push_back(snapshot.range(link.span));
  std::vector<Entry> entries;
  for (auto &[other, sites] : ranges)
    entries.push_back({itemFor(snapshot, document, *other), std::move(sites)});
  return entries;
}

} // namespace
} // namespace calls

void addCallHierarchy(MethodTable &methods) {
  methods.add("textDocument/prepareCallHierarchy", Lane::analyser, calls::prepare);
  methods.add("callHierarchy/incomingCalls", Lane::analyser,
              calls::neighbours<protocol::IncomingCall>);
  methods.add("callHierarchy/outgoingCalls", Lane::analyser,
              calls::neighbours<protocol::OutgoingCall>);
  methods.offer("callHierarchyProvider", "true");
}

} // namespace irlens
