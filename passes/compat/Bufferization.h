/// MLIR's bufferization, where the way to run it differs between versions.
#pragma once

#include "llvm/Support/LogicalResult.h"

namespace mlir {
class Operation;
namespace bufferization {
class AnalysisState;
} // namespace bufferization
} // namespace mlir

namespace irlens::compat {

/// Adds a `bufferization.alloc_tensor` wherever a tensor in `op` needs a buffer of its own.
llvm::LogicalResult insertTensorCopies(mlir::Operation *op,
                                       const mlir::bufferization::AnalysisState &state);

} // namespace irlens::compat
