/// Fills in the demangled names of a result. Symbols that would look alike in one result, such as
/// overloads, get their parameters and template arguments too.
#pragma once

#include "protocol/CallGraph.h"

namespace irlens::calls {

void addDisplayNames(protocol::CallGraphResult &graph);
void addDisplayNames(protocol::InlineHistoryResult &history);
void addDisplayNames(protocol::AfterInliningResult &after);

} // namespace irlens::calls
