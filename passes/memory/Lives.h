#pragma once

#include "passes/memory/Usage.h"

namespace irlens::passes::memory {

/// The summary of the function that an op calls, or null.
using SummaryOf = llvm::function_ref<const CalleeUsage *(mlir::Operation *)>;

/// Adds the tensors of a function to `usage`. Only definitions and uses are read, so the ops may be
/// of any dialect.
void addTensors(Program &program, OpTimes &timeline, Usage &usage);

/// Adds the allocations and the copies in loops, and fills in all of the summary but its stages.
/// Gives the times at which those end, but for the last. Only if it is `thorough` does it run the
/// function to learn which buffer an address names.
std::vector<Time> addAllocations(Program &program, OpTimes &timeline, SummaryOf summaryOf,
                                 bool thorough, Usage &usage);

/// Whether an op copies one buffer to another.
bool copiesBuffer(mlir::Operation *op);

} // namespace irlens::passes::memory
