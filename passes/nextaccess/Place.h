#pragma once

#include "mlir/IR/Value.h"

#include <optional>

namespace irlens::passes::access {

/// A constant plus multiples of values.
struct Linear {
  /// Adds `other` times `factor`. False if a number grew too large to compute with safely.
  [[nodiscard]] bool add(const Linear &other, std::int64_t factor);

  std::int64_t constant = 0;
  llvm::SmallVector<std::pair<mlir::Value, std::int64_t>, 1> terms;
};

/// No number in a place is larger, so a product of two cannot overflow.
constexpr std::int64_t largestInPlace = std::int64_t{1} << 30;

/// The indices `start`, `start + step` and so on, `count` of them.
struct IndexRange {
  Linear start;
  std::int64_t count = 1;
  std::int64_t step = 1;
  /// The lowest and highest that they can be, whatever the values in `start` are.
  std::optional<std::pair<std::int64_t, std::int64_t>> bounds;
};

/// The part of an object that an access touches.
struct Place {
  /// The address that the extents count from; null if nothing is known.
  mlir::Value anchor;
  /// One for each dimension of a memref. For a pointer there is one, in bytes.
  llvm::SmallVector<IndexRange, 1> extents;
  /// The access has all of the anchor, and there are no extents.
  bool isWhole = false;
  /// A write sets every element, rather than just some of them.
  bool isExact = false;
  /// Different indices are different memory, which a strided layout does not promise.
  bool isOneToOne = true;

  /// Bytes of another buffer within which the anchor lies.
  struct Window {
    mlir::Value buffer;
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };
  Window window;
};

/// What is known of the values in two places.
struct KnownValues {
  bool sameAnchor = false;
  /// Whether a value is the same at both accesses, which one in a loop may not be.
  llvm::function_ref<bool(mlir::Value)> isSteady;
};
bool areDisjoint(const Place &first, const Place &second, const KnownValues &comparison);
bool covers(const Place &outer, const Place &inner, const KnownValues &comparison);

} // namespace irlens::passes::access
