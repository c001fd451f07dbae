#pragma once

#include "server/ir/Aliases.h"
#include "server/ir/UnitIr.h"
#include "server/ir/foreign/CompilerInput.h"

namespace irlens::ir {

/// For a unit whose ops a compiler has read from `input`: finds their positions from the locations
/// that the compiler gave them, and gives them the locations that the text has. Gives the errors in
/// those.
std::vector<Problem> place(UnitIr &unit, const CompilerInput &input, ParseSite &site,
                           Aliases &aliases);

/// Where in `input` an op or an argument with this location is written.
CompilerInput::Place placeOf(mlir::Location location, const CompilerInput &input);

} // namespace irlens::ir
