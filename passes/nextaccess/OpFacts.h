/// What one op says about memory and control, by its interfaces. The few ops that are known by
/// name are those whose interfaces are missing or say too little.
#pragma once

#include "mlir/IR/Operation.h"

namespace irlens::passes::access {

/// Whether a value of this type could name memory. True of every type that is not built in.
bool isAddress(mlir::Type type);

/// What an op does with an address.
struct Use {
  bool reads : 1 = false;
  bool writes : 1 = false;
  bool frees : 1 = false;
  /// The address goes somewhere that is not traced.
  bool escapes : 1 = false;

  bool accesses() const { return reads || writes || frees; }
};

struct OpEffects {
  /// One for each operand that is an address.
  llvm::SmallVector<std::pair<mlir::OpOperand *, Use>, 4> operands;
  /// It may also touch any memory whose address has escaped.
  bool opaque = false;
  /// It is atomic or volatile, so other threads may look at shared memory here.
  bool fence = false;
};
/// Leaves out what the op's regions and its callee do.
OpEffects effectsOf(mlir::Operation *op);

/// Whether the op does nothing that can be observed but write to its operands.
bool onlyStores(mlir::Operation *op);
bool hasPureRegions(mlir::Operation *op);

/// When an op touches its operands, relative to its regions or its callee.
enum class Timing : std::uint8_t { before, after, unknown };
Timing timingOf(mlir::Operation *op);

/// The address that `result` is a view or cast of, or an offset from.
mlir::OpOperand *viewedOperand(mlir::OpResult result);

enum class Storage : std::uint8_t { stack, heap };
/// Where the memory is, if `result` is a fresh allocation.
std::optional<Storage> allocatedStorage(mlir::OpResult result);

/// The symbol whose address `op` gives, or null.
mlir::SymbolRefAttr addressedSymbol(mlir::Operation *op);

/// Null, undefined or poison.
bool givesNoAddress(mlir::Operation *op);
/// Compares or marks an address, or asks for a shape: no contents are read, and nothing is kept.
bool onlyInspects(mlir::Operation *op);
/// A terminator after which nothing runs.
bool halts(mlir::Operation *op);

/// Its regions, or its callee, may run on other threads or at a later time.
bool runsLater(mlir::Operation *op);
/// Its regions run on several threads at once.
bool runsInParallel(mlir::Operation *op);
/// A call that runs its callee now, on this thread.
bool isPlainCall(mlir::Operation *op);
/// A function or module, whose ops are no part of the control flow around it.
bool isOwnScope(mlir::Operation *op);

} // namespace irlens::passes::access
