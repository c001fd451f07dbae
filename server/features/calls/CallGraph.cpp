/// `irlens/callGraph`.

#include "passes/callgraph/Components.h"
#include "passes/inlining/Legality.h"
#include "server/features/Features.h"
#include "server/features/calls/DisplayNames.h"
#include "server/features/calls/DocumentGraph.h"
#include "server/features/calls/Verdicts.h"
#include "server/text/Functions.h"

#include "mlir/IR/SymbolTable.h"

#include "llvm/ADT/MapVector.h"

namespace irlens {
namespace calls {
namespace {

namespace callgraph = passes::callgraph;

/// The part of the graph that a request asks for.
struct Subgraph {
  /// True for a vertex that is only there as a neighbour.
  llvm::MapVector<Vertex *, bool> isFrontier;
  std::vector<GraphLink> links;
  Vertex *focus = nullptr;
  bool isWhole = false;
  bool truncated = false;
};

/// A function that a dump cut out of its module has no edges to the callees that were left behind.
void noteMissingCallees(Snapshot &snapshot, DocumentGraph &document, const Vertex &vertex,
                        Coverage &coverage) {
  if (vertex.node == nullptr || vertex.node->body == nullptr ||
      !text::isCutOut(*vertex.piece->unit))
    return;
  vertex.node->body->walk([&](mlir::Operation *op) {
    const mlir::SymbolRefAttr callee = inlining::calleeNameOf(op);
    if (!callee || !document.programOf(vertex).lookup(op, callee).notParsed)
      return mlir::WalkResult::advance();
    coverage.giveUp(vertex.span,
                    {passes::NoAnswer::notParsed,
                     *whyCalleeIsUnread(snapshot, {passes::NoAnswer::notParsed, "", op}),
                     snapshot.range(op)},
                    "its callees");
    return mlir::WalkResult::interrupt();
  });
}

Subgraph selectRange(Snapshot &snapshot, DocumentGraph &document, text::Span selection,
                     Coverage &coverage) {
  Subgraph subgraph{.isWhole = selection.size() == snapshot.source.size()};
  // Parses them on all cores, rather than one by one as edges lead to them.
  snapshot.forEachUnit(selection, [&](passes::Program &, passes::ParsedUnit &unit) {
    coverage.giveUpUnregistered(unit);
  });
  coverage.giveUpUnread();
  const std::vector<const text::Unit *> units = snapshot.source.unitsIn(selection);
  for (std::size_t i = 0; i < units.size() && snapshot.checkpoint(i, units.size()); ++i) {
    for (Vertex *vertex : document.verticesOf(*units[i])) {
      const bool isSelected = selection.contains(vertex->span.begin);
      if (isSelected)
        subgraph.isFrontier[vertex] = false;
      for (const GraphLink &link : document.outgoing(*vertex)) {
        if (!isSelected && !selection.contains(link.span.begin))
          continue;
        subgraph.links.push_back(link);
        subgraph.isFrontier.insert({link.from, true});
        subgraph.isFrontier.insert({link.to, true});
      }
    }
  }
  return subgraph;
}

/// False if there is no room for it.
bool addNeighbour(Subgraph &subgraph, Vertex &vertex, const protocol::CallGraphParams &params) {
  if (subgraph.isFrontier.size() >=
      params.maxNodes.value_or(protocol::CallGraphParams::defaultMaxNodes)) {
    subgraph.truncated = true;
    return false;
  }
  subgraph.isFrontier[&vertex] = true;
  return true;
}

Subgraph selectNeighbourhood(DocumentGraph &document, Vertex &focus,
                             const protocol::CallGraphParams &params) {
  Subgraph subgraph{.focus = &focus};
  subgraph.isFrontier[&focus] = false;
  const auto widen = [&](std::vector<Vertex *> &ring, bool downwards) {
    for (Vertex *vertex : std::exchange(ring, {})) {
      for (const GraphLink &link :
           downwards ? document.outgoing(*vertex) : document.incoming(*vertex)) {
        Vertex *other = downwards ? link.to : link.from;
        if (subgraph.isFrontier.contains(other))
          continue;
        if (!addNeighbour(subgraph, *other, params))
          return;
        ring.push_back(other);
      }
      subgraph.isFrontier[vertex] = false;
    }
  };
  std::vector<Vertex *> callees{&focus};
  std::vector<Vertex *> callers{&focus};
  for (std::uint32_t left = params.depth.value_or(protocol::CallGraphParams::defaultDepth);
       left > 0 && !subgraph.truncated && !(callees.empty() && callers.empty()); --left) {
    widen(callees, true);
    widen(callers, false);
  }
  return subgraph;
}

/// The units that could share an SCC with one of `vertices`, going by the names in their text.
/// This spares parsing all that the vertices call.
llvm::DenseSet<const passes::ParsedUnit *> unitsOnCycles(Snapshot &snapshot,
                                                         llvm::ArrayRef<Vertex *> vertices) {
  std::vector<const text::Unit *> roots;
  for (const Vertex *vertex : vertices)
    roots.push_back(vertex->piece->unit);
  const auto namedBy = [](const text::Unit &unit) {
    std::vector<const text::Unit *> named;
    for (const text::Piece *piece : unit.pieces)
      for (const text::NameKey symbol : piece->symbols)
        for (const text::Piece *definer : unit.chunk->definers(symbol))
          if (definer->shape.kind == text::PieceKind::function)
            named.push_back(definer->unit);
    return named;
  };
  const llvm::DenseSet<const text::Unit *> isRoot(roots.begin(), roots.end());
  llvm::DenseSet<const passes::ParsedUnit *> units;
  for (const auto &component : callgraph::findComponents<const text::Unit>(roots, namedBy))
    if (llvm::any_of(component, [&](const text::Unit *unit) { return isRoot.contains(unit); }))
      for (const text::Unit *unit : component)
        units.insert(snapshot.parsed(*unit));
  return units;
}

/// Goes along calls from the focus, so that what fits of a large SCC hangs together.
void addRestOfScc(Snapshot &snapshot, DocumentGraph &document, Subgraph &subgraph,
                  const protocol::CallGraphParams &params) {
  Vertex *focus = subgraph.focus;
  if (focus->node == nullptr || focus->node->body == nullptr)
    return;
  const auto units = unitsOnCycles(snapshot, focus);
  const auto components = findComponents(document.graphOf(*focus), focus->node,
                                         [&](Node *node) { return units.contains(node->unit); });
  llvm::DenseSet<Node *> unvisited(components.back().begin(), components.back().end());
  std::vector<Vertex *> queue{focus};
  for (std::size_t next = 0; next < queue.size(); ++next)
    for (const GraphLink &link : document.outgoing(*queue[next])) {
      if (!unvisited.erase(link.to->node))
        continue;
      if (!subgraph.isFrontier.contains(link.to) && !addNeighbour(subgraph, *link.to, params))
        return;
      queue.push_back(link.to);
    }
}

void addLinksWithin(DocumentGraph &document, Subgraph &subgraph) {
  for (Vertex *vertex : llvm::make_first_range(subgraph.isFrontier))
    for (const GraphLink &link : document.outgoing(*vertex))
      if (subgraph.isFrontier.contains(link.to))
        subgraph.links.push_back(link);
}

class Writer {
public:
  Writer(Snapshot &snapshot, DocumentGraph &document, Coverage &coverage, Subgraph subgraph)
      : snapshot(snapshot), document(document), coverage(coverage), subgraph(std::move(subgraph)) {}

