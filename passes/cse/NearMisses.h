#pragma once

#include "passes/cse/Candidates.h"

#include "llvm/ADT/DenseSet.h"

namespace mlir {
class DominanceInfo;
} // namespace mlir

namespace irlens::passes {

/// IR as CSE leaves it just before it erases anything: uses have moved, and every op is there.
struct MergedIr {
  mlir::Operation *root;
  mlir::DominanceInfo &dominance;
  const llvm::DenseSet<mlir::Operation *> &erased;
};

/// Whether the op reads memory and does nothing else, so CSE merges it if no write intervenes.
bool isRead(mlir::Operation *op);

/// Adds the nearest near miss of each op that stays.
void findNearMisses(const MergedIr &ir, std::vector<CseCandidate> &candidates);

} // namespace irlens::passes
