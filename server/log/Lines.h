#pragma once

#include "server/text/Span.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace irlens::logs {

/// Walks a text line by line. Cheap to copy, which is how to look ahead.
class Lines {
public:
  Lines(std::string_view whole, text::Span span, std::uint32_t number)
      : number(number - 1), whole(whole.substr(0, span.end)), following(span.begin) {
    advance();
  }

  bool atEnd() const { return begin >= whole.size(); }
  void advance() {
    begin = following;
    following = std::min(whole.find('\n', begin), whole.size() - 1) + 1;
    line = whole.substr(begin, following - begin);
    while (!line.empty() && (line.back() == '\n' || line.back() == '\r' || line.back() == ' '))
      line.remove_suffix(1);
    ++number;
  }

  /// Without its line end and trailing spaces.
  std::string_view line;
  text::Offset begin = 0;
  std::uint32_t number;

private:
  std::string_view whole;
  text::Offset following;
};

} // namespace irlens::logs
