/// Learns which ops a compiler takes for loops, and what it hoists out of them.
#pragma once

#include "server/ir/foreign/ForeignOps.h"
#include "server/ir/foreign/Probes.h"

namespace irlens::ir {

/// What `loop-invariant-code-motion` does to a listing.
struct Hoisting {
  /// For each op, how many of the ops around it it leaves. Empty if there is no loop, or no answer.
  std::vector<unsigned> loopsLeft;
  /// The run, if it has failed.
  std::optional<compiler::Output> failed;
};

/// `ops` are those of `listing`, which is of `text`, and `foreign` are indices of both. Adds to
/// their `traits` which are loops, and which may be hoisted.
Hoisting learnHoisting(std::string_view text, const compiler::Listing &listing,
                       llvm::ArrayRef<mlir::Operation *> ops, llvm::ArrayRef<std::size_t> foreign,
                       llvm::MutableArrayRef<OpTraits> traits, RunPass hoist);

} // namespace irlens::ir
