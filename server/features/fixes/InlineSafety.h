#pragma once

#include "server/ir/Snapshot.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::fixes {

/// Whether the callee's body is the code that the call runs, and would mean the same in `caller`.
/// An attribute or an op that is not known to allow that is a no. The stack and debug info are
/// judged apart.
bool keepsMeaningInCaller(Snapshot &snapshot, mlir::CallOpInterface call, mlir::Operation *caller,
                          mlir::Operation *callee);

/// Whether `op` is an `llvm.call` that is marked `tail`.
bool isTailCall(mlir::Operation *op);

} // namespace irlens::fixes
