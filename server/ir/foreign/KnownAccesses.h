#pragma once

#include "server/ir/foreign/ForeignOps.h"

namespace irlens::ir {

/// Says which operand a well-known load or store goes through. A probe cannot tell, and these ops
/// have no record at hand, or one that leaves their effects to C++.
void addKnownAccess(mlir::Operation *op, llvm::StringRef name, OpTraits &traits);

} // namespace irlens::ir
