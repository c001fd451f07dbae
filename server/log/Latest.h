#pragma once

#include "server/text/Source.h"

namespace irlens::logs {

bool hasDumps(const text::Source &source);

/// The chunks that are worth checking, in text order: all but the dumps whose function or module a
/// later dump shows again.
std::vector<const text::Chunk *> latestChunks(const text::Source &source);
/// The same as runs of text, of which no two touch.
std::vector<text::Span> latestSpans(const text::Source &source);

} // namespace irlens::logs
