#pragma once

#include "protocol/Diff.h"

namespace irlens {

/// A line or two for each change, under the name of its function. In colour if standard output
/// wants it.
std::string renderDiff(const protocol::DiffResult &diff);

} // namespace irlens
