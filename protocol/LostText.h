#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens::protocol {

/// A `didOpen` or `didChange` that was refused, so that the client has a text which we have not.
struct LostText {
  /// Nothing if it could be that of any document.
  std::optional<std::string> uri;
};

/// Goes by the look of a message that could not be read, or of its two ends.
std::optional<LostText> findLostText(std::string_view message);

} // namespace irlens::protocol
