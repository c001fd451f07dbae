/// What one op does with memory and addresses, by its interfaces and the table of facts. Whatever
/// neither explains is opaque.
#pragma once

#include "passes/common/OpFacts.h"

#include "mlir/IR/Operation.h"

namespace irlens::passes {

/// Whether a value of this type could name memory. True of every type that is not built in.
bool isAddress(mlir::Type type);

/// How an address gets out of sight, from the least to the most that may come of it.
enum class Escape : std::uint8_t {
  none,
  /// The address is used in ways that are not traced, but only until the op is done.
  borrowed,
  /// The address is given to an op or a function of which nothing is known.
  unknown,
  /// The address is stored, turned into a number, or given to something that runs later.
  kept,
};

/// What an op does with an address.
struct AddressUse {
  bool reads : 1 = false;
  bool writes : 1 = false;
  bool frees : 1 = false;
  Escape escape : 2 = Escape::none;

  bool accesses() const { return reads || writes || frees; }
  bool escapes() const { return escape != Escape::none; }
};

struct OpEffects {
  /// One for each operand that is an address.
  llvm::SmallVector<std::pair<mlir::OpOperand *, AddressUse>, 4> operands;
  /// The op may also touch any memory whose address has escaped.
  bool opaque = false;
  /// The op is atomic or volatile, synchronises or may abort, so others may look at shared memory
  /// here.
  bool fence = false;
};
/// Leaves out what the op's regions and its callee do.
OpEffects effectsOf(mlir::Operation *op);

/// Whether the op may have effects that MLIR's passes do not know of, as inline assembly has.
bool hidesEffects(mlir::Operation *op);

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
/// The symbol that a call names; null if it is indirect.
mlir::SymbolRefAttr calledSymbol(mlir::Operation *call);
/// Whether an argument of a function, or a result of a call, has this attribute.
bool isMarked(mlir::Value value, llvm::StringRef attribute);
/// Whether a call gives its argument at `position` an attribute such as `llvm.byval`.
bool marksArgument(mlir::Operation *call, unsigned position, llvm::StringRef attribute);

/// Compares or marks an address, or asks for a shape: no contents are read, and nothing is kept.
bool onlyInspects(mlir::Operation *op);

} // namespace irlens::passes
