/// Sizes and offsets as LLVM lays them out, so far as a module says what its target is.
#pragma once

#include "passes/common/Program.h"

#include <memory>
#include <optional>

namespace mlir {
class Type;
} // namespace mlir

namespace irlens::passes {

/// The least and the most that a number of bytes can be on the targets that a module allows.
struct Bytes {
  std::uint64_t least = 0;
  std::uint64_t most = 0;

  std::optional<std::uint64_t> exact() const {
    return least == most ? std::optional(least) : std::nullopt;
  }
};

/// Each answer is nothing for a type that has no fixed size in LLVM, or one past any address space.
class Layout {
public:
  /// The layout of the module around `op`. It lasts as long as the program's caches.
  static Layout &around(Program &program, mlir::Operation *op);
  explicit Layout(mlir::Operation *module);
  ~Layout();

  /// With padding, as between the elements of an array.
  std::optional<Bytes> strideOf(mlir::Type type);
  /// What a load or store may touch.
  std::optional<Bytes> accessOf(mlir::Type type);
  /// Where a field of an `!llvm.struct` starts.
  std::optional<Bytes> offsetOf(mlir::Type record, unsigned field);

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace irlens::passes
