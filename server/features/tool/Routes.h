#pragma once

#include "server/features/tool/Program.h"

namespace irlens {

class MethodTable;

/// Makes diagnostics, queries and pipelines go through `program` for documents that irlens cannot
/// read itself. Call it once every method is in the table.
void routeThroughTool(MethodTable &methods, const tool::Program &program);

} // namespace irlens
