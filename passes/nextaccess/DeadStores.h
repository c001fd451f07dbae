#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Value.h"

namespace irlens::passes {

/// An op that writes only memory that no execution reads afterwards, and does nothing else that
/// can be observed. Any number of them may be erased together.
struct DeadStore {
  mlir::Operation *op = nullptr;
  /// The first address that it writes to.
  mlir::Value written;
  /// The writes that replace its value, where any do.
  llvm::SmallVector<mlir::Operation *, 1> overwrittenBy;
};

namespace access {
class Body;
struct Accessor;
std::optional<DeadStore> asDeadStore(Program &program, const Body &body, const Accessor &accessor,
                                     bool followCalls);
} // namespace access

} // namespace irlens::passes
