#pragma once

#include "server/ir/EditableUnit.h"
#include "server/ir/StandIn.h"

namespace irlens::ir {

/// Puts the ops of `parsed`, which has no problems, in the place of those of `run`. The IR is then
/// what a parse of `text` gives, down to the order of each value's uses.
void graft(EditableUnit &unit, const EditedRun &run, StandIn &parsed, std::string_view text);

} // namespace irlens::ir
