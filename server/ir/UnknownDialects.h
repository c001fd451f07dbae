/// Text in a dialect that is not loaded is nobody's mistake, so it gets a warning and no error.
/// Spans are in the unit's text.
#pragma once

#include "server/ir/ParseSite.h"

namespace irlens::ir {

/// Projects add ops to some of MLIR's dialects, and to the others under a prefix of their own, as
/// in `gpu.acme.launch`. A name that is nearly one of MLIR's is taken for a slip.
bool isAddedByProject(mlir::MLIRContext &context, llvm::StringRef name);

/// Adds a warning for each unknown dialect whose types or attributes the unit spells out.
void warnOfUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems);

/// Replaces the parser's errors by such warnings, if loading the dialect could make them go away.
/// An error that would stand whatever the dialect says is kept.
void excuseUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems);
/// The same for what the verifier says of `op`.
void excuseUnknownDialects(mlir::Operation *op, std::vector<Problem> &problems);

} // namespace irlens::ir
