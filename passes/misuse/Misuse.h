/// Uses after free, double frees, leaks and reads of unwritten memory.
///
/// A fault is reported only with a witness: a run of the function, with some of its inputs chosen,
/// in which every path that is left open comes to the fault. A quick run with no input chosen tells
/// whether it is worth looking for one.
#pragma once

#include "passes/common/UnitReport.h"
#include "passes/escape/Body.h"

#include "mlir/IR/Value.h"

namespace irlens::passes::misuse {

enum class Fault : std::uint8_t { useAfterFree, doubleFree, leak, uninitialisedRead };
BOOST_DESCRIBE_ENUM(Fault, useAfterFree, doubleFree, leak, uninitialisedRead)

/// Every op is resident. Any but `op` may be in a callee.
struct Misuse {
  Fault fault = Fault::leak;
  /// The op at fault, or the call that leads to it. For a leak, the op that gives the memory.
  mlir::Operation *op = nullptr;
  /// What `op` calls the memory, if it has a name there.
  mlir::Value value;
  /// The access or the second free. For a leak, the return.
  mlir::Operation *use = nullptr;
  /// Null where there is none, and for memory that comes from outside.
  mlir::Operation *free = nullptr;
  mlir::Operation *allocation = nullptr;
  /// It takes certain inputs to get there.
  bool dependsOnInputs = false;
};

struct UnitMisuse {
  std::vector<Misuse> found;
  /// The functions that take too long to run.
  llvm::SmallVector<mlir::Operation *, 0> overBudget;
  std::optional<StepFailure> stepFailure;
};

UnitMisuse findMisuse(Program &program, ParsedUnit &unit);

/// For each base of a function, the first root that is the same object on every path, or `none`.
/// It sees through memory that is written more than once, structs and constant conditions.
std::vector<access::Index> firstNamesOf(Program &program, const access::Body &body);

/// Whether an op writes, through `address`, to memory that a warning is about. That may be one in a
/// caller.
bool writesMisusedMemory(Program &program, mlir::Operation *op, mlir::Value address);

} // namespace irlens::passes::misuse
