#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace irlens::protocol {

/// JSON text with its long strings taken out and decoded, which has two gains over nlohmann's
/// parser. A document's text is read several times as fast, and in one copy instead of two. And all
/// that an editor's buffer may hold is accepted, so that no edit is lost: bytes that are not UTF-8
/// stay as they are, and half a surrogate pair becomes U+FFFD, which is as wide.
struct LiftedStrings {
  /// Lifts up to `maxCount` strings: those of at least `minBytes`, or if that is 0, those that
  /// may not be Unicode. Nothing if a string is not valid JSON.
  static std::optional<LiftedStrings> of(std::string_view json, std::size_t minBytes,
                                         std::size_t maxCount);

  /// With `""` for each of `strings`.
  std::string rest;
  /// By their place among all strings, the names of members included.
  std::map<std::size_t, std::string> strings;
};

} // namespace irlens::protocol
