/// Text in a dialect that is not loaded is nobody's mistake, so it gets a warning and no error.
/// Spans are in the unit's text.
#pragma once

#include "server/ir/ParseSite.h"

namespace irlens::ir {

/// Adds a warning for each unknown dialect whose types or attributes the unit spells out.
void warnOfUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems);

/// Replaces the errors that come of an unknown dialect by such warnings.
void excuseUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems);

} // namespace irlens::ir
