#pragma once

#include "passes/compat/Version.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::compat {

/// Gives an op what must come before its interface for calls or for callables.
template <typename Op>
void insertCallBase([[maybe_unused]] mlir::detail::InterfaceMap &interfaces) {
#if LLVM_VERSION_MAJOR >= 22
  interfaces.insertModels<mlir::ArgAndResultAttrsOpInterface::Model<Op>>();
#endif
}

} // namespace irlens::compat
