/// What `--loop-invariant-code-motion` hoists, and why it leaves ops that look invariant.
#pragma once

#include "passes/common/UnitReport.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

namespace irlens::passes {

enum class StayCause : std::uint8_t {
  /// The op leaves every loop, or depends on the iteration of the one in which it ends up.
  none,
  reads,
  writes,
  allocates,
  unknownEffects,
  /// `operand` may be zero, or -1 in a signed division.
  divisor,
  /// `operand` may be no dimension of the shape.
  dimension,
  /// A loop whose step, `operand` if it has one, is not known to be 1.
  mayNotEnd,
  notSpeculatable,
  /// `operand` comes from `blamed`, which stays.
  usesOpThatStays,
  /// The op is in a region of `blamed`, and not directly in the loop.
  nested,
  /// The op is itself a loop, of a dialect that is not loaded, and the pass does not see it as one.
  notALoop,
};

/// An op in a loop that is hoisted, or that computes the same in each iteration, or both.
struct Invariant {
  mlir::Operation *op = nullptr;
  /// How many loops it leaves, and the outermost of them.
  unsigned loopsLeft = 0;
  mlir::Operation *hoistedFrom = nullptr;

  StayCause cause = StayCause::none;
  /// The loop in which it stays.
  mlir::Operation *loop = nullptr;
  /// The op that the cause is about: `op` or one inside it, unless the cause says otherwise.
  mlir::Operation *blamed = nullptr;
  mlir::Value operand;
};

/// An op that is known to repeat its regions, whatever interfaces it has.
bool isLoopByName(mlir::Operation *op);

/// How many loops each op leaves, where another compiler's pass has said so.
using LoopsLeft = llvm::DenseMap<mlir::Operation *, unsigned>;

const UnitReport<Invariant> &invariantReport(Program &program, ParsedUnit &unit,
                                             const LoopsLeft *verdict = nullptr);

} // namespace irlens::passes
