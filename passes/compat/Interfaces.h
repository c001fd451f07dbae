/// What ops say of themselves, where the way to ask differs between versions of MLIR.
#pragma once

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace irlens::compat {

/// The op declares no effects, and does not take them from the ops inside it.
bool hasUnknownEffects(mlir::Operation *op);

/// Each result is the operand at its position, with a promise that it overlaps none of the others.
bool declaresDistinctObjects(mlir::Operation *op);

/// The result that is the view, for an op with `ViewLikeOpInterface`.
mlir::Value viewResult(mlir::Operation *view);

/// A call's attributes for each argument, and for each result. Null if it has none.
mlir::ArrayAttr argumentAttributes(mlir::Operation *call);
mlir::ArrayAttr resultAttributes(mlir::Operation *call);

/// How the loops of a structured op index this operand. Nothing for other ops.
std::optional<mlir::AffineMap> indexingMap(mlir::OpOperand &operand);

/// Whether an `#llvm.memory_effects` allows memory that no argument points to, `errno` included.
bool allowsOtherMemory(mlir::Attribute memoryEffects);

/// Where the allocas of an OpenMP op that is outlined go. Nothing for other ops.
std::optional<mlir::Block *> outlinedAllocaBlock(mlir::Operation *op);

} // namespace irlens::compat
