/// Turns a report on IR into one on the source that it was compiled from.
#pragma once

#include "server/cli/check/Report.h"
#include "server/front/Files.h"

namespace irlens::check {

/// Where a source file is not at its recorded path, but is beside the IR, names that one.
void findMovedSources(FileReport &report, const Roots &roots);

/// Erases the findings in libraries' code, but for warnings, and counts them.
std::size_t leaveOutLibraries(FileReport &report, const text::Source &source);

/// Leaves one finding for each thing that there is to say about a source line, however many ops and
/// copies the line became, and makes messages speak of source lines. They come in the order of the
/// source: the user's own, then libraries, then those that have none.
void mergeBySourceLine(FileReport &report);

} // namespace irlens::check
