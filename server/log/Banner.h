#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens::logs {

/// Such as `// -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //`.
struct Banner {
  /// The pass's argument, or its name if it has none.
  std::string pass;
  bool isAfter = false;
  bool hasFailed = false;
  /// Given when the dump shows the whole module: the op that the pass ran on, and its symbol.
  std::string scopeOp;
  std::string scopeSymbol;
  /// How much of the line is ahead of the banner.
  std::size_t column = 0;
};

std::optional<Banner> parseBanner(std::string_view line);

} // namespace irlens::logs
