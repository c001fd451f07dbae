#include "server/front/Files.h"

#include "passes/compat/Support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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

static std::string lastSystemError() { return std::generic_category().message(errno); }

/// The name under which the system shows an open file.
static std::string linkTo(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

/// Reads, and does not map: a mapped file that someone truncates would kill the front.
static Expected<std::string> readAll(const std::string &path, const std::string &name,
                                     std::size_t maxBytes) {
  const int file = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return cannotRead(name, lastSystemError());
  const auto closeFile = compat::atScopeExit([file] { ::close(file); });

  struct stat status{};
  const std::size_t expected = ::fstat(file, &status) == 0 ? status.st_size : 0;
  std::string bytes;
  bytes.reserve(expected <= maxBytes ? expected : 0);
  std::array<char, 65536> block{};
  while (std::max(expected, bytes.size()) <= maxBytes) {
    const ssize_t count = ::read(file, block.data(), block.size());
    if (count > 0) {
      bytes.append(block.data(), count);
    } else if (count == 0) {
      constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
      bytes.erase(0, bytes.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
      return bytes;
    } else if (errno != EINTR) {
      return cannotRead(name, lastSystemError());
    }
  }
  return cannotRead(name, "it is over the size limit of " + std::to_string(maxBytes) + " bytes");
}

Expected<std::string> readFile(const std::string &path, std::size_t maxBytes) {
  return readAll(path, path == "-" ? "standard input" : path, maxBytes);
}

FoundFile::~FoundFile() { ::close(descriptor); }

Expected<std::string> FoundFile::read(std::size_t maxBytes) const {
  return readAll(linkTo(descriptor), path, maxBytes);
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
  Error outside = cannotRead(uri, "it is outside every --root of the daemon");

  // O_PATH opens nothing, so a device or a FIFO feels no effect. Asking where the descriptor leads,
  // and not the path, leaves no moment in which to swap a link.
  std::error_code error;
  const int descriptor = ::open(path->c_str(), O_PATH | O_CLOEXEC);
  if (descriptor < 0) {
    const std::string why = lastSystemError();
    return contains(fs::weakly_canonical(*path, error)) ? cannotRead(uri, why) : outside;
  }
  auto file = std::make_shared<FoundFile>(descriptor);
  file->path = fs::read_symlink(linkTo(descriptor), error);
  if (error || !contains(file->path))
    return outside;

  for (const std::string &secret : secrets)
    if (fs::equivalent(linkTo(descriptor), secret, error))
      return cannotRead(uri, "it holds a secret of the daemon's");

  struct stat status{};
  if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return cannotRead(uri, "it is not a regular file");
  file->stamp = {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
                 std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec) +
                     std::chrono::nanoseconds(status.st_ctim.tv_nsec)};
  return file;
}

} // namespace irlens
