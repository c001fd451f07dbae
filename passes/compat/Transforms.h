/// MLIR's transformations, where the way to run them differs between versions.
#pragma once

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace mlir {
class FrozenRewritePatternSet;
class InlinerInterface;
} // namespace mlir

namespace irlens::compat {

/// Applies the patterns with the canonicalizer's defaults. As there, not converging is no failure.
void canonicalize(mlir::Operation *op, const mlir::FrozenRewritePatternSet &patterns,
                  mlir::RewriterBase::Listener &listener);

/// Puts a copy of the callee's body in place of the call, which is left for the caller to erase.
mlir::LogicalResult inlineCopy(mlir::InlinerInterface &interface, mlir::CallOpInterface call,
                               mlir::CallableOpInterface callee);

/// Has the optimisation remarks of passes emitted as diagnostics, if this MLIR has such remarks.
void enableRemarks(mlir::MLIRContext &context);

} // namespace irlens::compat
