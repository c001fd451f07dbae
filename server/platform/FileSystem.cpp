#include "server/platform/FileSystem.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace irlens::platform {

static std::error_code errorOf(int result) { return result == 0 ? std::error_code() : lastError(); }

static bool writeAll(const Descriptor &file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (written < 0)
      return false;
    bytes.remove_prefix(written);
  }
  return true;
}

ErrorOr<Descriptor> openForReading(const std::string &path) {
  return adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

ErrorOr<Descriptor> locate(const std::string &path) {
  return adopt(open(path.c_str(), O_PATH | O_CLOEXEC));
}

std::string linkTo(const Descriptor &file) { return "/proc/self/fd/" + std::to_string(file.get()); }

std::optional<FileStamp> stampOf(const Descriptor &file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return FileStamp{status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
                   std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec)};
}

/// Reads, and does not map: a mapped file that someone truncates would kill the front.
ErrorOr<std::string> readAll(int descriptor, std::size_t maxBytes) {
  struct stat status{};
  const std::size_t expected = fstat(descriptor, &status) == 0 ? status.st_size : 0;
  std::string bytes;
  bytes.reserve(expected <= maxBytes ? expected : 0);
  std::array<char, 65536> block{};
  while (std::max(expected, bytes.size()) <= maxBytes) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, block.data(), block.size()));
    if (count < 0)
      return lastError();
    if (count == 0)
      return bytes;
    bytes.append(block.data(), count);
  }
  return std::make_error_code(std::errc::file_too_large);
}

std::error_code syncToDisk(int descriptor) { return errorOf(fsync(descriptor)); }

ErrorOr<Descriptor> makeMemoryFile(const char *name, std::string_view bytes, Inherited inherited) {
  ErrorOr<Descriptor> file =
      adopt(memfd_create(name, inherited == Inherited::yes ? 0 : MFD_CLOEXEC));
  if (file && (!writeAll(*file, bytes) || lseek(file->get(), 0, SEEK_SET) != 0))
    return lastError();
  return file;
}

unsigned userId() { return geteuid(); }

std::error_code makePrivateFolder(const std::string &path) {
  const std::error_code error = errorOf(mkdir(path.c_str(), S_IRWXU));
  return error == std::errc::file_exists ? std::error_code() : error;
}

bool isPrivateFolder(const std::string &path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::error_code makePrivateFile(const std::string &path, std::string_view bytes) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.isOpen() || !writeAll(file, bytes))
    return lastError();
  return errorOf(close(file.release()));
}

std::error_code makePrivate(int descriptor) {
  return errorOf(fchmod(descriptor, S_IRUSR | S_IWUSR));
}

} // namespace irlens::platform
