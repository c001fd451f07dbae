#pragma once

#include "llvm/Config/llvm-config.h"

namespace irlens::compat {

/// The major version of the MLIR that is linked.
constexpr int mlirVersion = LLVM_VERSION_MAJOR;

/// The builtin dialect has no inliner interface. MLIR came to exempt its cast by name.
constexpr bool inlinesUnrealizedCasts = mlirVersion >= 22;

constexpr bool llvmCallTakesNoInline = mlirVersion >= 21;

} // namespace irlens::compat
