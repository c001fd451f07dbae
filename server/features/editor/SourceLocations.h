/// The places in other files that `loc("file":line:column)` names.
#pragma once

#include "protocol/Basics.h"
#include "server/text/Navigator.h"
#include "server/text/View.h"

namespace irlens {

/// The locations in an op's trailing `loc`, through aliases, call sites and fused locations.
std::vector<protocol::Location> sourceLocationsOf(const View &view, text::Navigator &navigator,
                                                  text::OpRef op);
/// The one that is written at `offset`, if any.
std::vector<protocol::Location> sourceLocationAt(const View &view, text::Offset offset);

} // namespace irlens
