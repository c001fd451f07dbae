/// Why MLIR's analysis keeps an operand out of place. Everything here is about the analysed copy.
#pragma once

#include "passes/bufferization/Result.h"

#include "llvm/ADT/DenseMap.h"

namespace mlir::bufferization {
class OneShotAnalysisState;
} // namespace mlir::bufferization

namespace irlens::passes::bufferization {

/// The conflicts that the analysis notes on ops under `print-conflicts`.
class Conflicts {
public:
  struct Conflict {
    mlir::OpOperand *write = nullptr;
    mlir::OpOperand *read = nullptr;
  };

  /// Reads the notes of one op, and removes them.
  void takeFrom(mlir::Operation *op);

  /// In the order in which they were found.
  std::map<std::uint64_t, Conflict> all;
};

/// A note names a read and a write, but not the operand that was being decided, so this finds it.
class Causes {
public:
  /// The analysis is done.
  Causes(const mlir::bufferization::OneShotAnalysisState &state, const Conflicts &conflicts);

  /// Sets the cause, and what goes with it, for an operand that is out of place.
  void explain(mlir::OpOperand &operand, Decision &decision);

private:
  /// The number of the set of values that may share a buffer with `tensor`.
  unsigned bufferOf(mlir::Value tensor);
  mlir::Operation *firstRead(const Conflicts::Conflict &conflict) const;
  mlir::Operation *parallelOpAround(mlir::OpOperand &operand) const;

  const mlir::bufferization::OneShotAnalysisState &state;
  llvm::DenseMap<mlir::Value, unsigned> buffers;
  /// For each buffer, a value that makes it read-only, or null.
  std::vector<mlir::Value> readOnly;
  llvm::DenseMap<mlir::OpOperand *, Conflicts::Conflict> byWrite;
  /// By the buffers of the write and of the read.
  llvm::DenseMap<std::pair<unsigned, unsigned>, Conflicts::Conflict> byBuffers;
};

} // namespace irlens::passes::bufferization
