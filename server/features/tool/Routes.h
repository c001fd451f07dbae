#pragma once

#include "server/features/tool/Executable.h"

namespace irlens {

class MethodTable;

/// Makes diagnostics, queries and pipelines go through `program` for documents that irlens cannot
/// read itself. Call it once every method is in the table.
void routeThroughTool(MethodTable &methods, const tool::Executable &program);

} // namespace irlens
