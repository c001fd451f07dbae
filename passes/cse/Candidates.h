/// What `mlir-opt --cse` erases, and what it nearly could.
#pragma once

#include "passes/common/UnitReport.h"

#include "llvm/ADT/StringRef.h"

namespace irlens::passes {

enum class CseKind : std::uint8_t { duplicate, dead, partial, blocked };

enum class CseCause : std::uint8_t {
  // Why an op is erased.
  unused,
  pure,
  swappedOperands,
  sameRead,
  // Why it stays.
  interveningWrite,
  differentBlock,
  notDominated,
  isolatedRegion,
  unregisteredParent,
  sideEffects,
  attributeDiffers,
  usedBeforeDef,
  multiBlock,
};

struct CseCandidate {
  mlir::Operation *op = nullptr;
  CseKind kind = CseKind::dead;
  CseCause cause = CseCause::unused;
  /// The op that replaces it, or nearly could. Null for a dead op.
  mlir::Operation *existing = nullptr;
  /// What keeps the two apart, if that is an op.
  mlir::Operation *blocker = nullptr;
  /// The attribute that differs.
  llvm::StringRef attribute;
  /// The obstacle is only a formality: every write between the two reads provably touches other
  /// memory, or the attribute is discardable.
  bool harmless = false;
};

/// Runs MLIR's own CSE on a copy of the unit. Gives at most one candidate for each op and none
/// inside an op that is erased, in no particular order. Cached, and good until the next edit.
const UnitReport<CseCandidate> &cseReport(Program &program, ParsedUnit &unit);

} // namespace irlens::passes
