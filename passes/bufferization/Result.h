/// What `--one-shot-bufferize` does with the tensors of one function. Ops and values are resident.
#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

#include <map>
#include <set>

namespace irlens::passes::bufferization {

enum class Heuristic : std::uint8_t { bottomUp, topDown, bottomUpFromTerminators };

/// The options of the pass that can change a decision.
struct Options {
  /// Off in the pass, but on in every pipeline that goes on to run the program.
  bool functionBoundaries = true;
  bool allowUnknownOps = false;
  bool allowReturnAllocsFromLoops = false;
  bool checkParallelRegions = true;
  Heuristic heuristic = Heuristic::bottomUp;
};

enum class Verdict : std::uint8_t { inPlace, allocation, copy };

enum class Cause : std::uint8_t {
  /// In place: the op writes to the tensor.
  written,
  /// In place: the op's result shares the tensor's buffer.
  viewed,
  /// The op makes a tensor that has no buffer yet.
  newTensor,
  conflict,
  notWritable,
  parallel,
  /// A loop passes on another buffer than the one that it was given.
  yielded,
  /// MLIR keeps the tensor apart, and left no note of why.
  unexplained,
};

struct Decision {
  mlir::Operation *op = nullptr;
  /// An operand, or for `newTensor` a result.
  mlir::Value tensor;
  Verdict verdict = Verdict::inPlace;
  Cause cause = Cause::written;
  /// Set if only this result, a part of `tensor`, gets the new buffer.
  mlir::Value view;
  /// For a `conflict`, the write that would change what the read sees.
  mlir::Operation *write = nullptr;
  mlir::Operation *read = nullptr;
  /// For `notWritable`, where the buffer comes from.
  mlir::Value readOnly;
  /// For `parallel`, the op whose region runs so.
  mlir::Operation *parallel = nullptr;
  /// For `written`, a tensor that the op puts into `tensor` and that is not computed there.
  mlir::Value inserted;
};

/// Why a function has no decisions.
struct NoDecisions {
  enum class Kind : std::uint8_t {
    /// `op` has tensors, and no way to be bufferized.
    unknownOp,
    /// MLIR reports an error at `op`.
    refused,
    /// `op` calls a function that cannot be bufferized.
    callee,
    /// `op` calls a function of which nothing is known.
    calleeNotParsed,
    calleeUndecided,
    overBudget,
  };
  Kind kind;
  mlir::Operation *op = nullptr;
  std::string message;
};

/// What callers need to know of a function, by the numbers of its arguments and results.
struct CalleeAccesses {
  std::set<std::int64_t> read;
  std::set<std::int64_t> written;
  std::map<std::int64_t, std::int64_t> argumentOfResult;
  std::map<std::int64_t, std::vector<std::int64_t>> resultsThatAlias;
};

struct FunctionResult {
  std::vector<Decision> decisions;
  std::optional<NoDecisions> obstacle;
  std::optional<StepFailure> stepFailure;
  /// MLIR makes none for a function that leads to recursion, and assumes the worst of its calls.
  std::optional<CalleeAccesses> summary;
};

} // namespace irlens::passes::bufferization
