#pragma once

#include "protocol/Explain.h"

namespace irlens {

class Snapshot;

/// From the text alone. In a worker, since it reads all of the text for a source line.
protocol::Expected<protocol::OpsOnLineResult> opsOnLine(Snapshot &snapshot,
                                                        const protocol::LineParams &params);

} // namespace irlens
