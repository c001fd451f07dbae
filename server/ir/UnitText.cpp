#include "server/ir/UnitText.h"

#include "server/ir/CarryOver.h"
#include "server/ir/Fingerprint.h"
#include "server/text/Lexer.h"

namespace irlens::ir {

UnitText::UnitText(const text::Source &source, const text::Unit &unit)
    : source(&source), unit(&unit) {
  text::Offset end = 0;
  for (const text::Piece *piece : unit.pieces)
    ends.push_back(end += piece->text.size());
}

void UnitText::appendTo(std::string &out, std::span<const text::Edit> edits) const {
  const std::size_t start = out.size();
  bool hasParseScopedNames = !edits.empty();
  for (const text::Piece *piece : unit->pieces) {
    if (edits.empty())
      out += piece->text;
    else
      out += text::applyEdits(piece->text, source->start(*piece), edits);
    hasParseScopedNames |= piece->hasParseScopedNames;
  }
  adapt(out, start, hasParseScopedNames);
}

void UnitText::appendTo(std::string &out, text::AliasRef alias) const {
  const std::size_t start = out.size();
  out += alias.text();
  for (const text::Piece *piece : furtherPieces(alias))
    out += piece->text;
  adapt(out, start, alias.piece->hasParseScopedNames || unit->pieces.size() > 1);
}

void UnitText::adapt(std::string &out, std::size_t start, bool hasParseScopedNames) const {
  if (unit->first().index == 0 &&
      std::string_view(out).substr(start).starts_with(text::byteOrderMark))
    std::fill_n(out.data() + start, text::byteOrderMark.size(), ' ');
  if (hasParseScopedNames)
    CarryOver::respell(out, start);
}

std::uint64_t UnitText::fingerprint() const {
  std::uint64_t hash = 0;
  for (const text::Piece *piece : unit->pieces)
    hash = mix(hash, fingerprintOf(piece->text));
  return hash;
}

text::Span UnitText::head() const {
  return text::Lexer(unit->first().text, unit->first().head).next().span();
}

std::size_t UnitText::nesting() const {
  std::int64_t depth = 0;
  std::int64_t deepest = 0;
  for (const text::Piece *piece : unit->pieces) {
    deepest = std::max(deepest, depth + piece->nesting);
    depth += piece->shape.netBraces;
  }
  return static_cast<std::size_t>(deepest);
}

text::Offset UnitText::toDocument(text::Offset offset) const {
  offset = std::min(offset, size());
  const auto end = std::upper_bound(ends.begin(), ends.end() - 1, offset);
  const text::Piece &piece = *unit->pieces[static_cast<std::size_t>(end - ends.begin())];
  return source->start(piece) + piece.text.size() - (*end - offset);
}

text::Span UnitText::toDocument(text::Span span) const {
  const text::Offset begin = toDocument(span.begin);
  span.end = std::min(span.end, size());
  return {begin, span.end > span.begin ? toDocument(span.end - 1) + 1 : begin};
}

Problem UnitText::toDocument(Problem problem) const {
  problem.span = toDocument(problem.span);
  for (Problem::Note &note : problem.notes) {
    const text::Unit *other = source->unit(note.unit);
    note.span = other ? UnitText(*source, *other).toDocument(UnitText(*source, *other).head())
                      : toDocument(note.span);
  }
  return problem;
}

text::Offset UnitText::fromDocument(text::Offset offset) const {
  const text::Piece &piece = source->pieceAt(offset);
  const auto found = std::ranges::lower_bound(unit->pieces, piece.index, {}, &text::Piece::index);
  const auto index = static_cast<std::size_t>(found - unit->pieces.begin());
  const text::Offset begin = index == 0 ? 0 : ends[index - 1];
  if (found != unit->pieces.end() && *found == &piece)
    return begin + offset - source->start(piece);
  return begin;
}

} // namespace irlens::ir
