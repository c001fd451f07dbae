#pragma once

#include <string_view>

namespace irlens {

/// Asks a worker whose document is LLVM IR for it as MLIR text, in a `ConversionResult`.
constexpr const char *importLlvmMethod = "irlens/importLlvm";

bool isBitcode(std::string_view bytes);
/// Bitcode, or text that starts as only LLVM IR can.
bool isLlvmIr(std::string_view bytes);

} // namespace irlens
