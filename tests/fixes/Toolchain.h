/// From C to MLIR, and from MLIR to what the program prints.
#pragma once

#include "tests/support/Process.h"

namespace irlens::test {

/// The LLVM dialect that clang's `flags` lead to. It has locations if they have `-g`.
std::string importC(const std::string &source, std::string_view flags);

/// How a module says what its target is.
enum class Layout : std::uint8_t { dlti, string, none };
/// Of a module that `importC` gave.
std::string withLayout(std::string module, Layout layout);

struct Build {
  /// The module has other dialects than LLVM's.
  bool needsLowering = false;
  /// Passed to clang with the translated module.
  CommandLine flags = {"-O0"};
  CommandLine arguments;
};

/// Lowers, translates, verifies, compiles and runs. A tool that fails, or that warns of invalid
/// debug info, gives its own outcome with a status of -1.
Outcome runModule(std::string module, const Build &build);

} // namespace irlens::test
