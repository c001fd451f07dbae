/// Indents and spaces text as MLIR prints it, in any dialect. Only spaces and tabs change.
#pragma once

#include "server/text/Span.h"

#include <string>
#include <string_view>
#include <vector>

namespace irlens::format {

/// A run of spaces and tabs, perhaps empty, and how many spaces take its place.
struct Respacing {
  text::Span span;
  std::size_t spaces = 0;
};

/// Why a chunk was left alone.
struct Unformatted {
  text::Offset offset = 0;
  /// Such as `this bracket has no partner`.
  std::string_view why;
};

struct Formatting {
  /// In text order.
  std::vector<Respacing> changes;
  std::vector<Unformatted> obstacles;
};

Formatting formatText(std::string_view text);

std::string applyChanges(std::string_view text, const std::vector<Respacing> &changes);

} // namespace irlens::format
