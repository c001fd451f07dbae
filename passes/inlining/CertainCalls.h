#pragma once

#include "passes/inlining/Inliner.h"

namespace irlens::passes::inlining {

/// The verdicts on `calls`, if each is certain to run and takes in a callee that calls nothing.
/// No simplification can remove such a call, so the caller is not simplified, and has no budget.
/// Model dumps are one huge function of such calls. For the default options.
std::optional<std::vector<CallRecord>> inlineCertainCalls(Program &program, Inliner &inliner,
                                                          Node &caller,
                                                          llvm::ArrayRef<mlir::Operation *> calls);

} // namespace irlens::passes::inlining
