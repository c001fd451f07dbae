/// The only way from a URI or a path to the bytes of a file. Any thread.
#pragma once

#include "protocol/Error.h"
#include "server/features/Uri.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irlens {

/// Tells whether a file has changed, without reading it.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point changed;
  bool operator==(const FileStamp &) const = default;
};

/// A regular file that has been found and allowed. What its name leads to later does not matter.
class FoundFile {
public:
  explicit FoundFile(int descriptor) : descriptor(descriptor) {}
  ~FoundFile();
  FoundFile(const FoundFile &) = delete;
  FoundFile &operator=(const FoundFile &) = delete;

  protocol::Expected<std::string> read(std::size_t maxBytes) const;

  /// With no link in it.
  std::string path;
  FileStamp stamp;

private:
  int descriptor;
};

/// The folders that requests may read.
class Roots {
public:
  static Roots everywhere() { return Roots({"/"}); }
  /// Fails if one is not a folder. `secrets` are files to refuse even there; they need not exist.
  static protocol::Expected<Roots> of(const std::vector<std::string> &folders,
                                      const std::vector<std::string> &secrets);

  protocol::Expected<std::shared_ptr<FoundFile>> find(const std::string &uri) const;

private:
  /// Each is a real path that ends with a slash.
  explicit Roots(std::vector<std::string> folders) : folders(std::move(folders)) {}
  bool contains(const std::string &realPath) const;

  std::vector<std::string> folders;
  std::vector<std::string> secrets;
};

/// All of a file or a pipe but its byte order mark; `-` is standard input.
protocol::Expected<std::string> readFile(const std::string &path, std::size_t maxBytes);
/// Whether an error is one of those that this file's functions give.
bool isReadError(const protocol::Error &error);

} // namespace irlens
