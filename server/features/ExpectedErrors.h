#pragma once

#include "server/ir/Problem.h"
#include "server/text/Source.h"

namespace irlens {

/// Whether an `expected-error` comment, as `mlir-opt --verify-diagnostics` reads them, announces
/// this problem.
bool isAnnounced(const text::Source &source, const ir::Problem &problem);

} // namespace irlens