  protocol::CallGraphResult write(const std::optional<inlining::Options> &verdictsUnder) {
    llvm::append_range(vertices, llvm::make_first_range(subgraph.isFrontier));
    std::ranges::sort(vertices, {}, [](const Vertex *vertex) { return vertex->span.begin; });
    for (Vertex *vertex : vertices)
      addNode(*vertex);
    std::ranges::stable_sort(subgraph.links, {},
                             [&](const GraphLink &link) { return ids[link.from]; });
    for (std::size_t i = 0; i < subgraph.links.size(); ++i) {
      if (verdictsUnder && !snapshot.checkpoint(i, subgraph.links.size()))
        break;
      addLink(subgraph.links[i], verdictsUnder);
    }
    addSccs();
    addDisplayNames(result);
    result.undecided = coverage.givenUp();
    if (subgraph.focus != nullptr)
      result.focus = ids[subgraph.focus];
    if (subgraph.truncated)
      result.truncated = true;
    return std::move(result);
  }

private:
  static std::vector<std::string> scopeOf(const Node &node, mlir::Operation *root) {
    std::vector<std::string> names;
    for (mlir::Operation *table = node.scope; table != nullptr && table != root;
         table = table->getParentWithTrait<mlir::OpTrait::SymbolTable>()) {
      const auto name = table->getAttrOfType<mlir::StringAttr>("sym_name");
      names.insert(names.begin(), name ? name.str() : "");
    }
    return names;
  }

  void addNode(Vertex &vertex) {
    const auto id = static_cast<std::uint32_t>(result.nodes.size());
    ids[&vertex] = id;
    protocol::CallGraphNode &node = result.nodes.emplace_back(
        protocol::CallGraphNode{id, vertex.name, snapshot.range(vertex.span)});
    if (subgraph.isFrontier[&vertex])
      node.frontier = true;
    else
      noteMissingCallees(snapshot, document, vertex, coverage);
    if (vertex.node == nullptr) {
      node.notParsed = true;
      return;
    }
    node.declaration = vertex.node->body == nullptr;
    node.reachable = document.graphOf(vertex).isReachable(*vertex.node);
    if (auto scope = scopeOf(*vertex.node, document.programOf(vertex).root()); !scope.empty())
      node.scope = std::move(scope);
  }

