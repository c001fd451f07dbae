#pragma once

#include "server/text/Scopes.h"

namespace irlens::text {

/// One pass over the unit's tokens, without recursion. Use `scopesOf`, which remembers.
Scopes scanUnit(const Source &source, const Unit &unit);
/// Scans some whole lines of the unit. Only the uses that are bound to an earlier name in those
/// lines can be trusted.
Scopes scanExcerpt(const Source &source, const Unit &unit, Span lines);
/// Scans parts of a text that hold only ops. Offsets count from the start of the text.
Scopes scanText(std::string_view text, std::span<const Span> parts);

} // namespace irlens::text
