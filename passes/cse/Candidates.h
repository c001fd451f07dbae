/// What `mlir-opt --cse` erases, and what it nearly could.
#pragma once

#include "passes/common/Preparation.h"
#include "passes/common/UnitReport.h"

#include "llvm/ADT/DenseSet.h"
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
  // Either, where the user's compiler does what none of these accounts for.
  toolDecided,
};
BOOST_DESCRIBE_ENUM(CseCause, unused, pure, swappedOperands, sameRead, interveningWrite,
                    differentBlock, notDominated, isolatedRegion, unregisteredParent, sideEffects,
                    attributeDiffers, usedBeforeDef, multiBlock, toolDecided)

/// Why erasing an op, as CSE does, may change what the program does.
struct CseHazard {
  enum class Kind : std::uint8_t {
    none,
    /// Two constants are equal only because a printer left their data out.
    elidedData,
    /// The op may do more than it declares.
    hiddenEffects,
    /// Such an op is between two reads.
    hiddenWrite,
    /// The op has a loop that may never end.
    mayNotEnd,
  };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, elidedData, hiddenEffects, hiddenWrite, mayNotEnd)

  explicit operator bool() const { return kind != Kind::none; }

  Kind kind = Kind::none;
  mlir::Operation *cause = nullptr;
  /// The ops are equal only once another merge, which has this hazard, has been made.
  bool inherited = false;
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
  bool isDiscardable = false;
  /// The writes between two equal reads, in order. Past a limit, a null stands for the rest.
  std::vector<mlir::Operation *> writes;
  CseHazard hazard;
};

/// Gives a unit's ops in text order, together with the ops of other units that stand between them.
using ModuleOrder = llvm::function_ref<std::vector<mlir::Operation *>()>;

/// Runs MLIR's own CSE on a copy of the unit. Gives at most one candidate for each op and none
/// inside an op that is erased, in no particular order. Cached, and good until the next edit.
/// `moduleOrder` is needed only for reads at module level, which a function can keep apart.
const UnitReport<CseCandidate> &cseReport(Program &program, ParsedUnit &unit,
                                          ModuleOrder moduleOrder);

/// The candidates of a unit whose ops the user's compiler has `erased` in its own CSE.
std::vector<CseCandidate> deferTo(const llvm::DenseSet<mlir::Operation *> &erased,
                                  const ParsedUnit &unit, std::vector<CseCandidate> candidates);

extern const Preparation csePreparation;

struct WriteVerdict {
  /// The first write that may matter, or failing that the first.
  mlir::Operation *blamed = nullptr;
  /// Every write provably touches other memory, so merging the reads would be safe.
  bool harmless = false;
};

/// For an `interveningWrite`. It is not part of the report, since it may read other units.
WriteVerdict judgeWrites(Program &program, const CseCandidate &miss);

} // namespace irlens::passes
