#pragma once

#include "protocol/Position.h"

#include <string>
#include <string_view>
#include <vector>

namespace irlens::test {

using protocol::Position;
using protocol::Range;

/// IR in which `‸` marks a point and `«...»` a range. Ranges may nest, and are listed by their
/// starts. Columns count UTF-16 code units.
struct Marked {
  explicit Marked(std::string_view marked);

  /// Both throw unless there is exactly one.
  Position point() const;
  Range range() const;

  /// Without the marks.
  std::string text;
  std::vector<Position> points;
  std::vector<Range> ranges;
};

/// Conversions for LF or CRLF text and UTF-16 columns. They share no code with the server's, so
/// that they can check it, and each scans the text from its start.
Position positionAt(std::string_view text, std::size_t offset);
std::size_t offsetAt(std::string_view text, Position position);
std::string textAt(std::string_view text, Range range);
/// Where `needle` first occurs. Throws if it does not.
Range rangeOf(std::string_view text, std::string_view needle);

} // namespace irlens::test
