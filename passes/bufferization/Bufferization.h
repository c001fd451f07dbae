/// Which tensors `--one-shot-bufferize` copies, a function at a time.
#pragma once

#include "passes/bufferization/Result.h"

namespace irlens::passes::bufferization {

/// Each `func.func` of the unit that has tensors. The pass analyses no other kind of function.
std::vector<mlir::Operation *> tensorFunctions(ParsedUnit &unit);

/// Whether the op takes or gives a tensor.
bool hasTensors(mlir::Operation *op);
/// Whether the op is given a tensor to write its result to, as in `outs(...)`.
bool hasDestination(mlir::Operation *op);
/// Whether one of the `tensorFunctions` has such an op, and so is on its way to bufferization.
bool hasDestinations(ParsedUnit &unit, mlir::Operation *function);

/// For one of the `tensorFunctions`. Good until the next edit, or a call with other options.
const FunctionResult &resultOf(Program &program, mlir::Operation *function, const Options &options);

} // namespace irlens::passes::bufferization
