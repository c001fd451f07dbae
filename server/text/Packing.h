/// Pieces as bytes, for another process of the same program.
#pragma once

#include "server/text/Piece.h"

namespace irlens::text {

/// Packs and removes some of the first `pieces`: few enough that both sides reuse their memory.
std::string packSome(Pieces &pieces);
void unpack(std::string_view packet, std::vector<std::unique_ptr<Piece>> &pieces);

} // namespace irlens::text
