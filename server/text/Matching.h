#pragma once

#include "server/text/Piece.h"

#include <optional>
#include <span>

namespace irlens::text {

/// For each new piece, the index of the old one that it continues, if any. Indices only grow.
/// Pieces with the same text are paired first, then those between them that are of the same kind.
std::vector<std::optional<std::size_t>> matchPieces(std::span<const std::unique_ptr<Piece>> old,
                                                    const std::vector<Piece> &fresh);

} // namespace irlens::text
