#pragma once

#include "server/features/fixes/Rewriter.h"

namespace irlens::fixes {

/// If `op` is a call that a copy of its callee's text is proved to stand for, that callee.
mlir::Operation *inlinableCallee(Snapshot &snapshot, mlir::Operation *op);

/// Puts the text of the callee's body in the place of the call, or makes no edit at all.
void inlineCall(Snapshot &snapshot, Rewriter &rewriter, mlir::Operation *call,
                mlir::Operation *callee);

} // namespace irlens::fixes
