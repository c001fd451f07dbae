#include "server/features/Uri.h"

#include "passes/compat/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <filesystem>

namespace irlens {

namespace fs = std::filesystem;

std::string uriOfPath(const std::string &path) {
  std::error_code ignored;
  llvm::SmallString<256> absolute(fs::absolute(path, ignored).string());
  llvm::sys::path::remove_dots(absolute);
  return compat::fileUri(absolute).value_or(path);
}

std::optional<std::string> pathOfUri(const std::string &uri) {
  llvm::StringRef rest = uri;
  if (!rest.consume_front_insensitive("file:"))
    return std::nullopt;
  if (rest.consume_front("//"))
    rest.consume_front_insensitive("localhost");
  if (!rest.starts_with("/"))
    return std::nullopt;
  std::string path;
  while (!rest.empty()) {
    std::uint8_t byte = rest[0];
    const bool isEscape =
        byte == '%' && rest.size() > 2 && llvm::tryGetHexFromNibbles(rest[1], rest[2], byte);
    // The system would take a path to end at its first null.
    if (byte == 0)
      return std::nullopt;
    path += static_cast<char>(byte);
    rest = rest.drop_front(isEscape ? 3 : 1);
  }
  return path;
}

std::optional<std::string> normalPathOf(const std::string &uri) {
  const std::optional<std::string> path = pathOfUri(uri);
  return path ? std::optional(fs::path(*path).lexically_normal().string()) : std::nullopt;
}

bool isPlaceholderFile(const std::string &file) {
  return file.empty() || file == "-" || file.starts_with('<');
}

std::optional<std::string> uriOfSource(const std::string &documentUri, const std::string &file) {
  const std::optional<std::string> document = pathOfUri(documentUri);
  if (isPlaceholderFile(file) || (!document && !file.starts_with('/')))
    return std::nullopt;
  return uriOfPath((fs::path(document.value_or("")).parent_path() / file).lexically_normal());
}

protocol::Range rangeInSource(std::uint32_t line, std::uint32_t column) {
  const auto fromZero = [](std::uint32_t number) {
    return std::clamp<std::uint32_t>(number, 1, INT32_MAX) - 1;
  };
  const protocol::Position position{fromZero(line), fromZero(column)};
  return {position, position};
}

} // namespace irlens
