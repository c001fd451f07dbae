/// Small pieces of the messages that users read.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace irlens {

/// Such as "1 caller" or "2 callers".
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// Such as "12 bytes", "32 KiB" or "1.5 MiB", to one decimal place.
inline std::string byteCount(std::uint64_t bytes) {
  if (bytes < 1024)
    return counted(bytes, "byte");
  std::string_view prefixes = "KMGTPE";
  double amount = static_cast<double>(bytes) / 1024;
  while (amount >= 1023.95) {
    amount /= 1024;
    prefixes.remove_prefix(1);
  }
  const long tenths = std::lround(amount * 10);
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10)) +
         ' ' + prefixes.front() + "iB";
}

} // namespace irlens
