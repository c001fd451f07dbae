#pragma once

#include "passes/inlining/CompilerInlining.h"
#include "passes/inlining/Options.h"

#include <memory>

namespace irlens::ir {

class ChunkIr;

/// The options as a pipeline spells them.
std::string inlinerPass(const passes::inlining::Options &options);

/// Runs the compiler's inliner on the chunk when first asked, and reads from the locations in its
/// output what became of each call.
std::shared_ptr<passes::inlining::CompilerInlining>
makeInliningRun(ChunkIr &chunk, const passes::inlining::Options &options);

} // namespace irlens::ir
