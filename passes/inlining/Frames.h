#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/Location.h"

#include <string>
#include <vector>

namespace irlens::passes::inlining {

/// One level of a location that says where an op was inlined from.
struct InlineFrame {
  /// Empty where the location does not name the function.
  std::string function;
  /// Empty where the location has no position. One-based, as MLIR counts.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// Outermost caller first. An op that was fused from several has a chain for each, and one that was
/// neither inlined nor fused has none.
std::vector<std::vector<InlineFrame>> decodeLocation(mlir::Location location,
                                                     bool areNamesVariables);
std::vector<std::vector<InlineFrame>> decodeLocationOf(mlir::Operation *op);
/// Whether, inside an op of this name, a name around a place is that of a variable, as Triton has
/// it.
bool namesVariables(llvm::StringRef op);

/// Fills in the functions that the location of the resident `op` does not name, where one that is
/// still in the program has an op from that very place. May parse the whole program.
void nameFrames(Program &program, mlir::Operation *op,
                std::vector<std::vector<InlineFrame>> &chains);

} // namespace irlens::passes::inlining
