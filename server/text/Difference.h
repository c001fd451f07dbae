#pragma once

#include "server/text/Source.h"

namespace irlens::text {

struct Hunk {
  Span replaced;
  /// Points into the new text.
  std::string_view replacement;
};

/// A few edits that turn `source` into `text`, in text order; none if they are equal. It only
/// compares and searches, so changes that are far apart do not cost the lexing of all between them.
std::vector<Hunk> difference(const Source &source, std::string_view text);
std::size_t replacementBytes(const std::vector<Hunk> &hunks);

} // namespace irlens::text
