/// With `--split-input-file`, a log has one pipeline over and over, each time on another program,
/// and nothing marks where one ends.
#pragma once

#include "server/log/History.h"
#include "server/log/Steps.h"

namespace irlens::logs {

/// For each step, how often the log's passes have gone round if they start over with it, else 0.
/// All are 0 unless the log is one sequence of passes, repeated in full.
std::vector<Index> findRepeats(const Dumps &dumps, const Steps &steps);

/// Whether a dump with which the passes start over is of another program than `history` has. With
/// `isRerun`, the pass that would be credited with the difference has been over the program before.
bool isOtherProgram(const std::vector<Part> &parts, const History &history, Summaries &summaries,
                    bool isRerun);

} // namespace irlens::logs
