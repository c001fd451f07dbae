#pragma once

#include "server/text/Piece.h"

#include <span>

namespace irlens::text {

/// One of a piece's alias definitions. Good until that piece is edited.
struct AliasRef {
  const Piece *piece = nullptr;
  std::uint32_t number = 0;

  explicit operator bool() const { return piece != nullptr; }
  const AliasDefinition *operator->() const { return &piece->definitions[number]; }
  /// Only the last definition of a run may name symbols, nest deeply or go on in later pieces.
  bool isLast() const { return number + 1 == piece->definitions.size(); }
  std::string_view nameToken() const {
    return std::string_view(piece->text).substr((*this)->head, (*this)->nameSize);
  }
  /// The definition's span in its piece, with the white space and comments before it.
  Span span() const { return {(*this)->begin, isLast() ? piece->text.size() : next()->begin}; }
  std::string_view text() const {
    return std::string_view(piece->text).substr(span().begin, span().size());
  }
  /// The definition's text, from its name on.
  std::string_view tokens() const { return text().substr((*this)->head - (*this)->begin); }
  /// The aliases that it names in its piece, its own name among them.
  std::span<const NameKey> names() const {
    return std::span(piece->aliases)
        .first(isLast() ? piece->aliases.size() : next()->firstName)
        .subspan((*this)->firstName);
  }
  /// Ascends in text order.
  std::uint64_t rank() const { return (std::uint64_t{piece->index} << 32) | number; }

private:
  AliasRef next() const { return {piece, number + 1}; }
};

template <typename Visit>
void forEachAlias(const Piece &piece, Visit visit) {
  for (std::uint32_t number = 0; number < piece.definitions.size(); ++number)
    visit(AliasRef{&piece, number});
}

} // namespace irlens::text
