#pragma once

#include "server/text/Layout.h"

#include <boost/container/small_vector.hpp>

#include <optional>
#include <span>

namespace irlens::text {

struct UnitPlan {
  UnitKind kind = UnitKind::ops;
  boost::container::small_vector<const Piece *, 1> pieces;
  /// An index into the same list, of an earlier plan.
  std::optional<std::size_t> parent;
};

struct ChunkPlan {
  /// Ordered by first piece.
  std::vector<UnitPlan> units;
  /// In text order.
  std::vector<std::pair<NameKey, const Piece *>> definitions;
};

/// Groups the pieces of one chunk into units. Text whose braces match is read by its braces
/// alone. Only when they do not is indentation used, to keep the damage inside one function.
/// In a dump, and ahead of a log's first, the text that is not IR becomes trivia.
ChunkPlan planChunk(std::span<const std::unique_ptr<Piece>> all, bool precedesDump);

} // namespace irlens::text
