#pragma once

#include "passes/bufferization/Result.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace irlens::passes::bufferization {

/// By the callee's name.
using Summaries = llvm::DenseMap<mlir::StringAttr, const CalleeAccesses *>;

/// Runs MLIR's analysis on a copy of one `func.func`. The work is at most linear in its size.
FunctionResult runOneShot(mlir::Operation *function, const Summaries &callees,
                          const Options &options);

} // namespace irlens::passes::bufferization
