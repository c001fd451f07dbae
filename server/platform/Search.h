#pragma once

#include <cstring>
#include <string_view>

namespace irlens::platform {

/// As `text.find(wanted)`, but in linear time.
inline std::size_t findBytes(std::string_view text, std::string_view wanted) {
  const void *found = ::memmem(text.data(), text.size(), wanted.data(), wanted.size());
  return found ? static_cast<const char *>(found) - text.data() : std::string_view::npos;
}

} // namespace irlens::platform
