/// Between paths and `file:` URIs. Nothing here looks at the disk.
#pragma once

#include "protocol/Position.h"

#include <optional>
#include <string>

namespace irlens {

/// A relative path is taken from the working directory.
std::string uriOfPath(const std::string &path);
/// Nothing unless it is a `file:` URI for this machine, as RFC 8089 has them.
std::optional<std::string> pathOfUri(const std::string &uri);
/// The same without dot segments, so it is equal for all spellings of one URI.
std::optional<std::string> normalPathOf(const std::string &uri);

/// What a location has in place of a file's name, such as `<stdin>`.
bool isPlaceholderFile(const std::string &file);
/// The file that an MLIR location names, from the folder of `documentUri` if it is relative.
/// Nothing for a placeholder, or if there is no such folder.
std::optional<std::string> uriOfSource(const std::string &documentUri, const std::string &file);
/// MLIR counts from one, with 0 for unknown, and further than LSP's integers go.
protocol::Range rangeInSource(std::uint32_t line, std::uint32_t column);

} // namespace irlens
