#pragma once

#include <boost/describe/class.hpp>

#include <compare>
#include <cstdint>

namespace irlens::protocol {

/// What `Position::character` counts.
enum class Encoding : std::uint8_t { utf8, utf16, utf32 };

struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
  auto operator<=>(const Position &) const = default;
};
BOOST_DESCRIBE_STRUCT(Position, (), (line, character))

struct Range {
  Position start;
  Position end;
  auto operator<=>(const Range &) const = default;
};
BOOST_DESCRIBE_STRUCT(Range, (), (start, end))

} // namespace irlens::protocol
