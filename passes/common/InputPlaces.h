#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace irlens::passes {

/// The file name in the location of an op that was written without `loc`.
constexpr llvm::StringLiteral bufferName = "<unit>";

/// Such a location tells ops apart. Its line depends on earlier edits, so it must not be shown.
inline bool isPlaceInInput(mlir::Location location) {
  const auto file = llvm::dyn_cast<mlir::FileLineColLoc>(location);
  return file && file.getFilename() == bufferName;
}

} // namespace irlens::passes
