#pragma once

#include "passes/common/Loops.h"

#include "mlir/IR/Operation.h"

namespace irlens::passes::memory {

using Time = std::uint32_t;

/// Both ends are inside.
struct Interval {
  bool contains(Time time) const { return begin <= time && time <= end; }
  Interval &operator|=(const Interval &other) {
    return *this = {std::min(begin, other.begin), std::max(end, other.end)};
  }

  Time begin = 0;
  Time end = 0;
};

/// The start of an op, or the end of one that has regions.
struct Point {
  mlir::Operation *op = nullptr;
  bool isEnd = false;
};

/// The ops of one function in text order. Control moves only forward in it, but for loops and
/// branches to earlier blocks, so a life is one interval that is widened over those.
class OpTimes {
public:
  /// `extraTimes` gives an op room for the stages of its callee, before its own time.
  OpTimes(mlir::Operation *function, llvm::function_ref<unsigned(mlir::Operation *)> extraTimes);

  Interval of(mlir::Operation *op) const { return intervals.lookup(op); }
  bool has(mlir::Operation *op) const { return intervals.contains(op); }
  /// When a value comes to be.
  Time birthOf(mlir::Value value) const;
  /// The time during which what `value` names is kept for `user`, which is done with it at `done`.
  Interval reach(mlir::Value value, mlir::Operation *user, Time done);
  /// The outermost loop around `op`, or else `op` itself.
  Interval widened(mlir::Operation *op);
  /// How often the loops around `op` that begin after `since` can run it, if that has a bound.
  /// Unless `inTurn`, only the runs that can be under way at once count.
  std::optional<std::uint64_t> runsOf(mlir::Operation *op, Time since, bool inTurn);

  /// The function itself is first and last.
  std::vector<Point> points;
  /// In text order, without the function and the functions in it.
  std::vector<mlir::Operation *> ops;
  Loops loops;

private:
  void add(mlir::Operation *op, llvm::function_ref<unsigned(mlir::Operation *)> extraTimes);
  void findCycles(mlir::Region &region);
  bool mayRepeat(mlir::Region *region);

  mlir::Operation *function;
  llvm::DenseMap<mlir::Operation *, Interval> intervals;
  /// For a block that some branch backwards passes over: all that such branches join it with.
  llvm::DenseMap<mlir::Block *, Interval> cycles;
};

} // namespace irlens::passes::memory
