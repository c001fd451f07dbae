/// Makes real operations of what a compiler prints in generic form. The compiler may come from any
/// version of LLVM, so what this MLIR cannot take is left opaque.
#pragma once

#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Error.h"

#include <string_view>

namespace irlens::ir {

/// The context must allow unregistered dialects. The ops are the same as those of the text's
/// `Listing`, and have the compiler's locations. An upstream op that had to be left opaque has
/// another name.
llvm::Expected<mlir::OwningOpRef<mlir::Operation *>> parseGenericForm(mlir::MLIRContext &context,
                                                                      std::string_view printed);

/// The ops in and below `root` that this MLIR does not know or would not accept.
void findForeignOps(mlir::Operation *root, llvm::DenseSet<mlir::Operation *> &foreign);

std::vector<mlir::Operation *> inPreOrder(mlir::Operation *root);

} // namespace irlens::ir
