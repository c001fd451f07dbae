/// A named struct keeps its first body for the life of a context, even once that text is gone.
#pragma once

#include "server/ir/UnitIr.h"

namespace irlens::ir {

/// The error with which the parser refused another body for a struct, or null.
const Problem *findStructClash(const std::vector<Problem> &problems);

/// The first unit of the chunk that gives a body to the struct of that `clash`, if the text shows
/// it plainly. If that unit parses, the clash is one that a fresh parse has too.
const text::Unit *firstDefinerOf(const text::Source &source, const UnitIr &unit,
                                 const Problem &clash);

} // namespace irlens::ir
