/// The `.td` files that there are, and which of them to read for a dialect.
#pragma once

#include "server/platform/FileSystem.h"
#include "server/td/Outline.h"

#include <map>
#include <memory>
#include <set>

namespace irlens::td {

struct File {
  std::string path;
  /// For a file that was installed with MLIR. The user's are read from disk when needed.
  std::optional<std::string_view> builtInText;
  platform::FileStamp stamp;
  FileOutline outline;

  /// Empty if the file has gone, or is too large or not a regular one.
  std::string text() const;
};

/// Never changes.
class FileSet {
public:
  static const FileSet &builtIn();
  /// Takes the files that have not changed from `earlier`, which may be null.
  static FileSet search(const std::vector<std::string> &folders, const FileSet *earlier);

  bool operator==(const FileSet &other) const { return files == other.files; }

  /// Nobody has told us the include folders. So this is the nearest file whose path ends in `name`,
  /// or else a built-in one, or else null.
  const File *resolve(const std::string &name, const File &includer) const;
  /// The files that seem to define ops of the dialect.
  std::vector<const File *> definersOf(const std::string &dialect) const;
  std::vector<const File *> includersOf(const File &file) const;
  std::vector<std::string> dialects() const;

private:
  void add(std::shared_ptr<const File> file);
  std::set<std::string_view> classesOf(const std::string &dialect) const;

  /// By path.
  std::map<std::string, std::shared_ptr<const File>> files;
  std::multimap<std::string, const File *> byFileName;
};

} // namespace irlens::td
