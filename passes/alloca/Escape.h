#pragma once

#include "passes/common/Loops.h"
#include "passes/common/Program.h"

#include "mlir/IR/Dominance.h"

namespace irlens::passes {

/// Follows the address of an alloca in a loop, to see whether a later iteration can still have it.
/// Each iteration has its own memory until the alloca is hoisted, and all share one after.
class EscapeSearch {
public:
  EscapeSearch(Program &program, Loops &loops) : program(program), loops(loops) {}

  /// The op through which the address outlives its iteration, or null. A function without a body
  /// is trusted not to keep the addresses that it is given.
  mlir::Operation *escapeOf(mlir::Operation *alloca);

  /// Some answer so far depends on other units.
  bool lookedAtCallees() const { return sawCallee; }

private:
  class Trace;

  Program &program;
  Loops &loops;
  mlir::DominanceInfo dominance;
  /// For a callee's argument, whether the callee may keep it.
  llvm::DenseMap<mlir::Value, bool> keptArguments;
  bool sawCallee = false;
};

} // namespace irlens::passes
