/// A hoisted alloca takes stack in every call of its function, so it matters how many of those can
/// be under way at once.
#pragma once

#include "passes/common/Program.h"

namespace irlens::passes {

struct Recursion {
  enum class Kind : std::uint8_t {
    none,
    /// Only through code of which nothing is known but that it could call the function by name.
    throughOtherFile,
    /// Through this program's own calls or function pointers.
    here,
  };
  Kind kind = Kind::none;
  /// The op in the function that may lead back to it, if one is known.
  mlir::Operation *call = nullptr;
};

/// Whether the function around `op` can be entered again before it returns. Reads other units.
Recursion recursionAround(Program &program, mlir::Operation *op);

} // namespace irlens::passes
