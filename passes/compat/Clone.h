/// Copies of ops. MLIR 20's own lose the properties of unregistered ops.
#pragma once

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Operation.h"

namespace irlens::compat {

mlir::Operation *clone(mlir::Operation *op, mlir::IRMapping &mapping);
mlir::Operation *clone(mlir::Operation *op);
mlir::Operation *cloneWithoutRegions(mlir::Operation *op, mlir::IRMapping &mapping);

} // namespace irlens::compat
