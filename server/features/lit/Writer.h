#pragma once

#include "protocol/Lit.h"

namespace irlens {
class Snapshot;
} // namespace irlens

namespace irlens::lit {

/// Writes CHECK lines from the output of the RUN lines, and runs the test on the result.
protocol::Expected<protocol::WriteChecksResult>
writeChecks(Snapshot &snapshot, const protocol::WriteChecksParams &params);

} // namespace irlens::lit
