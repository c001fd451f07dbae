#pragma once

#include <string>

namespace mlir {
class Operation;
} // namespace mlir

namespace irlens::passes {

/// Why an analysis says what it says.
struct Reason {
  std::string code;
  std::string message;
  /// The resident op to blame, if there is one.
  mlir::Operation *blamed = nullptr;
};

} // namespace irlens::passes
