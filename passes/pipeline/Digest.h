/// Hashes of IR that can be compared within one context.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"

namespace irlens::passes::pipeline {

/// Of all that is printed, so not of locations or addresses.
llvm::hash_code digest(mlir::Operation *root);

/// Of the op's name, attributes and result types.
llvm::hash_code shallowHash(mlir::Operation *op);

/// Visits the attributes of `root` and of the ops in it, and the elements of those that are arrays.
void forEachAttribute(mlir::Operation *root, llvm::function_ref<void(mlir::Attribute)> visit);

} // namespace irlens::passes::pipeline
