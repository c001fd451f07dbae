#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// Whether a callable with a body has only ops of the LLVM dialect, and no nested regions.
bool isPlainLlvm(Node &function);

/// The verdicts on `calls` of `caller`, if each can be told without inlining anything; their
/// `exposed` lists are left empty, and they put no alloca into a loop. That is so for most calls
/// in compiled C and C++, where hints would otherwise inline thousands of ops at each keystroke.
std::optional<std::vector<Call>> evidentVerdicts(Program &program, const Options &options,
                                                 Node &caller,
                                                 llvm::ArrayRef<mlir::Operation *> calls);

} // namespace irlens::passes::inlining
