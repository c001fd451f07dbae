#pragma once

namespace mlir {
class Value;
} // namespace mlir

namespace irlens::passes {

/// Whether `address` is in a slot that rustc fills only so that a debugger can show a variable. The
/// program uses the variable's value directly, so a store there is no fault of the source, and
/// without it a debugger would show garbage.
bool isInDebugSpill(mlir::Value address);

} // namespace irlens::passes
