#include "tests/support/Marked.h"

#include <stdexcept>

namespace irlens::test {
namespace {

/// Moves past one byte of UTF-8, charging a character's whole width to its first byte.
void advance(Position &position, unsigned char byte) {
  if (byte == '\n')
    position = {position.line + 1, 0};
  else if (byte >= 0xF0)
    position.character += 2;
  else if ((byte & 0xC0) != 0x80)
    ++position.character;
}

bool consume(std::string_view &text, std::string_view mark) {
  if (!text.starts_with(mark))
    return false;
  text.remove_prefix(mark.size());
  return true;
}

template <typename T>
T only(const std::vector<T> &marks) {
  if (marks.size() != 1)
    throw std::logic_error("expected one mark, found " + std::to_string(marks.size()));
  return marks.front();
}

} // namespace

Marked::Marked(std::string_view marked) {
  Position here;
  std::vector<std::size_t> open;
  while (!marked.empty()) {
    if (consume(marked, "‸")) {
      points.push_back(here);
    } else if (consume(marked, "«")) {
      open.push_back(ranges.size());
      ranges.push_back({here, here});
    } else if (consume(marked, "»")) {
      if (open.empty())
        throw std::logic_error("» without «");
      ranges[open.back()].end = here;
      open.pop_back();
    } else {
      text += marked.front();
      advance(here, marked.front());
      marked.remove_prefix(1);
    }
  }
  if (!open.empty())
    throw std::logic_error("« without »");
}

Position Marked::point() const { return only(points); }

Range Marked::range() const { return only(ranges); }

Position positionAt(std::string_view text, std::size_t offset) {
  Position position;
  for (const char byte : text.substr(0, offset))
    advance(position, byte);
  return position;
}

std::size_t offsetAt(std::string_view text, Position position) {
  Position here;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const Position before = here;
    advance(here, text[offset]);
    if (here != before && here > position)
      return offset;
  }
  return text.size();
}

std::string textAt(std::string_view text, Range range) {
  const std::size_t begin = offsetAt(text, range.start);
  return std::string(text.substr(begin, offsetAt(text, range.end) - begin));
}

Range rangeOf(std::string_view text, std::string_view needle) {
  const std::size_t begin = text.find(needle);
  if (begin == std::string_view::npos)
    throw std::logic_error("the text has no " + std::string(needle));
  return {positionAt(text, begin), positionAt(text, begin + needle.size())};
}

} // namespace irlens::test
