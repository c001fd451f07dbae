#include "server/features/Uri.h"

#include "llvm/Support/LSP/Protocol.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <filesystem>

namespace irlens {

namespace fs = std::filesystem;

std::string uriOfPath(const std::string &path) {
  std::error_code ignored;
  llvm::SmallString<256> absolute(fs::absolute(path, ignored).string());
  llvm::sys::path::remove_dots(absolute);
  const auto uri = llvm::expectedToOptional(llvm::lsp::URIForFile::fromFile(absolute));
  return uri ? uri->uri().str() : path;
}

std::optional<std::string> pathOfUri(const std::string &uri) {
  if (!uri.starts_with("file:"))
    return std::nullopt;
  // The system would take a path to end at its first null.
  if (uri.find('\0') != std::string::npos || uri.find("%00") != std::string::npos)
    return std::nullopt;
  const auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  return parsed ? std::optional(parsed->file().str()) : std::nullopt;
}

std::optional<std::string> uriOfSource(const std::string &documentUri, const std::string &file) {
  const std::optional<std::string> document = pathOfUri(documentUri);
  const bool isPlaceholder = file.empty() || file == "-" || file.starts_with('<');
  if (isPlaceholder || (!document && !file.starts_with('/')))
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
