#pragma once

#include "mlir/IR/Operation.h"

namespace irlens::compat {

/// As `SymbolTable::lookupSymbolIn`.
using FindSymbol =
    llvm::function_ref<mlir::Operation *(mlir::Operation *table, mlir::StringAttr name)>;

/// Whether an unregistered op has a `sym_name`. MLIR 20 does not look among its properties.
bool hasSymbolName(mlir::Operation *op);

/// Whether the op, or one of its attributes, checks the symbols that it names.
bool usesSymbols(mlir::Operation *op);

/// Runs those checks. They ask `find`, where MLIR's own tables would index the module anew.
mlir::LogicalResult verifySymbolUses(mlir::Operation *op, FindSymbol find);

} // namespace irlens::compat
