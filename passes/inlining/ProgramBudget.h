#pragma once

#include "passes/common/Program.h"
#include "passes/inlining/Options.h"

namespace irlens::passes::inlining {

/// `options` for a question about every function of `program`, all of which this parses. Inlined
/// bodies can add up to the square of a program's size. Where an estimate says that they are too
/// much in all, this sets `growthLimit`, which leaves the largest of them undecided.
Options forWholeProgram(Program &program, Options options);

} // namespace irlens::passes::inlining
