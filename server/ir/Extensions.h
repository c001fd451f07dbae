/// A user's own dialects and passes. They are named on the command line, and so are trusted.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

struct Extensions {
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
  std::vector<std::string> irdlFiles;
};

/// Call before the zygote forks. Starts no thread. Gives what went wrong, if anything did.
std::optional<std::string> loadExtensions(const Extensions &extensions,
                                          mlir::DialectRegistry &registry);

} // namespace irlens
