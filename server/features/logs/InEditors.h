/// What a log adds to the diagnostics, lenses and hovers of every editor.
#pragma once

#include "protocol/Diagnostics.h"
#include "protocol/Log.h"

namespace irlens {

class Snapshot;
struct View;

namespace logs {

/// The errors that the compiler printed, each on the banner of the pass that failed. If MLIR
/// cannot parse the text for what stands ahead of its lines, one diagnostic says so instead of
/// those that `parse` would give.
std::vector<protocol::Diagnostic>
diagnosticsWithLog(const View &view,
                   const std::function<std::vector<protocol::Diagnostic>()> &parse);

/// On each function in a dump, its previous and its next change.
std::vector<protocol::CodeLens> changeLenses(Snapshot &snapshot);

/// The worker's part that gives the blame at a position, as plain text. Empty outside any op.
constexpr const char *blameTextMethod = "irlens/blameText";
std::string blameText(Snapshot &snapshot, const protocol::PositionParams &params);

/// The answer first, then a line for each op that bears on it.
std::string describeBlame(const protocol::LogBlameResult &blame);

} // namespace logs
} // namespace irlens
