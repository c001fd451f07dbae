#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::test {

using Path = std::filesystem::path;

/// Both throw on failure. Writing makes missing folders.
std::string readFile(const Path &path);
void writeFile(const Path &path, std::string_view bytes);

/// The `.mlir` files anywhere under `folder`, sorted.
std::vector<Path> mlirFilesIn(const Path &folder);

/// The `file:` URI of an absolute path.
std::string fileUri(const Path &path);

/// The parts of `text` between separators. A final separator starts no further part.
std::vector<std::string_view> split(std::string_view text, char separator = '\n');

/// A new folder, removed with all that it holds by the destructor.
class TempFolder {
public:
  TempFolder();
  TempFolder(const TempFolder &) = delete;
  TempFolder &operator=(const TempFolder &) = delete;
  ~TempFolder();

  const Path &path() const { return root; }
  /// Returns the new file's full path.
  std::string write(const Path &name, std::string_view bytes) const;

private:
  Path root;
};

} // namespace irlens::test
