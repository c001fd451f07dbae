#include "protocol/LostText.h"

#include "protocol/Codec.h"

#include <algorithm>

namespace irlens::protocol {

static constexpr std::size_t npos = std::string_view::npos;

/// Inside a JSON string each quote has a backslash, so a document's text has none of these.
static bool bringsText(std::string_view message) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"/didChange\"", "/didOpen\"", "\"contentChanges\""},
      [&](std::string_view sign) { return message.find(sign) != npos; });
}

static std::optional<std::string> findOnlyUri(std::string_view message) {
  constexpr std::string_view key = "\"uri\"";
  const std::size_t at = message.find(key);
  // A batch may be about several documents, and its ends need not show them all.
  if (at == npos || at != message.rfind(key) || message.find('[') < message.find('{'))
    return std::nullopt;
  const std::size_t open = message.find_first_not_of(": \t\r\n", at + key.size());
  const std::size_t close = open == npos ? npos : message.find('"', open + 1);
  if (close == npos)
    return std::nullopt;
  Expected<std::string> uri = decodeText<std::string>(message.substr(open, close + 1 - open));
  return uri ? std::optional(std::move(*uri)) : std::nullopt;
}

std::optional<LostText> findLostText(std::string_view message) {
  if (!bringsText(message))
    return std::nullopt;
  return LostText{findOnlyUri(message)};
}

} // namespace irlens::protocol
