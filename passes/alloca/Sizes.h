#pragma once

#include "passes/common/Layout.h"
#include "passes/common/OpFacts.h"

#include "mlir/IR/Value.h"

namespace irlens::passes {

/// The first operand of an alloca that is not a constant, or null.
mlir::Value dynamicSize(mlir::Operation *alloca);

/// Nothing if the size is dynamic, or if the type's layout is not known. For the elements of
/// memrefs, FIR and CIR, MLIR's defaults fill in what the module leaves open.
std::optional<Bytes> allocatedBytes(Program &program, mlir::Operation *alloca);

/// What one element of a tensor or a memref takes in the module around `op`, if that is known.
std::optional<std::uint64_t> elementStride(Program &program, mlir::Type type, mlir::Operation *op);

/// The most that an alloca of `bytes` adds to a frame, given its alignment.
std::uint64_t frameBytes(mlir::Operation *alloca, Bytes bytes);

} // namespace irlens::passes
