#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// Whether the reason for a call that is over the budget must give the size, which takes inlining.
enum class Estimates : std::uint8_t { required, optional };

/// The verdicts on `calls` of `caller`, if each can be told without inlining anything; their
/// `exposed` lists are left empty, and they put no alloca into a loop. That is so for most calls
/// in compiled C and C++, where hints would otherwise inline thousands of ops at each keystroke.
std::optional<std::vector<CallRecord>> evidentVerdicts(Program &program, const Options &options,
                                                       Node &caller,
                                                       llvm::ArrayRef<mlir::Operation *> calls,
                                                       Estimates estimates);

} // namespace irlens::passes::inlining
