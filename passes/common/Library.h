/// What the functions of the C and C++ libraries do with memory.
#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

namespace irlens::passes {

struct HeapCall {
  /// The address that it gives back to the heap, or null.
  mlir::Value freed;
  /// The new memory, or null.
  mlir::Value allocated;
  /// Their product is the new memory's bytes. Empty if no argument says.
  llvm::SmallVector<mlir::Value, 2> sizes;
  /// The new memory starts with contents.
  bool isWritten = false;
};

/// Nothing for any other op. It goes by the name and the types alone.
std::optional<HeapCall> heapCallByName(mlir::Operation *op);
/// The same, but nothing where the program has its own function of that name.
std::optional<HeapCall> heapCallOf(Program &program, mlir::Operation *op);

/// A function of the C library, or of MLIR's runner, that neither keeps nor frees what it is given.
struct Borrower {
  /// A bit for each argument whose memory it is sure to touch.
  unsigned touches = 0;
  bool mayWrite = false;
  bool returnsFirst = false;
  /// It touches nothing if its last argument is zero.
  bool isCounted = false;
};
std::optional<Borrower> borrowerNamed(llvm::StringRef name);

/// The least that the C library's function of this name gives.
std::int64_t leastResultOf(llvm::StringRef name);

/// Whether the C library's function of this name never returns.
bool neverReturnsByName(llvm::StringRef name);
/// Programs often leave `noreturn` off a function with a name such as `die`.
bool mayNotReturnByName(llvm::StringRef name);

} // namespace irlens::passes
