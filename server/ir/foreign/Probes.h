/// Learns what a compiler takes ops for, from what its CSE does to copies of them. A copy with no
/// use goes if the op has no effect that must stay. One that is used goes if the op is pure or only
/// reads, and behind an op of unknown effects only if it is pure.
#pragma once

#include "server/compiler/Compiler.h"
#include "server/compiler/Listing.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace irlens::ir {

struct Probe {
  enum class Effects : std::uint8_t {
    unknown,
    none,
    reads,
    /// It may be erased if unused, but is never merged.
    allocates,
    /// It must stay, yet does not keep two reads apart.
    doesNotWrite,
    mayWrite,
  };

  /// Its index in the listing. Unless `isOfRegion`, it is no terminator.
  std::size_t op = 0;
  unsigned results = 0;
  /// It has two operands of one type.
  bool canSwap = false;
  /// Only whether its first region is isolated from above is asked.
  bool isOfRegion = false;

  Effects effects = Effects::unknown;
  bool isCommutative = false;
  bool isIsolated = false;
};

using RunPass = llvm::function_ref<compiler::Output(std::string_view text)>;
/// `listing` is of generic form. A probe that the compiler will not have stays unanswered.
void runProbes(const compiler::Listing &listing, llvm::MutableArrayRef<Probe> probes, RunPass cse);

/// For the first op of each of some regions, whether `hoist` moves a pure op out from beside it.
/// Nothing where the compiler will not have one there.
std::vector<std::optional<bool>> areInLoops(const compiler::Listing &listing,
                                            llvm::ArrayRef<std::size_t> firstOps, RunPass hoist);

/// For each op of `before`, whether it is still in `after`, which is that text after CSE. Nothing
/// if the pass did more than erase ops.
std::optional<std::vector<bool>> survivors(const compiler::Listing &before,
                                           const compiler::Listing &after);

} // namespace irlens::ir
