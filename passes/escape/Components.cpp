#include "passes/escape/Components.h"

#include <utility>

namespace irlens::passes::access {

// Tarjan's algorithm. `llvm::scc_iterator` would hash every vertex, and hides the back edges.
Components::Components(Index size, Index roots,
                       llvm::function_ref<llvm::ArrayRef<Index>(Index)> successors)
    : numbers(size, none), inCycle(size), isHeader(size) {
  struct Visit {
    Index vertex;
    Index lowest;
    llvm::ArrayRef<Index> remaining;
  };
  std::vector<Index> entered(size, none);
  llvm::BitVector onPath(size);
  llvm::SmallVector<Visit, 32> path;
  llvm::SmallVector<Index, 32> open;
  Index clock = 0;
  Index count = 0;
  order.reserve(size);

  const auto enter = [&](Index vertex) {
    path.push_back({vertex, entered[vertex] = clock++, successors(vertex)});
    open.push_back(vertex);
    onPath.set(vertex);
  };
  const auto close = [&](Index first) {
    const bool isCycle = open.back() != first || isHeader[first];
    do {
      order.push_back(open.pop_back_val());
      numbers[order.back()] = count;
      inCycle[order.back()] = isCycle;
    } while (order.back() != first);
    ++count;
  };

  for (Index root = 0; root < roots; ++root) {
    if (entered[root] == none)
      enter(root);
    while (!path.empty()) {
      Visit &top = path.back();
      if (top.remaining.empty()) {
        const Visit done = path.pop_back_val();
        onPath.reset(done.vertex);
        if (done.lowest == entered[done.vertex])
          close(done.vertex);
        else
          path.back().lowest = std::min(path.back().lowest, done.lowest);
      } else if (const Index next =
                     std::exchange(top.remaining, top.remaining.drop_front()).front();
                 entered[next] == none) {
        enter(next);
      } else if (numbers[next] == none) {
        top.lowest = std::min(top.lowest, entered[next]);
        if (onPath[next])
          isHeader.set(next);
      }
    }
  }
}

} // namespace irlens::passes::access
