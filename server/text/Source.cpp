#include "server/text/Source.h"

#include "passes/common/Assert.h"
#include "server/text/Cutter.h"
#include "server/text/Matching.h"
#include "server/text/Patching.h"
#include "server/text/Structure.h"

#include <algorithm>
#include <set>
#include <utility>

namespace irlens::text {

struct Source::State {
  std::vector<std::unique_ptr<Piece>> pieces;
  TextSizeSums sums;
  TextSize total;
  Structure structure;
  /// Built when first asked for.
  std::optional<std::set<std::pair<NameKey, const Piece *>>> mentions;

  void renumber() {
    std::vector<TextSize> extents;
    extents.reserve(pieces.size() + 1);
    for (const std::unique_ptr<Piece> &piece : pieces) {
      IRLENS_ASSERT(piece->extent.bytes == piece->text.size());
      piece->index = static_cast<std::uint32_t>(extents.size());
      extents.push_back(piece->extent);
    }
    sums.assign(std::move(extents));
    total = sums.before(pieces.size());
  }

  void addMentions(const Piece &piece) {
    if (mentions)
      for (const NameKey symbol : piece.symbols)
        mentions->emplace(symbol, &piece);
  }

  void removeMentions(const Piece &piece) { removeMentions(piece, piece.symbols); }
  void removeMentions(const Piece &piece, const std::vector<NameKey> &symbols) {
    if (mentions)
      for (const NameKey symbol : symbols)
        mentions->erase({symbol, &piece});
  }

  /// Gives an old piece new contents, so that its unit lives on. False if the layout is affected.
  /// `noted` has the units that are in `change`, since one may have very many pieces.
  bool overwrite(Piece &piece, Piece fresh, Change &change, std::set<const Unit *> &noted) {
    const bool keepsShape = piece.shape == fresh.shape;
    piece.reach = fresh.reach;
    if (keepsShape && piece.text == fresh.text)
      return true;
    const bool isRun =
        keepsShape && piece.unit->kind == UnitKind::alias && piece.unit->pieces.size() == 1;
    const bool keepsNames = std::ranges::equal(piece.definitions, fresh.definitions, {},
                                               &AliasDefinition::name, &AliasDefinition::name);
    if (isRun)
      Structure::noteRun(piece, fresh, change);
    else if (noted.insert(piece.unit).second)
      Structure::note(*piece.unit, change);
    removeMentions(piece);
    fresh.index = piece.index;
    fresh.unit = piece.unit;
    piece = std::move(fresh);
    addMentions(piece);
    if (!isRun && !(keepsShape && keepsNames))
      Structure::noteNames(piece, *piece.unit->chunk, change);

    remeasure(piece);
    return keepsShape && keepsNames;
  }

  void remeasure(const Piece &piece) {
    IRLENS_ASSERT(piece.extent.bytes == piece.text.size());
    sums.set(piece.index, piece.extent);
    total = sums.before(pieces.size());
  }

  Change replace(std::size_t first, std::size_t count, std::vector<Piece> fresh) {
    Change change;
    const auto old = std::span(pieces).subspan(first, count);
    const auto matches = matchPieces(old, fresh);
    change.layoutChanged = count != fresh.size();
    std::vector<std::unique_ptr<Piece>> result;
    std::set<const Unit *> noted;
    for (std::size_t index = 0; index < fresh.size(); ++index) {
      if (const auto match = matches[index]) {
        change.layoutChanged |= !overwrite(*old[*match], std::move(fresh[index]), change, noted);
        result.push_back(std::move(old[*match]));
      } else {
        change.layoutChanged = true;
        addMentions(*result.emplace_back(std::make_unique<Piece>(std::move(fresh[index]))));
      }
    }
    if (!change.layoutChanged) {
      std::ranges::move(result, old.begin());
      return change;
    }
    std::vector<std::unique_ptr<Piece>> removed;
    for (std::unique_ptr<Piece> &piece : old)
      if (piece)
        removeMentions(*removed.emplace_back(std::move(piece)));
    const auto begin = pieces.begin() + static_cast<std::ptrdiff_t>(first);
    pieces.insert(pieces.erase(begin, begin + static_cast<std::ptrdiff_t>(count)),
                  std::make_move_iterator(result.begin()), std::make_move_iterator(result.end()));
    renumber();
    structure.update(pieces, &change);
    return change;
  }

