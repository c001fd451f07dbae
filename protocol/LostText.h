#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens::protocol {

/// A `didOpen` or `didChange` that was refused, so that the client has a text which we have not.
struct LostText {
  /// Nothing if the text could belong to any document.
  std::optional<std::string> uri;
};

/// Searches the raw text of a message that could not be read, or of its two ends.
std::optional<LostText> findLostText(std::string_view message);

} // namespace irlens::protocol
