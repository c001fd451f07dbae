#include "server/features/calls/DocumentGraph.h"

#include "server/features/Coverage.h"
#include "server/text/Lexer.h"

#include "mlir/IR/Operation.h"

#include "llvm/ADT/SetVector.h"

#include <algorithm>

namespace irlens::calls {

namespace callgraph = passes::callgraph;

static bool isNamedFunction(const text::Piece &piece) {
  return piece.shape.kind == text::PieceKind::function && piece.shape.defines != 0;
}

/// A module of hardware counts as a function, and its instances as its uses.
static bool isCallable(const text::WrittenOp &op) {
  return op.symbol != text::noId && !op.isGeneric &&
         (op.isFunction() || op.name == "hw.module" ||
          (op.hasSignature && op.name.find("module") != std::string_view::npos));
}

static void sortByPlace(std::vector<GraphLink> &links) {
  std::ranges::stable_sort(links, {}, [](const GraphLink &link) { return link.span.begin; });
}

passes::Program &DocumentGraph::programOf(const Vertex &vertex) {
  return snapshot.program(*vertex.piece->unit->chunk);
}

callgraph::CallGraph &DocumentGraph::graphOf(const Vertex &vertex) {
  return callgraph::CallGraph::of(programOf(vertex));
}

Vertex &DocumentGraph::vertexOf(Node &node) {
  const auto [entry, isNew] = vertices.try_emplace(&node);
  if (isNew) {
    const text::Span span = snapshot.span(node.op);
    entry->second = {&node, &snapshot.source.pieceAt(span.begin), span, node.name.str()};
  }
  return entry->second;
}

Vertex &DocumentGraph::vertexOf(const text::Piece &broken) {
  const auto [entry, isNew] = vertices.try_emplace(&broken);
  if (isNew)
    entry->second = {
        nullptr, &broken,
        text::Span{broken.head, broken.text.size()}.shifted(snapshot.source.start(broken)),
        text::unquote(broken.nameToken())};
  return entry->second;
}

/// Null unless `op`, in a unit that does not parse, is callable.
Vertex *DocumentGraph::vertexOf(text::OpRef op) {
  if (!op || !isCallable(*op))
    return nullptr;
  const text::Piece &piece = snapshot.source.pieceAt(op.span().begin);
  const text::NameRef symbol{op.index, op->symbol};
  if (isNamedFunction(piece) &&
      symbol.span().begin == snapshot.source.start(piece) + piece.nameOffset)
    return &vertexOf(piece);
  Vertex &vertex = vertices[&*op];
  vertex = {nullptr, &piece, op.span(), text::unquote(symbol->text), op};
  return &vertex;
}

std::vector<GraphLink> DocumentGraph::writtenLinks(Vertex &vertex) {
  std::vector<GraphLink> links;
  const std::vector<text::Name> &names = vertex.written.index->scopes->names;
  for (text::NameRef name{vertex.written.index, vertex.written->firstName};
       name.id < names.size() && name->offset < vertex.written->end; ++name.id) {
    const bool isQualifier = name.id + 1 < names.size() && names[name.id + 1].isMember;
    if (name->kind != text::TokenKind::symbol || name->role != text::Name::Role::use || isQualifier)
      continue;
    const text::NameRef defined = navigator.definition(name);
    if (!defined || defined.isInnerSymbol())
      continue;
    Vertex *target = snapshot.parsed(defined.index->unit) != nullptr ? at(defined.span().begin)
                                                                     : vertexOf(defined.op());
    if (target != nullptr)
      links.push_back({.from = &vertex, .to = target, .span = name.span()});
  }
  return links;
}

std::vector<Vertex *> DocumentGraph::verticesOf(const text::Unit &unit) {
  std::vector<Vertex *> found;
  if (unit.kind != text::UnitKind::ops)
    return found;
  if (passes::ParsedUnit *parsed = snapshot.parsed(unit)) {
    for (Node &node : callgraph::CallGraph::of(snapshot.program(*unit.chunk)).nodesOf(*parsed))
      if (node.op != nullptr)
        found.push_back(&vertexOf(node));
  } else {
    for (const text::Piece *piece : unit.pieces)
      if (isNamedFunction(*piece))
        found.push_back(&vertexOf(*piece));
    const text::UnitIndex &index = navigator.index(unit);
    for (text::OpRef op{&index, 0}; op.id < index.scopes->ops.size(); ++op.id)
      if (Vertex *vertex = vertexOf(op); vertex != nullptr && vertex->written)
        found.push_back(vertex);
    std::ranges::stable_sort(found, {}, [](const Vertex *vertex) { return vertex->span.begin; });
  }
  return found;
}

Vertex *DocumentGraph::at(text::Offset offset) {
  const text::Piece &piece = snapshot.source.pieceAt(offset);
  Vertex *innermost = nullptr;
  for (Vertex *vertex : verticesOf(*piece.unit))
    if (vertex->span.touches(offset))
      innermost = vertex;
  // The indentation before a function counts as part of it.
  const text::Offset head = snapshot.source.start(piece) + piece.head;
  if (innermost == nullptr && offset < head && head < snapshot.source.size() &&
      snapshot.position(offset).line == snapshot.position(head).line)
    return at(head);
  return innermost;
}

std::vector<protocol::Undecided> DocumentGraph::undecidedAt(text::Offset offset) {
  Coverage coverage(snapshot, {offset, offset});
  if (passes::ParsedUnit *unit = snapshot.parsed(*snapshot.source.pieceAt(offset).unit))
    coverage.giveUpUnregistered(*unit);
  return coverage.undecided();
}

/// Goes by the text alone: a name means the function in the same module, unless it follows `::`.
Vertex *DocumentGraph::named(const text::Unit &from, std::string_view name, bool isQualified) {
  for (const text::Piece *piece : from.chunk->definers(text::nameKey('@', name)))
    if (isNamedFunction(*piece) && (piece->unit->parent == from.parent) != isQualified)
      return snapshot.parsed(*piece->unit) != nullptr
                 ? at(snapshot.source.start(*piece) + piece->head)
                 : &vertexOf(*piece);
  return nullptr;
}

GraphLink DocumentGraph::linkOf(Vertex &from, Vertex &to, const callgraph::Edge &edge) {
  const protocol::EdgeKind kind = edge.kind == callgraph::EdgeKind::call ? protocol::EdgeKind::call
                                  : edge.kind == callgraph::EdgeKind::child
                                      ? protocol::EdgeKind::child
                                      : protocol::EdgeKind::reference;
  return {&from, &to, kind, snapshot.span(edge.site), edge.site};
}

std::vector<GraphLink> DocumentGraph::outgoing(Vertex &vertex) {
  std::vector<GraphLink> links;
  const text::Unit &unit = *vertex.piece->unit;
  if (vertex.node != nullptr) {
    for (const callgraph::Edge &edge : graphOf(vertex).edges(*vertex.node)) {
      Vertex *target = edge.target != nullptr ? &vertexOf(*edge.target) : nullptr;
      if (edge.notParsed)
        target = named(unit, edge.name.getLeafReference().getValue(),
                       !edge.name.getNestedReferences().empty());
      if (target != nullptr)
        links.push_back(linkOf(vertex, *target, edge));
    }
    sortByPlace(links);
    return links;
  }
  if (vertex.written)
    return writtenLinks(vertex);
  const text::Piece &piece = *vertex.piece;
  const text::Offset start = snapshot.source.start(piece);
  text::Lexer lexer(piece.text, piece.head);
  for (text::Token token = lexer.nextCode(); token.kind != text::TokenKind::end;
       token = lexer.nextCode()) {
    if (token.kind != text::TokenKind::symbol || token.offset == piece.nameOffset)
      continue;
    const bool isQualified = std::string_view(piece.text).substr(0, token.offset).ends_with("::");
    if (Vertex *target = named(unit, text::unquote(token.text), isQualified))
      links.push_back({.from = &vertex, .to = target, .span = token.span().shifted(start)});
  }
  return links;
}

std::vector<GraphLink> DocumentGraph::incoming(Vertex &vertex) {
  std::vector<GraphLink> links;
  if (vertex.node != nullptr) {
    const callgraph::Users &users = graphOf(vertex).users(*vertex.node);
    for (const callgraph::Use &use : users.uses)
      if (use.user->op != nullptr)
        links.push_back(linkOf(vertexOf(*use.user), vertex, *use.edge));
  }
  llvm::SmallSetVector<const text::Unit *, 8> units;
  for (const text::Piece *piece :
       snapshot.source.symbolMentions(*vertex.piece->unit->chunk, text::nameKey('@', vertex.name)))
    if (piece->unit->kind == text::UnitKind::ops &&
        (vertex.node == nullptr || snapshot.parsed(*piece->unit) == nullptr))
      units.insert(piece->unit);
  for (const text::Unit *unit : units)
    for (Vertex *user : verticesOf(*unit))
      for (const GraphLink &link : outgoing(*user))
        if (link.to == &vertex)
          links.push_back(link);
  sortByPlace(links);
  return links;
}

text::Span DocumentGraph::nameSpan(const Vertex &vertex) {
  if (vertex.written)
    return text::NameRef{vertex.written.index, vertex.written->symbol}.span();
  const text::Piece &piece = *vertex.piece;
  const text::Span symbol = text::Span{piece.nameOffset, piece.nameOffset + piece.nameSize}.shifted(
      snapshot.source.start(piece));
  const bool isItsOwn =
      vertex.span.contains(symbol.begin) && piece.shape.defines == text::nameKey('@', vertex.name);
  return isItsOwn || vertex.node == nullptr ? symbol : snapshot.nameSpan(vertex.node->op);
}

std::vector<Vertex *> endsOfCalls(llvm::ArrayRef<GraphLink> links, Vertex *GraphLink::*end) {
  llvm::SetVector<Vertex *> ends;
  for (const GraphLink &link : links)
    if (link.kind == protocol::EdgeKind::call)
      ends.insert(link.*end);
  return {ends.begin(), ends.end()};
}

} // namespace irlens::calls
