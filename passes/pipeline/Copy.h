#pragma once

namespace mlir {
class IRMapping;
class Operation;
} // namespace mlir

namespace irlens::passes::pipeline {

/// As `Operation::clone`, but the uses of each value and block stay in their order, on which the
/// output of a pass may depend.
mlir::Operation *exactCopy(mlir::Operation *root, mlir::IRMapping &copies);

} // namespace irlens::passes::pipeline
