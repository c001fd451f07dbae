#pragma once

#include "passes/nextaccess/Place.h"

namespace irlens::passes::access {

/// The elements that the owner of `operand` touches through it, where that is no LLVM pointer.
Place memrefPlaceOf(mlir::OpOperand &operand);

/// The value of an integer constant that is small enough for a place.
std::optional<std::int64_t> smallConstant(mlir::Value value);

/// An index as a constant, as arithmetic on other indices, or else as itself.
Linear linearOf(mlir::Value index, int depth = 4);

/// Views and offsets are followed this far back, so that a long chain of them costs no more.
constexpr int longestChain = 16;

} // namespace irlens::passes::access
