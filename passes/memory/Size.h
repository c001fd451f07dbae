/// The bytes of tensors and buffers.
#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

namespace irlens::passes::memory {

/// No size is larger, so that sums cannot overflow and JSON keeps every digit.
constexpr std::uint64_t largestSize = std::uint64_t{1} << 53;

/// A number of bytes, times the factors that are known only when the program runs.
struct Size {
  struct Factor {
    /// Null if no value holds it, and it is then known only as this dimension.
    mlir::Value value;
    unsigned dimension = 0;
  };

  std::optional<std::uint64_t> bytes() const { return factors.empty() ? unit : std::nullopt; }

  /// Nothing if the rank or the element's layout is not known, or past `largestSize`.
  std::optional<std::uint64_t> unit;
  llvm::SmallVector<Factor, 1> factors;
};

/// A builtin tensor, or one of torch-mlir's.
bool isTensor(mlir::Type type);

/// Of a tensor, a memref, an alloca or what `malloc` gives. An element takes whole bytes, as it
/// does in an array. `sizeOf(program, value).bytes()` is the size where that is static.
Size sizeOf(Program &program, mlir::Value value);

} // namespace irlens::passes::memory
