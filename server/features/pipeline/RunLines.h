#pragma once

#include "protocol/Basics.h"
#include "server/text/View.h"

namespace irlens {

/// A lens for a lit test, for each of its `// RUN:` lines that gives passes to an `*-opt` program,
/// and for each `mlir_reproducer` resource. The line is only read: nothing in it is expanded or
/// run.
std::vector<protocol::CodeLens> runLineLenses(const View &view);

} // namespace irlens
