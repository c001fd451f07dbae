#pragma once

#include "passes/inlining/Result.h"

#include "mlir/Interfaces/CallInterfaces.h"

#include "llvm/ADT/DenseSet.h"

namespace irlens::passes::inlining {

/// Null for an op whose origin was dropped.
const Site *siteOf(const Result &result, mlir::Operation *op);

/// The resident calls that were inlined to bring the op, outermost first. Takes `keepsOrigins`.
std::vector<mlir::Operation *> callsBehind(const Site &site);

/// The working copies of one result, and the record of where their ops came from.
class WorkingCopies {
public:
  /// Copies the outermost callables `members` into `result`.
  WorkingCopies(Program &program, llvm::ArrayRef<Node *> members, Result &result);
  WorkingCopies(const WorkingCopies &) = delete;
  WorkingCopies &operator=(const WorkingCopies &) = delete;
  ~WorkingCopies();

  struct Target {
    Node *node = nullptr;
    bool notParsed = false;
  };
  /// What `name` means to an op of a working copy.
  Target resolve(mlir::Operation *op, mlir::SymbolRefAttr name);
  /// The callable of which `op` is the working copy, if any.
  Node *nodeOf(mlir::Operation *op) const { return nodes.lookup(op); }
  /// Makes up a record for a call that a pass created.
  CallRecord &recordOf(mlir::Operation *call, Node &caller);

  /// Counts the ops of a function, and gives the discardable definitions that it names.
  NamedCallables survey(Function &function);
  void addUsage(mlir::Operation *op, std::vector<Node *> &used);

  /// Replaces `call` with a copy of `callee`, which belongs to `source`. The call must be legal,
  /// but can still fail on types. `onBlocks` sees the new blocks before they are merged with their
  /// neighbours.
  bool splice(mlir::CallOpInterface call, const Result &source, const Function &callee,
              bool dynamic,
              llvm::function_ref<void(llvm::iterator_range<mlir::Region::iterator>)> onBlocks);

private:
  void copyIn(Node &member);
  mlir::Block *shellFor(mlir::Operation *scope);
  Site &tag(mlir::Operation *op, const Site &site, Node &owner);
  bool mayNameSymbols(mlir::Operation *op) const;

  Program &program;
  callgraph::CallGraph &graph;
  Result &result;
  /// The location for each site number.
  std::vector<mlir::Location> &tags;
  llvm::SmallDenseMap<mlir::Operation *, Node *, 2> nodes;
  llvm::SmallDenseMap<mlir::Operation *, mlir::Block *, 2> shells;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>, Target> targets;
  /// The resident symbols that the shells have a copy of.
  llvm::DenseSet<mlir::Operation *> declared;
  std::vector<mlir::Operation *> declarations;
};

} // namespace irlens::passes::inlining
