/// The functions of a unit, told from its tokens alone, for text that MLIR cannot read.
#pragma once

#include "server/text/Source.h"

#include <optional>

namespace irlens::text {

struct WrittenFunction {
  /// Without `@` or quotes, and empty if it has not been typed yet. Missing for code that is
  /// outside any function.
  std::optional<std::string> name;
  Span span;
};

/// The functions with a body, at any depth, in text order. A unit that computes values outside any
/// function or other symbol has a nameless one instead.
std::vector<WrittenFunction> functionsIn(const Source &source, const Unit &unit);

/// The unit is an op that an IR dump cut out of its module, so its callers and callees are missing.
inline bool isCutOut(const Unit &unit) {
  return unit.kind == UnitKind::ops && !unit.parent && unit.chunk->isDump();
}

} // namespace irlens::text
