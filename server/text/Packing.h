/// Pieces as bytes, for another process of the same program.
#pragma once

#include "server/text/Piece.h"

#include <span>

namespace irlens::text {

using Pieces = std::span<const std::unique_ptr<Piece>>;

/// Takes some from the front of `pieces`: few enough that both sides reuse their memory.
std::string packSome(Pieces &pieces);
void unpack(std::string_view packet, std::vector<std::unique_ptr<Piece>> &pieces);

} // namespace irlens::text
