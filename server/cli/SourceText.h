/// The files that the IR was compiled from, as the command line shows them.
#pragma once

#include "server/text/Source.h"

#include <map>
#include <optional>

namespace irlens {

/// What to call a file where a line of its document is given.
inline std::string documentName(const std::string &path, bool isImported) {
  return isImported ? path + " (as MLIR)" : path;
}

/// A line to print if the source was changed after the IR was made from it, or else nothing.
std::string noteIfNewer(const std::string &sourcePath, const std::string &irPath);

/// Reads each file once.
class SourceTexts {
public:
  /// Null unless it is a text file that has this line, counted from 1.
  const text::Source *find(const std::string &path, std::uint32_t line);

private:
  std::map<std::string, std::optional<text::Source>> files;
};

} // namespace irlens
