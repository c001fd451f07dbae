#pragma once

#include "server/platform/Descriptor.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace irlens::platform {

/// Tells whether a file has changed, without reading it.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point changed;
  bool operator==(const FileStamp &) const = default;
};

ErrorOr<Descriptor> openForReading(const std::string &path);
/// Holds on to a file without opening it, so a device or a FIFO feels no effect.
ErrorOr<Descriptor> locate(const std::string &path);
/// A link that leads to the descriptor's file, whatever has become of the file's name.
std::string linkTo(const Descriptor &file);
/// Nothing unless the file is a regular one.
std::optional<FileStamp> stampOf(const Descriptor &file);

/// The rest of a file or a pipe. Past `maxBytes`, fails with `errc::file_too_large`.
ErrorOr<std::string> readAll(int descriptor, std::size_t maxBytes);
std::error_code syncToDisk(int descriptor);

/// Whether the programs that this process starts get a descriptor too.
enum class Inherited : std::uint8_t { no, yes };
/// A file that holds `bytes` and has no path, so no crash can leave it behind.
ErrorOr<Descriptor> makeMemoryFile(const char *name, std::string_view bytes, Inherited inherited);

unsigned userId();
/// Makes a folder that only this user can enter. A path that exists is no error.
std::error_code makePrivateFolder(const std::string &path);
/// The path is a folder, not a link, that this user owns and nobody else can enter.
bool isPrivateFolder(const std::string &path);
/// Makes a file that only this user can read. Fails if the path exists.
std::error_code makePrivateFile(const std::string &path, std::string_view bytes);
/// Lets only this user read and write a file or a socket.
std::error_code makePrivate(int descriptor);

} // namespace irlens::platform
