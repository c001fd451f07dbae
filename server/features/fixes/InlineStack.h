/// A callee's allocas end when it returns. In a copy of its body they last as long as the caller.
#pragma once

#include "passes/common/Program.h"

namespace irlens::fixes {

/// Whether the callee's allocas can join the caller's frame: each has a fixed size and runs once,
/// they are small, and no recursion multiplies them.
bool fitsInFrame(passes::Program &program, mlir::Operation *call, mlir::Operation *caller,
                 mlir::Operation *callee);

/// The callee's ops that must go to the caller's entry block, in text order: its allocas and their
/// sizes. None if the call is in that block.
llvm::SmallVector<mlir::Operation *> opsForEntry(mlir::Operation *call, mlir::Operation *caller,
                                                 mlir::Operation *callee);

/// The op of the caller's entry block before which they go.
mlir::Operation *placeInEntry(mlir::Operation *caller);

} // namespace irlens::fixes
