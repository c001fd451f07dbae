#pragma once

#include "protocol/Log.h"

namespace irlens {

/// Such as `12 steps: 3 changed the IR, 8 did not, 1 is unknown`.
std::string summariseSteps(const protocol::LogResult &log);
/// The summary, the failures, and a line for each pass that changed something, or with `op` for
/// each that changed how many of those there are.
std::string renderTimeline(const protocol::LogResult &log, const std::optional<std::string> &op);
/// One line, and the errors of a step that failed.
std::string renderStep(const protocol::LogStep &step);

} // namespace irlens
