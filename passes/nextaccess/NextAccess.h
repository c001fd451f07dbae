/// What touches the same object after each read and write. Everything that comes out is resident.
#pragma once

#include "passes/common/Preparation.h"
#include "passes/common/Reason.h"
#include "passes/nextaccess/DeadStores.h"

#include "mlir/IR/Value.h"

namespace irlens::passes {

struct NextAccessOptions {
  bool interprocedural = true;
  bool assumeFuncReads = false;
  /// The most ops to list. A list that something opaque has made incomplete is cut sooner.
  std::size_t limit = 64;
  std::size_t limitOnceUnknown = 16;
};

enum class AccessEffect : std::uint8_t { read, write, readWrite, free };

struct NextOp {
  mlir::Operation *op;
  AccessEffect effect;
  bool certain;
};

/// What can happen to an object from some point on.
struct Outlook {
  /// Nearest first.
  llvm::SmallVector<NextOp, 4> next;
  bool mayEnd = false;
  std::optional<Reason> unknown;
  /// The search stopped at its limit. `unknown` is then set.
  bool truncated = false;
};

struct Access {
  mlir::Operation *op;
  mlir::Value value;
  AccessEffect effect;
  /// No execution gets to the op.
  bool unreachable = false;
  Outlook outlook;
};

struct RegionEntry {
  mlir::Operation *op;
  unsigned region;
  mlir::Value value;
  Outlook outlook;
};

/// Which ops to work on, and where the results go. No work is done for a null callback.
struct NextAccessQuery {
  NextAccessOptions options;
  llvm::function_ref<bool(mlir::Operation *)> wants;
  /// Called before `onAccess` is for the same op.
  llvm::function_ref<void(const DeadStore &)> onDeadStore;
  llvm::function_ref<void(const Access &)> onAccess;
  llvm::function_ref<void(const RegionEntry &)> onRegionEntry;
};

extern const Preparation accessPreparation;

/// Gives nothing but the failure if MLIR does not survive the unit.
std::optional<StepFailure> findNextAccesses(Program &program, ParsedUnit &unit,
                                            const NextAccessQuery &query);

} // namespace irlens::passes
