#pragma once

#include "passes/common/Foreign.h"
#include "passes/compat/Symbols.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace irlens::passes {

/// A function, or what is probably one: an op of an unregistered dialect that has a symbol's name.
inline bool isFunctionLike(mlir::Operation *op) {
  if (isDefined(op))
    return llvm::isa<mlir::FunctionOpInterface>(op);
  return op->getNumRegions() != 0 && compat::hasSymbolName(op);
}

} // namespace irlens::passes
