#pragma once

#include "server/features/lit/Route.h"

namespace irlens::lit {

constexpr const char *writeChecksMethod = "irlens/writeChecks";

/// Writes CHECK lines from the output of the RUN lines, and runs the test on the result.
Attempt<protocol::WriteChecksResult> writeChecks(const Runner &runner,
                                                 const protocol::WriteChecksParams &params);

} // namespace irlens::lit
