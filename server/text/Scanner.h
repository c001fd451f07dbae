#pragma once

#include "server/text/Scopes.h"

namespace irlens::text {

/// One pass over the unit's tokens, without recursion. Use `scopesOf`, which remembers.
Scopes scanUnit(const Source &source, const Unit &unit);

} // namespace irlens::text
