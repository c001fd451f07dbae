#pragma once

#include "passes/cse/Candidates.h"

namespace irlens {

class Snapshot;

const passes::UnitReport<passes::CseCandidate> &cseReport(Snapshot &snapshot,
                                                          passes::ParsedUnit &unit);

} // namespace irlens
