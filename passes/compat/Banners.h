/// The words of the lines that MLIR prints above its dumps. The layers that read text alone need
/// them too, so this file includes nothing of ours or of LLVM's. tests/compat provokes each one.
#pragma once

#include <string_view>

namespace irlens::compat::banner {

constexpr std::string_view opening = "// -----//";
constexpr std::string_view dump = "IR Dump";
constexpr std::string_view before = " Before ";
constexpr std::string_view after = " After ";
constexpr std::string_view failed = " Failed";
/// Follows the name of the op that the pass ran on.
constexpr std::string_view operation = "' operation";
constexpr std::string_view closing = " //-----";

} // namespace irlens::compat::banner
