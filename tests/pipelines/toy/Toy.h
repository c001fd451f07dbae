/// A dialect and passes that stand for a user's own.
#pragma once

#include "mlir/IR/Dialect.h"

namespace toy {

/// Has one pure op: `%b = toy.twice %a : i32`.
struct ToyDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  explicit ToyDialect(mlir::MLIRContext *context);
  static llvm::StringRef getDialectNamespace() { return "toy"; }
};

/// `toy-act{do=...}` does what a real pass might: `remark`, `fail`, `print`, `thread`, `crash`,
/// `hang`, or `spawn`, which fails unless it can start a process.
void registerPasses();

} // namespace toy
