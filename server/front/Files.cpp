#include "server/front/Files.h"

#include "server/platform/StandardStreams.h"

#include <algorithm>
#include <filesystem>

namespace irlens {

namespace fs = std::filesystem;
using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;

static constexpr std::string_view readErrorStart = "cannot read ";

bool isReadError(const Error &error) { return error.message.starts_with(readErrorStart); }

static Error cannotRead(const std::string &name, const std::string &why) {
  return {ErrorCode::requestFailed, std::string(readErrorStart) + name + ": " + why};
}

static Expected<std::string> readText(int descriptor, const std::string &name,
                                      std::size_t maxBytes) {
  platform::ErrorOr<std::string> bytes = platform::readAll(descriptor, maxBytes);
  if (bytes.error() == std::errc::file_too_large)
    return cannotRead(name, "it is over the size limit of " + std::to_string(maxBytes) + " bytes");
  if (!bytes)
    return cannotRead(name, bytes.error().message());
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  bytes->erase(0, bytes->starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
  return std::move(*bytes);
}

static Expected<std::string> readText(const std::string &path, const std::string &name,
                                      std::size_t maxBytes) {
  const platform::ErrorOr<platform::Descriptor> file = platform::openForReading(path);
  return file ? readText(file->get(), name, maxBytes) : cannotRead(name, file.error().message());
}

Expected<std::string> readFile(const std::string &path, std::size_t maxBytes) {
  return path == "-" ? readText(platform::standardInput, "standard input", maxBytes)
                     : readText(path, path, maxBytes);
}

Expected<std::string> FoundFile::read(std::size_t maxBytes) const {
  return readText(platform::linkTo(descriptor), path, maxBytes);
}

Expected<Roots> Roots::of(const std::vector<std::string> &folders,
                          const std::vector<std::string> &secrets) {
  std::vector<std::string> real;
  for (const std::string &folder : folders) {
    std::error_code error;
    const fs::path path = fs::canonical(folder, error);
    if (error || !fs::is_directory(path, error))
      return Error{ErrorCode::invalidParams, "the root " + folder + " is not a folder"};
    real.push_back(path / "");
  }
  Roots roots(std::move(real));
  std::error_code ignored;
  for (const std::string &secret : secrets)
    roots.secrets.push_back(fs::absolute(secret, ignored));
  return roots;
}

bool Roots::contains(const std::string &realPath) const {
  return std::ranges::any_of(
      folders, [&](const std::string &folder) { return (realPath + "/").starts_with(folder); });
}

Expected<std::shared_ptr<FoundFile>> Roots::find(const std::string &uri) const {
  const std::optional<std::string> path = pathOfUri(uri);
  if (!path)
    return cannotRead(uri, "it is not open, came with no text, and is not a file on this machine");
  Error outside = cannotRead(uri, "it is outside every --root");

  // Asking where the descriptor leads, and not the path, leaves no moment in which to swap a link.
  std::error_code error;
  platform::ErrorOr<platform::Descriptor> located = platform::locate(*path);
  if (!located)
    return contains(fs::weakly_canonical(*path, error)) ? cannotRead(uri, located.error().message())
                                                        : outside;
  const std::string link = platform::linkTo(*located);
  const std::optional<platform::FileStamp> stamp = platform::stampOf(*located);
  auto file = std::make_shared<FoundFile>(std::move(*located));
  file->path = fs::read_symlink(link, error);
  if (error || !contains(file->path))
    return outside;

  for (const std::string &secret : secrets)
    if (fs::equivalent(link, secret, error))
      return cannotRead(uri, "it holds a secret of the daemon's");

  if (!stamp)
    return cannotRead(uri, "it is not a regular file");
  file->stamp = *stamp;
  return file;
}

Expected<text::Files> Roots::readAll(const std::string &uri, std::size_t maxBytes) const {
  std::error_code error;
  const fs::path folder = fs::canonical(pathOfUri(uri).value_or(""), error);
  std::vector<std::pair<std::string, std::string>> wanted;
  if (error || !contains(folder) || !fs::is_directory(folder, error)) {
    wanted.emplace_back("", uri);
  } else {
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
      if (std::error_code ignored;
          entry->path().extension() == ".mlir" && entry->is_regular_file(ignored))
        wanted.emplace_back(entry->path().lexically_relative(folder), uriOfPath(entry->path()));
    if (error || wanted.empty())
      return cannotRead(uri, error ? error.message() : "it is a folder with no .mlir file");
  }
  text::Files files;
  for (auto &[path, fileUri] : wanted) {
    const Expected<std::shared_ptr<FoundFile>> file = find(fileUri);
    Expected<std::string> text = file ? (*file)->read(maxBytes) : file.error();
    if (!text)
      return text.error();
    maxBytes -= text->size();
    files.push_back({std::move(path), std::move(*text)});
  }
  return files;
}

Expected<std::string> Roots::read(const std::string &path, std::size_t maxBytes) const {
  const Expected<std::shared_ptr<FoundFile>> file = find(uriOfPath(path));
  return file ? (*file)->read(maxBytes) : file.error();
}

} // namespace irlens
