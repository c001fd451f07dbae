#pragma once

#include "server/features/fixes/FixType.h"
#include "server/features/fixes/Rewriter.h"

namespace irlens::fixes {

extern const FixType inlineCallFix;

/// Puts the text of the callee's body in the place of the call, or makes no edit at all.
void inlineCall(Snapshot &snapshot, Rewriter &rewriter, mlir::Operation *call,
                mlir::Operation *callee);

} // namespace irlens::fixes
