#pragma once

#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <optional>

namespace irlens::passes {

/// `memref.alloca`, `llvm.alloca`, `fir.alloca` or `cir.alloca`, registered or not.
bool isAlloca(mlir::Operation *op);

/// Has no operands, and always the same value.
bool isConstant(mlir::Operation *op);

/// The first operand of an alloca that is not a constant, or null.
mlir::Value dynamicSize(mlir::Operation *alloca);

/// Nothing if the size is dynamic, or if the type's layout is not known.
std::optional<std::uint64_t> allocatedBytes(mlir::Operation *alloca,
                                            const mlir::DataLayout &layout);

} // namespace irlens::passes
