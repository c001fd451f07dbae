#pragma once

#include "protocol/Fixes.h"
#include "server/text/View.h"

namespace irlens {

/// Inserts the `// expected-error` comments under which `mlir-opt --verify-diagnostics` accepts a
/// diagnostic and its notes. Empty unless it is an error or a warning that MLIR itself gave.
std::vector<protocol::TextEdit> announceDiagnostic(const View &view,
                                                   const protocol::ClientDiagnostic &diagnostic);

} // namespace irlens
