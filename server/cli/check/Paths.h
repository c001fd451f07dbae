#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irlens::check {

/// What folders are searched for.
enum class Wanted : std::uint8_t { mlir, anyIr };

struct Paths {
  /// Without repeats.
  std::vector<std::string> files;
  /// A line for each folder that cannot be listed, or that was named and has no MLIR file.
  std::vector<std::string> complaints;
};

/// Replaces folders by the MLIR files anywhere in them, sorted.
Paths expand(const std::vector<std::string> &arguments, Wanted wanted);

} // namespace irlens::check
