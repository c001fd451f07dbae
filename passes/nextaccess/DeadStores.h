#pragma once

#include "passes/common/Program.h"

namespace irlens::passes {

/// Whether the resident `op` writes only memory that no execution reads afterwards, and does
/// nothing else that can be observed, so that it may be erased. Any number of dead stores may be
/// erased together. Cached per unit.
bool isDeadStore(Program &program, mlir::Operation *op);

} // namespace irlens::passes
