#pragma once

#include "passes/inlining/SccRun.h"

#include "llvm/ADT/DenseSet.h"

namespace irlens::passes::inlining {

/// For a step's time limit: an inlined op is allowed as long as this much text.
constexpr std::size_t bytesPerOp = 10;

/// Says what `mlir-opt --inline` does, one SCC at a time and only for the SCCs that are asked
/// about. Results are kept with their units, and after an edit are redone only if something that
/// they took has changed. An inliner itself is cheap, and lasts for one revision.
///
/// The bodies of all results do not fit in memory, so some are dropped and made again when needed.
/// Dropping changes no answer: what is undecided depends on a function's own callees alone.
class Inliner {
public:
  Inliner(Program &program, Options options);

  /// For a callable with a body. Costs its callees. The result may lack its bodies and calls.
  const Result &resultOf(Node &node) { return settled(node); }
  /// As `resultOf`, with a decided result's bodies, which last until any inliner is asked again.
  const Result &withBodies(Node &node);
  /// For one of `caller.calls`. Also looks at the direct users of a caller that may be dead. The
  /// calls that the record points to last until the next question to any inliner.
  CallRecord verdictOn(Node &caller, mlir::Operation *call);
  /// Whether the inliner erases the callable for having no uses.
  bool isDead(Node &node);
  /// For callables with a body. A discardable one can cost all its ancestors and their callees.
  std::vector<CallableFate> fates(llvm::ArrayRef<Node *> nodes);

private:
  CallRecord ownVerdictOn(Node &caller, mlir::Operation *call);
  Result *stored(Node &outermost) const;
  Result *current(Node &outermost) const;
  Group groupOf(Node &outermost);
  std::vector<Node *> calleesOf(const Group &group);
  Result &settled(Node &node);
  void withSetting(const Group &group, llvm::function_ref<void(const SccSetting &)> work);
  void settle(const SccSetting &setting, llvm::ArrayRef<Node *> callees);
  bool stillHolds(const Result &result, const SccSetting &setting);
  std::uint64_t fingerprintOf(const Group &group, llvm::ArrayRef<Node *> callees);
  std::shared_ptr<Result> compute(const SccSetting &setting, std::uint64_t fingerprint);
  void makeRoom();
  void load(Result &result);
  void restore(Result &result);
  void redo(Result &result);
  SccAnswer answer(const Group &group, SccInput::Kind kind, Node &node);
  Result &asWritten(Node &outermost);
  UseLedger replay(llvm::ArrayRef<Node *> nodes,
                   llvm::function_ref<bool(const UseLedger &, Node &next)> isDone);

  Program &program;
  callgraph::CallGraph &graph;
  Options options;
  /// The callables whose results are under way.
  llvm::DenseSet<Node *> open;
};

/// Why `node` has this fate.
Reason explain(const CallableFate &fate, const Node &node);

} // namespace irlens::passes::inlining
