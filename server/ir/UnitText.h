#pragma once

#include "server/ir/Problem.h"
#include "server/text/Edit.h"
#include "server/text/Source.h"

#include "llvm/ADT/SmallVector.h"

namespace irlens::ir {

/// Its first op is written in generic form.
inline bool isGeneric(const text::Unit &unit) {
  return unit.first().text[unit.first().head] == '"';
}

/// The pieces in which an alias definition goes on, because of a brace that it left open.
inline std::span<const text::Piece *const> furtherPieces(text::AliasRef alias) {
  const auto further = std::span(alias.piece->unit->pieces).subspan(1);
  return alias.isLast() ? further : further.first(0);
}

/// Addresses the text of a unit, which is its pieces one after the other. What is known about a
/// unit is kept in these offsets, so edits elsewhere move none of it.
class UnitText {
public:
  UnitText(const text::Source &source, const text::Unit &unit);

  std::size_t size() const { return ends.back(); }
  /// Appends the text as MLIR's parser can take it, after any edits of the document.
  void appendTo(std::string &out, std::span<const text::Edit> edits = {}) const;
  /// The same for one of its alias definitions.
  void appendTo(std::string &out, text::AliasRef alias) const;
  std::uint64_t fingerprint() const;
  /// The first token.
  text::Span head() const;
  /// The deepest nesting of brackets.
  std::size_t nesting() const;

  text::Offset toDocument(text::Offset offset) const;
  text::Span toDocument(text::Span span) const;
  Problem toDocument(Problem problem) const;
  text::Offset fromDocument(text::Offset offset) const;

private:
  void adapt(std::string &out, std::size_t start, bool hasParseScopedNames) const;

  const text::Source *source;
  const text::Unit *unit;
  /// Where each piece ends.
  llvm::SmallVector<text::Offset, 1> ends;
};

} // namespace irlens::ir
