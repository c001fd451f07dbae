#pragma once

#include "passes/callgraph/CallGraph.h"
#include "passes/inlining/Refusal.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

namespace irlens::passes::inlining {

/// The questions that MLIR asks of dialects before it inlines, with the op to blame for a no. They
/// change nothing. An instance knows only the dialects loaded before it was made, so do not keep
/// one.
class Legality {
public:
  /// `cloned` is false if the callee's body would be moved.
  explicit Legality(mlir::MLIRContext *context, bool cloned = true)
      : dialects(context), cloned(cloned) {}

  /// What can be told without the callee's body.
  std::optional<Refusal> ofCall(mlir::Operation *call, mlir::Operation *callee) const;
  /// Whether the body's blocks fit into the region around the call.
  static std::optional<Refusal> ofBlocks(mlir::Operation *call, mlir::Region &body);
  std::optional<Refusal> ofBody(mlir::CallOpInterface call, mlir::Region &body) const;
  /// For a dialect whose answers do not depend on the call.
  bool holdsIllegalOp(mlir::Region &body) const;

private:
  Refusal refuse(Refusal::Code code, mlir::Operation *op) const;
  mlir::Operation *firstIllegalOp(mlir::Region &region, mlir::Region *destination,
                                  mlir::IRMapping &arguments) const;

  mlir::InlinerInterface dialects;
  bool cloned;
};

/// Null for an indirect call, and for an op that is no call.
mlir::SymbolRefAttr calleeNameOf(mlir::Operation *op);

/// The inliner's first questions, which ask no dialect. `target` is null if the call leads to no
/// callable.
std::optional<Refusal> refuseByForm(mlir::Operation *call, const callgraph::Node *target);
/// The inliner's next questions, for a `target` with a body, on the call graph before any inlining.
std::optional<Refusal> refuseByRecursion(callgraph::CallGraph &graph, callgraph::Node &caller,
                                         callgraph::Node &target);

/// Why the resident `call` cannot be replaced with a copy of its callee's body as that is written,
/// or nothing if it can. Recursion and size do not count, and types must match exactly.
std::optional<Reason> whyNotInlinable(Program &program, mlir::CallOpInterface call);

} // namespace irlens::passes::inlining
