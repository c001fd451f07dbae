#pragma once

#include "server/ir/foreign/ForeignOps.h"
#include "server/ir/foreign/Probes.h"

namespace irlens::ir {

/// The traits of some ops, from their form, from their `.td` records and from the compiler.
/// `ops` are those of `listing`, and `wanted` are indices of both. Without `cse`, only the form
/// counts.
std::vector<OpTraits> learnTraits(const compiler::Listing &listing,
                                  llvm::ArrayRef<mlir::Operation *> ops,
                                  llvm::ArrayRef<std::size_t> wanted, RunPass cse);

} // namespace irlens::ir