  void addLink(const GraphLink &link, const std::optional<inlining::Options> &verdictsUnder) {
    const auto [index, isNew] =
        edgeIndices.try_emplace({ids[link.from], ids[link.to], link.kind}, result.edges.size());
    if (isNew)
      result.edges.push_back({ids[link.from], ids[link.to], link.kind});
    protocol::CallGraphEdge &edge = result.edges[index->second];
    edge.ranges.push_back(snapshot.range(link.span));
    if (!verdictsUnder || link.kind != protocol::EdgeKind::call)
      return;
    const text::Span selection = subgraph.isWhole ? snapshot.selection(std::nullopt) : link.span;
    const inlining::CallRecord call =
        inlinerFor(document.programOf(*link.from), purposeOf(snapshot, selection), *verdictsUnder)
            .verdictOn(*link.from->node, link.op);
    noteTrouble(snapshot, coverage, call);
    if (isNew)
      edge.verdicts.emplace();
    edge.verdicts->push_back({outcomeOf(call), reasonFor(snapshot, call)});
  }

  void addSccs() {
    llvm::MapVector<callgraph::CallGraph *, std::vector<Node *>> bodies;
    llvm::DenseMap<Node *, std::uint32_t> idOfNode;
    for (Vertex *vertex : vertices) {
      if (vertex->node == nullptr || vertex->node->body == nullptr) {
        result.sccs.push_back({{ids[vertex]}});
      } else {
        bodies[&document.graphOf(*vertex)].push_back(vertex->node);
        idOfNode[vertex->node] = ids[vertex];
      }
    }
    const auto units =
        unitsOnCycles(snapshot, subgraph.isWhole ? std::vector<Vertex *>() : vertices);
    const auto admits = [&](Node *node) { return subgraph.isWhole || units.contains(node->unit); };
    for (const auto &[graph, roots] : bodies) {
      for (const callgraph::Component &component : findComponents(*graph, roots, admits)) {
        protocol::CallGraphScc scc{.recursive = graph->isRecursive(component)};
        for (Node *member : component)
          if (const auto id = idOfNode.find(member); id != idOfNode.end())
            scc.nodes.push_back(id->second);
        std::ranges::sort(scc.nodes);
        if (scc.nodes.size() < component.size())
          scc.omitted = component.size() - scc.nodes.size();
        if (!scc.nodes.empty())
          result.sccs.push_back(std::move(scc));
      }
    }
  }

  Snapshot &snapshot;
  DocumentGraph &document;
  Coverage &coverage;
  Subgraph subgraph;
  std::vector<Vertex *> vertices;
  llvm::DenseMap<Vertex *, std::uint32_t> ids;
  std::map<std::tuple<std::uint32_t, std::uint32_t, protocol::EdgeKind>, std::size_t> edgeIndices;
  protocol::CallGraphResult result{snapshot.version};
};

protocol::Expected<protocol::CallGraphResult> callGraph(Snapshot &snapshot,
                                                        const protocol::CallGraphParams &params) {
  std::optional<inlining::Options> verdictsUnder;
  if (params.verdicts.value_or(false)) {
    verdictsUnder = optionsFor(snapshot, params.options);
    if (const std::optional<protocol::Error> error = checkOptions(*verdictsUnder))
      return *error;
  }
  DocumentGraph document(snapshot);
  const text::Span selection = snapshot.selection(params.position ? std::nullopt : params.range);
  Coverage coverage(snapshot, selection);
  Subgraph subgraph;
  if (!params.position) {
    subgraph = selectRange(snapshot, document, selection, coverage);
  } else if (Vertex *focus = document.at(snapshot.offset(*params.position))) {
    subgraph = selectNeighbourhood(document, *focus, params);
    if (params.wholeScc.value_or(false))
      addRestOfScc(snapshot, document, subgraph, params);
    addLinksWithin(document, subgraph);
    for (const Vertex *vertex : llvm::make_first_range(subgraph.isFrontier))
      if (vertex->node == nullptr)
        coverage.giveUp(vertex->span, gapOf(snapshot, *vertex->piece->unit));
  } else {
    return protocol::CallGraphResult{.version = snapshot.version,
                                     .undecided =
                                         document.undecidedAt(snapshot.offset(*params.position))};
  }
  return Writer(snapshot, document, coverage, std::move(subgraph)).write(verdictsUnder);
}

} // namespace
} // namespace calls

void addCallGraph(MethodTable &methods) {
  methods.add("irlens/callGraph", Lane::analyser, calls::callGraph);
}

} // namespace irlens
