#pragma once

#include "server/ir/foreign/ForeignOps.h"

namespace irlens::ir {

/// Adds what the op's `.td` record says, if there is one. The record may be of another version than
/// the compiler, so its effects count only if they agree with those that `traits` has by then.
void addFromRecord(mlir::Operation *op, llvm::StringRef name, OpTraits &traits);

} // namespace irlens::ir
