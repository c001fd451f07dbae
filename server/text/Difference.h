#pragma once

#include "server/text/Source.h"

namespace irlens::text {

/// Each edit can cost a pass over all the pieces or over a function, so their number is bounded.
constexpr std::size_t maxHunks = 16;

struct Hunk {
  Span replaced;
  /// Points into the new text.
  std::string_view replacement;
};

/// A few edits that turn `source` into `text`, in text order; none if they are equal. It only
/// compares and searches, so changes that are far apart do not cost the lexing of all between them.
std::vector<Hunk> difference(const Source &source, std::string_view text);
/// The same for a text that is to take the place of some whole pieces.
std::vector<Hunk> difference(const Source &source, Span replaced, std::string_view text);
std::size_t replacementBytes(const std::vector<Hunk> &hunks);

} // namespace irlens::text
