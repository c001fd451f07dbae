/// Pieces as bytes, for another process of the same program.
#pragma once

#include "server/text/Piece.h"

#include <span>

namespace irlens::text {

/// In packets small enough for the receiver to reuse its buffer.
std::vector<std::string> pack(std::span<const std::unique_ptr<Piece>> pieces);
void unpack(std::string_view packet, std::vector<std::unique_ptr<Piece>> &pieces);

} // namespace irlens::text
