#include "server/text/Piece.h"

#include "server/text/PieceMetrics.h"

namespace irlens::text {

NameKey nameKey(char sigil, std::string_view name) {
  return std::hash<std::string_view>()(name) ^ static_cast<unsigned char>(sigil);
}

Piece::Piece() = default;
Piece::Piece(Piece &&) noexcept = default;
Piece &Piece::operator=(Piece &&) noexcept = default;
Piece::~Piece() = default;

} // namespace irlens::text
