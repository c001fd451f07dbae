/// Small pieces of the messages that users read.
#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// Such as "1 caller" or "2 callers".
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

} // namespace irlens
