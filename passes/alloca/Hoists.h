/// Which stack allocations can move to an entry block.
#pragma once

#include "passes/common/UnitReport.h"

namespace irlens::passes {

enum class AllocaVerdict : std::uint8_t { inPlace, hoistable, stays };

enum class AllocaObstacle : std::uint8_t {
  none,
  dynamicSize,
  parallelRegion,
  outlivesIteration,
  /// A marker ends its lifetime in the loop, and none would start it again.
  lifetimeEnds,
  /// Too large for every level of a recursion to have it.
  recursion,
  /// Too large to take stack on the paths that do not need it.
  tooLarge,
  /// Inside an op that does not say how its regions run, and so may be isolated or parallel.
  unregisteredParent,
  /// `pinned` in FIR, `inalloca` in LLVM.
  pinned,
  /// The nearest isolated op is a module.
  noFunction,
};
BOOST_DESCRIBE_ENUM(AllocaObstacle, dynamicSize, parallelRegion, outlivesIteration, lifetimeEnds,
                    recursion, tooLarge, unregisteredParent, pinned, noFunction)

struct AllocaHoist {
  mlir::Operation *op = nullptr;
  AllocaVerdict verdict = AllocaVerdict::inPlace;
  /// The innermost loop around it within its destination, as `Loops::around` gives it.
  mlir::Operation *loop = nullptr;
  /// What gives its memory back in each iteration of `loop`, if something does.
  mlir::Operation *releasedBy = nullptr;
  std::optional<std::uint64_t> bytes;
  /// For a hoistable one, the op in the entry block that it goes before.
  mlir::Operation *target = nullptr;
  AllocaObstacle obstacle = AllocaObstacle::none;
  mlir::Operation *blamed = nullptr;
};

/// In text order. Cached, and good until the next edit.
const UnitReport<AllocaHoist> &allocaReport(Program &program, ParsedUnit &unit);

} // namespace irlens::passes