  static const PieceMetrics &metrics(const Piece &piece) {
    if (!piece.metrics)
      piece.metrics = std::make_unique<PieceMetrics>(piece.text);
    return *piece.metrics;
  }

  const Piece &pieceAt(Offset offset) const {
    return *pieces[std::min(sums.countWithin(&TextSize::bytes, offset), pieces.size() - 1)];
  }

  std::size_t unitsBefore(Offset offset, protocol::Encoding encoding) const {
    const Piece &piece = pieceAt(offset);
    const TextSize before = sums.before(piece.index);
    return before.units(encoding) +
           metrics(piece).unitsBefore(piece.text, offset - before.bytes, encoding);
  }

  Offset lineStart(std::size_t line) const {
    if (line == 0)
      return 0;
    const std::size_t index = sums.countWithin(&TextSize::lineEnds, line - 1);
    const TextSize before = sums.before(index);
    return before.bytes + metrics(*pieces[index]).lineStarts()[line - 1 - before.lineEnds];
  }

  char byteAt(Offset offset) const {
    const Piece &piece = pieceAt(offset);
    return piece.text[offset - sums.before(piece.index).bytes];
  }
};

Source::Source(std::string_view text) : Source(cutAll(text)) {}

Source::Source(std::vector<std::unique_ptr<Piece>> pieces) : state(std::make_unique<State>()) {
  state->pieces = std::move(pieces);
  state->renumber();
  state->structure.update(state->pieces, nullptr);
}

Source::Source(Source &&) noexcept = default;
Source &Source::operator=(Source &&) noexcept = default;
Source::~Source() = default;

Change Source::edit(Span replaced, std::string_view replacement) {
  IRLENS_ASSERT(replaced.begin <= replaced.end && replaced.end <= size());
  const std::size_t touched = pieceAt(replaced.begin).index;
  Piece &around = *state->pieces[touched];
  const std::vector<NameKey> named = state->mentions ? around.symbols : std::vector<NameKey>();
  if (patchPiece(around, {replaced.begin - start(around), replaced.end - start(around)},
                 replacement)) {
    if (state->mentions && named != around.symbols) {
      state->removeMentions(around, named);
      state->addMentions(around);
    }
    state->remeasure(around);
    Change change;
    Structure::note(*around.unit, change);
    return change;
  }

  // Start with the first piece whose end was decided by looking at the replaced text.
  std::size_t first = touched;
  for (std::size_t index = touched; index > 0 && touched - index <= maxLookahead + 1; --index)
    if (start(*state->pieces[index]) + state->pieces[index - 1]->reach >= replaced.begin)
      first = index - 1;

  // The padding keeps the cutter from taking the window's start for the document's.
  const Offset windowStart = start(*state->pieces[first]);
  std::string window(first > 0 ? 1 : 0, ' ');
  Offset at = window.size();
  window += text({windowStart, replaced.begin});
  window += replacement;
  const Offset editEnd = window.size();
  const Piece &last = pieceAt(replaced.end);
  Offset loaded = replaced.end;
  const auto loadUpTo = [&](Offset end) {
    end = std::min(end, size());
    window += text({std::exchange(loaded, end), end});
  };
  loadUpTo(start(last) + last.text.size() + last.reach + 64);

  std::vector<Piece> fresh;
  while (at < window.size() || loaded < size() || (first == 0 && fresh.empty())) {
    Piece piece = cutPiece(window, at);
    if (loaded < size() && at + piece.text.size() + piece.reach >= window.size()) {
      loadUpTo(loaded + (2 * window.size()));
      continue;
    }
    at += piece.text.size();
    fresh.push_back(std::move(piece));
    if (at < editEnd)
      continue;
    // Past the edit, a cut that was there before is followed by the same pieces as before.
    const Offset oldOffset = replaced.end + (at - editEnd);
    const Piece &next = pieceAt(oldOffset);
    if (oldOffset > 0 && start(next) == oldOffset)
      return state->replace(first, next.index - first, std::move(fresh));
  }
  return state->replace(first, state->pieces.size() - first, std::move(fresh));
}

std::size_t Source::size() const { return state->total.bytes; }

std::string Source::text(Span span) const {
  span.end = std::min(span.end, size());
  std::string result;
  if (span.begin >= span.end)
    return result;
  result.reserve(span.size());
  std::size_t index = pieceAt(span.begin).index;
  for (Offset skip = span.begin - start(*state->pieces[index]); result.size() < span.size();
       skip = 0)
    result.append(state->pieces[index++]->text, skip, span.size() - result.size());
  return result;
}

std::uint32_t Source::lineCount() const {
  return static_cast<std::uint32_t>(state->total.lineEnds + 1);
}

Span Source::line(std::uint32_t number) const {
  if (number >= lineCount())
    return {size(), size()};
  const Offset begin = state->lineStart(number);
  if (number + 1 == lineCount())
    return {begin, size()};
  Offset end = state->lineStart(number + 1) - 1;
  if (end > begin && state->byteAt(end - 1) == '\r')
    --end;
  return {begin, end};
}

protocol::Position Source::position(Offset offset, protocol::Encoding encoding) const {
  offset = std::min(offset, size());
  const Piece &piece = pieceAt(offset);
  const TextSize before = state->sums.before(piece.index);
  const PieceMetrics &metrics = State::metrics(piece);
  const auto &starts = metrics.lineStarts();
  const auto after = std::ranges::upper_bound(starts, offset - before.bytes);
  const std::size_t line = before.lineEnds + static_cast<std::size_t>(after - starts.begin());
  std::size_t column = metrics.unitsBefore(piece.text, offset - before.bytes, encoding);
  if (after != starts.begin())
    column -= metrics.unitsBefore(piece.text, after[-1], encoding);
  else
    column += before.units(encoding) - state->unitsBefore(state->lineStart(line), encoding);
  return {static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(column)};
}

Offset Source::offset(protocol::Position position, protocol::Encoding encoding) const {
  Span rest = line(position.line);
  const std::size_t wanted = state->unitsBefore(rest.begin, encoding) + position.character;
  // The last offset that is not past the column, which is never inside a character.
  while (rest.size() > 0) {
    const Offset middle = rest.end - (rest.size() / 2);
    if (state->unitsBefore(middle, encoding) <= wanted)
      rest.begin = middle;
    else
      rest.end = middle - 1;
  }
  return rest.begin;
}

std::span<const std::unique_ptr<Piece>> Source::pieces() const { return state->pieces; }
const Piece &Source::pieceAt(Offset offset) const { return state->pieceAt(offset); }
Offset Source::start(const Piece &piece) const { return state->sums.before(piece.index).bytes; }

std::span<const std::unique_ptr<Chunk>> Source::chunks() const { return state->structure.chunks(); }
const Unit *Source::unit(std::uint64_t id) const { return state->structure.unit(id); }

Span Source::span(const Unit &unit) const {
  const Piece &last = *unit.pieces.back();
  return {start(unit.first()) + unit.first().head, start(last) + last.text.size()};
}

std::vector<const Unit *> Source::unitsIn(Span span) const {
  const std::size_t first = pieceAt(span.begin).index;
  const std::size_t last = pieceAt(span.size() > 0 ? span.end - 1 : span.end).index;
  std::vector<const Unit *> units;
  for (std::size_t index = first; index <= last; ++index) {
    const Unit *unit = state->pieces[index]->unit;
    if ((*std::ranges::lower_bound(unit->pieces, first, {}, &Piece::index))->index == index)
      units.push_back(unit);
  }
  return units;
}

std::vector<const Piece *> Source::symbolMentions(const Chunk &chunk, NameKey symbol) const {
  if (!state->mentions) {
    state->mentions.emplace();
    for (const auto &piece : state->pieces)
      state->addMentions(*piece);
  }
  std::vector<const Piece *> found;
  const auto &mentions = *state->mentions;
  // Every dump of a log has the same names, so searching one dump can be far quicker.
  std::size_t stepsLeft = chunk.units.size() + 1;
  for (auto entry = mentions.lower_bound({symbol, nullptr});
       entry != mentions.end() && entry->first == symbol && --stepsLeft > 0; ++entry)
    if (entry->second->unit->chunk == &chunk)
      found.push_back(entry->second);
  if (stepsLeft == 0) {
    found.clear();
    for (const Unit *unit : chunk.units)
      for (const Piece *piece : unit->pieces)
        if (std::ranges::binary_search(piece->symbols, symbol))
          found.push_back(piece);
  }
  std::ranges::sort(found, {}, &Piece::index);
  return found;
}

} // namespace irlens::text
