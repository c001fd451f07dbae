#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// What is inlined in one step: the outermost callables of an SCC, and all that is inside them.
struct Group {
  /// The last member is where MLIR's search enters.
  std::vector<Node *> members;
  /// The SCCs of all their callables, in the order in which MLIR visits them.
  std::vector<callgraph::Component> schedule;
};

/// An answer to an `SccInput`.
struct SccAnswer {
  std::uint64_t value = 0;
  Result *body = nullptr;
};

struct SccSetting {
  Program &program;
  const Group &group;
  /// The counts of uses as they stand before the group. Null if its members stay whatever happens,
  /// or if it has just one, whose going makes no difference to any other body.
  UseLedger *ledger = nullptr;
  llvm::function_ref<SccAnswer(SccInput::Kind, Node &)> ask;
  /// Makes sure that a decided result has its bodies, until the next `ask` or `load`.
  llvm::function_ref<void(Result &)> load;
};

/// What the budget counts for an inlined callee: the call and one terminator are gone.
inline std::uint64_t sizeAdded(std::uint64_t calleeSize) {
  return std::max<std::uint64_t>(calleeSize, 2) - 2;
}

/// Simplifies and inlines copies of the group under `result.options`, as `mlir-opt --inline` does.
void inlineGroup(const SccSetting &setting, Result &result);
/// Gives what can be said of the group without running anything, and `why` for the rest.
void abandonGroup(const SccSetting &setting, Reason why, Result &result);

} // namespace irlens::passes::inlining
