#pragma once

namespace irlens {

class MethodTable;

/// Makes pipelines go to the user's compiler where irlens lacks a dialect or a pass. Call it once
/// every method is in the table, and the compilers are configured.
void routeThroughCompiler(MethodTable &methods);

void addForeignBytecode(MethodTable &methods);

} // namespace irlens
