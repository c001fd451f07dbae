#pragma once

#include "server/ipc/Fallback.h"
#include "server/ir/Aliases.h"
#include "server/ir/EditableUnit.h"

#include <variant>

namespace irlens::ir {

/// Whether each value is used only inside its own region, as in all IR that verifies. A splice
/// relies on that.
bool namesKeepToScopes(mlir::Operation *root);

/// Parses the ops that `editable.difference` touches. Without errors, they replace the old ones.
/// Gives exactly the problems that a parse of the whole unit would, or why they cannot be known.
std::variant<std::vector<Problem>, Fallback> splice(ParseSite &site, Aliases &aliases,
                                                    const text::Unit &unit, EditableUnit &editable);

} // namespace irlens::ir
