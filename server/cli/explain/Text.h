/// An explanation as lines of plain text.
#pragma once

#include "protocol/Explain.h"

namespace irlens::explain {

/// Such as `a.c:7`.
std::string lineName(const protocol::SourcePlace &place);
/// The same, and the line's text if it is known.
std::string quoted(const protocol::QuotedPlace &place);

/// The first is the op, after its line's number. For a source line, which has many ops, a detail
/// that names its ops comes without notes.
std::vector<std::string> linesOf(const protocol::ExplainedOp &op,
                                 const protocol::ExplainResult &result);
/// What a reader must know of the whole: ops that were not looked at, a source that has changed
/// since `irPath` was written, or that there is nothing to say.
std::vector<std::string> notesOn(const protocol::ExplainResult &result, const std::string &irPath);

} // namespace irlens::explain
