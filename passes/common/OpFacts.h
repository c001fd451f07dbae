/// The one table of what the analyses know about ops by name: those whose interfaces are missing,
/// say too little or say something false, and those of dialects that are often not registered.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace mlir {
class Operation;
} // namespace mlir

namespace irlens::passes {

enum class Fact : std::uint8_t {
  alloca,
  constant,
  /// Null, undefined or poison.
  noAddress,
  /// Its address results stand for its first operand.
  view,
  /// Compares or marks an address, or asks for a shape: nothing is read, and nothing is kept.
  inspects,
  /// Makes a number or a descriptor of an address, and does not look at the memory.
  wrapsAddress,
  /// Declares effects, or none at all, only so that it is not erased or moved.
  leavesMemoryAlone,
  /// May do more than it declares.
  hidesEffects,
  /// Is declared pure, yet gives a new object that can be changed.
  makesObject,
  /// Reads and writes its first operand as one step.
  atomicUpdate,
  /// Declares effects on all memory when it is atomic or volatile, and is then just a fence.
  mayBeFence,
  /// Loads from or stores to its last operand, and does not keep that address.
  accessesLastOperand,
  /// Reads its first operand, and declares only the temporary that it fills.
  fillsTemporary,
  /// Declares reads and writes, but finishes later or is only a hint.
  asynchronousAccess,
  /// A load or store whose indices follow the memref among its operands.
  indexed,
  /// Decides which elements the op in its region touches.
  masks,
  startsLifetime,
  endsLifetime,
  savesStack,
  restoresStack,
  /// Frees the allocas of its region when that ends, in the lowered program too.
  allocaScope,
  /// May end the program, after which a signal handler or a debugger sees its memory.
  mayAbort,
  /// A terminator after which nothing runs.
  halts,
  loop,
  /// Counts from a lower to an upper bound, and passes its last operands round.
  countedLoop,
  /// A loop that has no bounds.
  mayNotEnd,
  /// Several runs of its regions may be under way at once.
  parallel,
  /// Its regions or its callee run on other threads, or on a device.
  concurrent,
  /// Ends with a barrier that it does not declare.
  waitsForTeam,
  /// Its regions or its callee may still run after the op is done.
  outlastsOp,
  /// Its regions are done when the op is, though no interface says so.
  runsRegionsNow,
};

class Facts {
public:
  explicit Facts(std::uint64_t bits = 0) : bits(bits) {}
  bool has(Fact fact) const { return (bits >> static_cast<unsigned>(fact) & 1) != 0; }

private:
  std::uint64_t bits;
};

/// Any thread.
Facts factsOf(mlir::Operation *op);
inline bool has(mlir::Operation *op, Fact fact) { return factsOf(op).has(fact); }

bool isNamed(mlir::Operation *op, std::initializer_list<llvm::StringRef> names);
/// `memref.alloca`, `llvm.alloca`, `fir.alloca` or `cir.alloca`, registered or not.
bool isAlloca(mlir::Operation *op);
/// Has no operands, and always the same value.
bool isConstant(mlir::Operation *op);

/// Several runs of its regions may be under way at once.
bool runsInParallel(mlir::Operation *op);
/// Its regions, or its callee, may run on other threads or in an order that is not known.
bool runsLater(mlir::Operation *op);
/// Its regions, or its callee, may still be running after the op.
bool mayOutlastOp(mlir::Operation *op);
/// A call that runs its callee now, on this thread.
bool isPlainCall(mlir::Operation *op);
/// A function or module, whose ops are no part of the control flow around it.
bool isOwnScope(mlir::Operation *op);

/// Whether an `llvm.func` has this attribute of LLVM's, such as `naked`, among its `passthrough`.
bool hasLlvmAttribute(mlir::Operation *function, llvm::StringRef name);
/// Whether the C library's function or LLVM's intrinsic of this name returns more than once.
bool returnsTwiceByName(llvm::StringRef name);

} // namespace irlens::passes
