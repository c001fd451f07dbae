#pragma once

#include "server/ir/Problem.h"
#include "server/text/Source.h"

namespace irlens {

/// Whether an `expected-error` comment, as `mlir-opt --verify-diagnostics` reads them, announces
/// this problem.
bool isAnnounced(const text::Source &source, const ir::Problem &problem);

/// Whether the announcement on `comment` is about the line that is `distance` lines below it.
bool announcesLine(std::string_view comment, std::int64_t distance);
/// Whether its words are in `message`.
bool announcesWords(std::string_view comment, std::string_view message);

} // namespace irlens
