#pragma once

#include "server/text/Scopes.h"

namespace irlens::text {

/// One pass over the unit's tokens, without recursion. Use `scopesOf`, which remembers.
Scopes scanUnit(const Source &source, const Unit &unit);
/// The same for some whole lines of the unit. A use that is bound to an earlier name is bound
/// rightly, and nothing can be said of the others.
Scopes scanExcerpt(const Source &source, const Unit &unit, Span lines);

} // namespace irlens::text
