#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace irlens::check {

/// Replaces the text of the file at `path`, which must still be `before`, so that a reader or a
/// crash finds either all of the old or all of the new. Its permissions, its owner, its byte order
/// mark and the links to it stay. A file with hard links, or that only root could give its owner,
/// is overwritten instead, with its old text beside it meanwhile, and put back if that fails. Gives
/// the reason for a failure.
std::optional<std::string> replaceFile(const std::string &path, std::string_view before,
                                       std::string_view after);

} // namespace irlens::check
