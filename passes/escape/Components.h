#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <vector>

namespace irlens::passes::access {

/// A position in one of the tables of a function.
using Index = std::uint32_t;
constexpr Index none = UINT32_MAX;

/// The strongly connected components of a graph whose vertices are numbered.
struct Components {
  /// Searches from each of the first `roots` vertices.
  Components(Index size, Index roots, llvm::function_ref<llvm::ArrayRef<Index>(Index)> successors);
  Components() = default;

  /// For each vertex; `none` if it was not reached. No edge leads to a higher number.
  std::vector<Index> numbers;
  /// The vertices that were reached, by ascending component.
  std::vector<Index> order;
  llvm::BitVector inCycle;
  /// Targets of back edges. A path that returns to a dominator of its start passes one.
  llvm::BitVector isHeader;
};

} // namespace irlens::passes::access
