#pragma once

#include "passes/common/Program.h"
#include "passes/common/Reason.h"
#include "server/compiler/Compiler.h"

namespace irlens::ir {

/// Finds why a compiler keeps a call, by offering it a like call of an empty function, and then of
/// functions that hold one of the callee's ops each. Nothing if it inlines them all.
std::optional<passes::Reason> findObjection(passes::Program &program, compiler::Compiler &compiler,
                                            const std::function<bool()> &proceed,
                                            mlir::Operation *call, mlir::Operation *callee);

} // namespace irlens::ir
