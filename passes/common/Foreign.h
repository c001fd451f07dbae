#pragma once

#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"

namespace irlens::passes {

constexpr llvm::StringLiteral foreignDialect = "irlens_foreign";

/// Only the user's compiler has the op's definition. The op keeps its name and counts as
/// registered, but it has just the traits and interfaces that could be learnt.
inline bool isForeign(mlir::Operation *op) {
  const mlir::Dialect *dialect = op->getDialect();
  return dialect != nullptr && dialect->getNamespace() == foreignDialect;
}

/// By its name, since all foreign ops share one `mlir::Dialect`.
inline llvm::StringRef dialectOf(mlir::Operation *op) {
  return op->getName().getStringRef().split('.').first;
}

/// All that the op's dialect says of it is at hand, so a trait that it lacks does not hold.
inline bool isDefined(mlir::Operation *op) { return op->isRegistered() && !isForeign(op); }

} // namespace irlens::passes
