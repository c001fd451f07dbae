#pragma once

#include "server/ir/UnitIr.h"

namespace irlens::ir {

/// MLIR's parser keeps a module-level value in scope inside the functions and modules that follow
/// it, which therefore may not define its name again. Units are parsed apart, so this looks for
/// such names in the text. The problems are in the document's offsets.
std::vector<Problem> findValueClashes(const text::Source &source, const UnitIr &values,
                                      const Positions &positions);

} // namespace irlens::ir
