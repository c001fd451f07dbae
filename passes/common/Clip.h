#pragma once

#include <string>
#include <string_view>

namespace irlens::passes {

/// The start of the UTF-8 character that has the byte at `offset`.
inline std::size_t characterStart(std::string_view text, std::size_t offset) {
  while (offset > 0 && (text[offset] & 0xC0) == 0x80)
    --offset;
  return offset;
}

/// At most `limit` bytes of whole characters, and `...` if that is not all.
inline std::string clip(std::string_view text, std::size_t limit) {
  if (text.size() <= limit)
    return std::string(text);
  return std::string(text.substr(0, characterStart(text, limit))) + "...";
}

} // namespace irlens::passes
