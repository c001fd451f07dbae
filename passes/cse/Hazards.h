/// Where MLIR's CSE would change what a program does. Its verdict is reported, and never applied.
#pragma once

#include "passes/cse/Candidates.h"

namespace irlens::passes {

/// Sets the hazards of the erased ops among `candidates`, which are resident and in the order in
/// which CSE erased them.
void findHazards(llvm::MutableArrayRef<CseCandidate> candidates);

/// What is wrong with erasing an op that MLIR takes to be dead once it has no uses.
CseHazard hazardOfErasing(mlir::Operation *op);

} // namespace irlens::passes
