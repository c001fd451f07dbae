#pragma once

#include <string>
#include <vector>

namespace irlens::text {

struct TextFile {
  /// From the folder that it was found in. Empty for a file that was named itself.
  std::string path;
  std::string text;
};
/// One file, or the `.mlir` files anywhere in a folder.
using Files = std::vector<TextFile>;

} // namespace irlens::text
