/// The only way from a URI or a path to the bytes of a file. Any thread.
#pragma once

#include "protocol/Error.h"
#include "server/features/Uri.h"
#include "server/platform/FileSystem.h"
#include "server/text/TextFile.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace irlens {

/// A regular file that has been found and allowed. What its name leads to later does not matter.
class FoundFile {
public:
  explicit FoundFile(platform::Descriptor descriptor) : descriptor(std::move(descriptor)) {}

  protocol::Expected<std::string> read(std::size_t maxBytes) const;

  /// The real path, with no symbolic link in it.
  std::string path;
  platform::FileStamp stamp;

private:
  platform::Descriptor descriptor;
};

/// The folders that requests may read.
class Roots {
public:
  static Roots everywhere() { return Roots({"/"}); }
  /// Fails if one is not a folder. `secrets` are files to refuse even there; they need not exist.
  static protocol::Expected<Roots> of(const std::vector<std::string> &folders,
                                      const std::vector<std::string> &secrets);

  protocol::Expected<std::shared_ptr<FoundFile>> find(const std::string &uri) const;
  /// A file, or the `.mlir` files in a folder. `maxBytes` is for all of them together.
  protocol::Expected<text::Files> readAll(const std::string &uri, std::size_t maxBytes) const;
  /// Finds the file at a path, and reads it.
  protocol::Expected<std::string> read(const std::string &path, std::size_t maxBytes) const;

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
