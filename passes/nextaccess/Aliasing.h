/// Which memory a pointer or memref names. Everything that goes in is resident, and the work is
/// cached per unit.
#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

namespace irlens::passes {

/// The allocations, arguments and addresses of globals that `address` may be derived from, seen
/// through views, casts, address arithmetic, selects and block arguments. Empty if it may also come
/// from somewhere that cannot be traced, such as a pointer that was loaded.
llvm::SmallVector<mlir::Value, 2> underlyingObjects(Program &program, mlir::Value address);

/// Whether two ops of one function can never touch the same byte, because they use different
/// objects or disjoint parts of one. False when unsure, as for a call or an op with regions.
bool touchDifferentMemory(Program &program, mlir::Operation *first, mlir::Operation *second);

} // namespace irlens::passes
