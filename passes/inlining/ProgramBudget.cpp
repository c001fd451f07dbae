#include "passes/inlining/ProgramBudget.h"

#include "passes/callgraph/Components.h"
#include "passes/inlining/Legality.h"
#include "passes/inlining/SccRun.h"

namespace irlens::passes::inlining {
namespace {

/// Inlining may copy this many ops for each that is written, on top of `calleeBudget`.
constexpr std::uint64_t copiesPerOp = 32;
constexpr std::uint32_t lowestLimit = 1000;

/// What inlining a function would come to if nothing were simplified, and no cycle followed.
struct Estimate {
  std::uint64_t written = 0;
  std::uint64_t size = 0;
  /// The sizes of the callees that the function takes in.
  std::vector<std::uint64_t> callees;
};

/// Kept with a node.
struct WrittenSize {
  std::uint64_t ops = 0;
};

/// Kept with a program.
struct LastAnswer {
  std::optional<Options> asked;
  std::optional<std::uint32_t> growthLimit;
};

std::uint64_t writtenSize(Node &node) {
  const auto count = [&](WrittenSize &size) {
    node.body->walk([&](mlir::Operation *) { ++size.ops; });
  };
  return node.caches.get<WrittenSize>(DependsOn::owner(), count).ops;
}

llvm::DenseMap<Node *, Estimate> estimateAll(Program &program, const Options &options) {
  callgraph::CallGraph &graph = callgraph::CallGraph::of(program);
  std::vector<Node *> functions;
  for (ParsedUnit *unit : program.units())
    for (Node &node : graph.nodesOf(*unit))
      if (node.body != nullptr)
        functions.push_back(&node);

  const Legality legality(&program.context());
  llvm::DenseMap<Node *, Estimate> estimates;
  const auto calleesFirst =
      callgraph::findComponents(graph, functions, [](Node *) { return true; });
  for (const callgraph::Component &members : calleesFirst) {
    std::vector<Estimate> found;
    for (Node *node : members) {
      Estimate &own = found.emplace_back(Estimate{writtenSize(*node), writtenSize(*node)});
      for (const callgraph::Edge &edge : graph.edges(*node)) {
        const auto callee = estimates.find(edge.target);
        if (edge.kind != callgraph::EdgeKind::call || callee == estimates.end() ||
            refuseByForm(edge.site, edge.target) || legality.ofCall(edge.site, edge.target->op))
          continue;
        const std::uint64_t size = callee->second.size;
        if (options.threshold && size * 100 > *options.threshold * own.size)
          continue;
        own.callees.push_back(size);
        own.size = std::min<std::uint64_t>(own.size + sizeAdded(size), UINT32_MAX);
      }
    }
    for (const auto &[node, estimate] : llvm::zip(members, found))
      estimates[node] = std::move(estimate);
  }
  return estimates;
}

std::uint64_t copiedUnder(std::uint32_t limit, const Estimate &function) {
  std::uint64_t copied = 0;
  for (const std::uint64_t callee : function.callees)
    if (copied + callee <= limit)
      copied += callee;
  return copied;
}

std::optional<std::uint32_t> findGrowthLimit(Program &program, const Options &options) {
  const llvm::DenseMap<Node *, Estimate> estimates = estimateAll(program, options);
  const auto isAffordable = [&](std::uint32_t limit) {
    std::uint64_t allowed = options.calleeBudget();
    std::uint64_t copied = 0;
    for (const Estimate &function : llvm::make_second_range(estimates)) {
      allowed += copiesPerOp * function.written;
      copied += copiedUnder(limit, function);
    }
    return copied <= allowed;
  };
  // The limit falls by halves so that edits seldom change it: a change has everything inlined anew.
  std::uint32_t limit = options.budget;
  while (limit / 2 >= lowestLimit && !isAffordable(limit))
    limit /= 2;
  return limit < options.budget ? std::optional(limit) : std::nullopt;
}

} // namespace

Options forWholeProgram(Program &program, Options options) {
  auto &last = program.caches().get<LastAnswer>(DependsOn::program(program));
  if (last.asked != options)
    last = {options, findGrowthLimit(program, options)};
  options.growthLimit = last.growthLimit;
  return options;
}

} // namespace irlens::passes::inlining
