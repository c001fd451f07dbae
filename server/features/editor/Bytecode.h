#pragma once

#include "protocol/Bytecode.h"

namespace irlens {

/// Asks a worker whose document is MLIR bytecode for its text, as a `ConversionResult`.
constexpr const char *printBytecodeMethod = "irlens/printBytecode";
/// The same through the user's compiler. The output is empty if the bytecode needs none.
constexpr const char *printForeignBytecodeMethod = "irlens/printForeignBytecode";

inline bool isBytecode(std::string_view bytes) { return bytes.starts_with("ML\xEFR"); }

} // namespace irlens
