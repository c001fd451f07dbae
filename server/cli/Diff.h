#pragma once

#include "protocol/Error.h"

namespace irlens {

/// What the `diff` program makes of two texts, labelled as before and after `event`. In colour if
/// standard output wants it.
protocol::Expected<std::string> unifiedDiff(const std::string &event, const std::string &before,
                                            const std::string &after);

} // namespace irlens
