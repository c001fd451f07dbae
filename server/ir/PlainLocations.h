#pragma once

#include "mlir/IR/Location.h"

#include <string_view>

namespace irlens::ir {

using FindAlias = llvm::function_ref<mlir::Attribute(std::string_view name)>;

/// The value of `#loc1 = loc(...)` in the few forms that make up nearly all of a file's debug info,
/// several times as fast as MLIR's parser gives it. Null for any other text, valid or not.
mlir::LocationAttr readPlainLocation(mlir::MLIRContext &context, std::string_view definition,
                                     FindAlias findAlias);

} // namespace irlens::ir
