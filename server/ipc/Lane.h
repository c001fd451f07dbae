#pragma once

#include <cstddef>
#include <cstdint>

namespace irlens {

/// A document has up to one worker process for each of these, started when first needed, so
/// that slow work in one never holds up another.
enum class Lane : std::uint8_t {
  /// Parses and verifies every unit, and answers what takes no analysis.
  checker,
  /// Runs the analyses, and parses only the units that they ask for.
  analyser,
  /// Runs passes that a client names.
  pipeline,
  /// Waits for the user's compiler to run passes that a client names.
  tool,
};
constexpr std::size_t laneCount = 4;

} // namespace irlens
