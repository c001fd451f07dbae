#include "passes/compat/Bufferization.h"

#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "llvm/Config/llvm-config.h"

namespace irlens::compat {

llvm::LogicalResult insertTensorCopies(mlir::Operation *op,
                                       const mlir::bufferization::AnalysisState &state) {
#if LLVM_VERSION_MAJOR >= 21
  return mlir::bufferization::insertTensorCopies(op, state,
                                                 mlir::bufferization::BufferizationState());
#else
  return mlir::bufferization::insertTensorCopies(op, state);
#endif
}

} // namespace irlens::compat
