#pragma once

#include "passes/callgraph/CallGraph.h"

#include "llvm/ADT/SCCIterator.h"

namespace irlens::passes::callgraph {
namespace detail {

/// A graph that unfolds as it is searched.
template <typename Vertex>
struct Unfolding {
  struct Cell {
    Vertex *vertex = nullptr;
    Unfolding *graph = nullptr;
    std::optional<std::vector<Cell *>> next;

    std::vector<Cell *> &successors() {
      if (!next)
        next = graph->cellsOf(graph->successors(*vertex));
      return *next;
    }
  };

  std::vector<Cell *> cellsOf(llvm::ArrayRef<Vertex *> vertices) {
    std::vector<Cell *> found;
    found.reserve(vertices.size());
    for (Vertex *vertex : vertices)
      found.push_back(&cells.try_emplace(vertex, Cell{vertex, this}).first->second);
    return found;
  }

  struct Traits {
    using NodeRef = Cell *;
    using ChildIteratorType = typename std::vector<Cell *>::iterator;
    static Cell *getEntryNode(Cell *entry) { return entry; }
    static ChildIteratorType child_begin(Cell *cell) { return cell->successors().begin(); }
    static ChildIteratorType child_end(Cell *cell) { return cell->successors().end(); }
  };

  llvm::function_ref<std::vector<Vertex *>(Vertex &)> successors;
  std::unordered_map<Vertex *, Cell> cells;
};

} // namespace detail

/// The SCCs of the part of a graph that `roots` reach, callees first. They and their members come
/// in the order in which `llvm::scc_iterator` gives them, which decides what the inliner does.
/// `successors` is asked once for each vertex, none of which may be null.
template <typename Vertex, typename Successors>
std::vector<std::vector<Vertex *>> findComponents(llvm::ArrayRef<Vertex *> roots,
                                                  Successors &&successors) {
  using Graph = detail::Unfolding<Vertex>;
  Graph graph{successors};
  typename Graph::Cell entry{nullptr, &graph, graph.cellsOf(roots)};
  std::vector<std::vector<Vertex *>> components;
  using Search = llvm::scc_iterator<typename Graph::Cell *, typename Graph::Traits>;
  for (Search search = Search::begin(&entry); (*search).front() != &entry; ++search) {
    std::vector<Vertex *> &members = components.emplace_back();
    for (const auto *cell : *search)
      members.push_back(cell->vertex);
  }
  return components;
}

/// The SCCs that `roots` reach through the callables that `admits`.
inline std::vector<Component> findComponents(CallGraph &graph, llvm::ArrayRef<Node *> roots,
                                             llvm::function_ref<bool(Node *)> admits) {
  return findComponents(roots, [&](Node &node) {
    std::vector<Node *> next;
    for (const Edge &edge : graph.edges(node))
      if (edge.ordersVisits() && admits(edge.target))
        next.push_back(edge.target);
    return next;
  });
}

} // namespace irlens::passes::callgraph
