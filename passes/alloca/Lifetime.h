/// Hoisting makes all iterations of a loop share one alloca's memory. That changes nothing only if
/// no iteration can still use the address that an earlier one had.
#pragma once

#include "passes/common/Loops.h"
#include "passes/common/Program.h"

#include <memory>

namespace irlens::passes {

class Lifetimes {
public:
  Lifetimes(Program &program, ParsedUnit &unit, Loops &loops);
  ~Lifetimes();

  /// For an alloca in a loop: an op through which its address may outlive the iteration, or null.
  mlir::Operation *escapeOf(mlir::Operation *alloca);
  /// Some answer so far depends on other units.
  bool lookedAtCallees() const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

/// The marker that ends an alloca's lifetime, if there is none to start it again.
mlir::Operation *finalEndOf(mlir::Operation *alloca);

} // namespace irlens::passes
