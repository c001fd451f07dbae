#pragma once

#include "protocol/Position.h"

#include <cstddef>

namespace irlens::text {

/// What a byte of UTF-8 adds to a column. A character's first byte counts for all of it.
inline std::size_t unitsOfByte(char c, protocol::Encoding encoding) {
  const auto byte = static_cast<unsigned char>(c);
  if (encoding == protocol::Encoding::utf8)
    return 1;
  return ((byte & 0xC0) != 0x80 ? 1 : 0) +
         (encoding == protocol::Encoding::utf16 && byte >= 0xF0 ? 1 : 0);
}

} // namespace irlens::text
