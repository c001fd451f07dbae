/// The functions of the C and C++ libraries that manage the heap.
#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

namespace irlens::passes::memory {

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

/// Whether the C library's function of this name never returns.
bool neverReturnsByName(llvm::StringRef name);

} // namespace irlens::passes::memory
