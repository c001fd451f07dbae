#pragma once

#include "passes/common/Program.h"

namespace irlens::passes {

/// Whether two resident ops of one function never touch a byte that either writes, because they use
/// different objects or disjoint parts of one. False when unsure, as for a call. Two ops of one
/// block are compared within one run of that block.
bool touchDifferentMemory(Program &program, mlir::Operation *first, mlir::Operation *second);

} // namespace irlens::passes
