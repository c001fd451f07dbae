#pragma once

#include "passes/callgraph/CallGraph.h"
#include "protocol/CallGraph.h"
#include "server/ir/Snapshot.h"
#include "server/text/Navigator.h"

namespace irlens::calls {

using passes::callgraph::Node;

/// A callable, or the text of a function that has errors.
struct Vertex {
  /// Null if it has errors.
  Node *node = nullptr;
  /// The piece in which it starts.
  const text::Piece *piece = nullptr;
  text::Span span;
  std::string name;
  /// For text that shares its piece with others, as a module in a `firrtl.circuit` does.
  text::OpRef written;
};

/// One op, or in text with errors one name, that leads from one vertex to another.
struct GraphLink {
  Vertex *from = nullptr;
  Vertex *to = nullptr;
  protocol::EdgeKind kind = protocol::EdgeKind::reference;
  text::Span span;
  /// Null in text with errors.
  mlir::Operation *op = nullptr;
};

/// The call graphs of a document's chunks, placed in its text and joined by the functions that do
/// not parse. It parses only what it is asked about, and lasts for one request.
class DocumentGraph {
public:
  explicit DocumentGraph(Snapshot &snapshot) : snapshot(snapshot) {}

  Vertex &vertexOf(Node &node);
  /// In text order.
  std::vector<Vertex *> verticesOf(const text::Unit &unit);
  /// The innermost one around `offset`, if any.
  Vertex *at(text::Offset offset);

  /// The functions around `offset` whose calls are not known.
  std::vector<protocol::Undecided> undecidedAt(text::Offset offset);

  /// Both in text order.
  std::vector<GraphLink> outgoing(Vertex &vertex);
  std::vector<GraphLink> incoming(Vertex &vertex);

  passes::Program &programOf(const Vertex &vertex);
  passes::callgraph::CallGraph &graphOf(const Vertex &vertex);
  /// Its symbol, or else the name of its op.
  text::Span nameSpan(const Vertex &vertex);

private:
  Vertex &vertexOf(const text::Piece &broken);
  Vertex *vertexOf(text::OpRef op);
  std::vector<GraphLink> writtenLinks(Vertex &vertex);
  Vertex *named(const text::Unit &from, std::string_view name, bool isQualified);
  GraphLink linkOf(Vertex &from, Vertex &to, const passes::callgraph::Edge &edge);

  Snapshot &snapshot;
  text::Navigator navigator{snapshot.source};
  /// By node, by piece or by written op.
  std::unordered_map<const void *, Vertex> vertices;
};

/// The distinct vertices at one end of the `call` links, in order of appearance.
std::vector<Vertex *> endsOfCalls(llvm::ArrayRef<GraphLink> links, Vertex *GraphLink::*end);

} // namespace irlens::calls
