#pragma once

#include "server/text/Span.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace irlens::text {

struct Edit {
  Span span;
  std::string text;
};

/// `text`, which starts at offset `start`, with the edits that start in it or at its end applied.
/// They are in order and do not overlap. One that starts earlier only takes away what it covers.
inline std::string applyEdits(std::string_view text, Offset start, std::span<const Edit> edits) {
  std::string result;
  const Offset end = start + text.size();
  Offset at = start;
  const auto isBefore = [&](const Edit &edit) { return edit.span.end < start; };
  for (auto edit = std::ranges::partition_point(edits, isBefore);
       edit != edits.end() && edit->span.begin <= end; ++edit) {
    if (edit->span.begin >= start)
      (result += text.substr(at - start, edit->span.begin - at)) += edit->text;
    at = std::min(edit->span.end, end);
  }
  return result += text.substr(at - start);
}

} // namespace irlens::text
