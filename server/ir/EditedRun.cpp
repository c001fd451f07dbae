#include "server/ir/EditedRun.h"

namespace irlens::ir {

using mlir::Operation;
using text::Token;
using text::TokenKind;

std::string Difference::oldText(std::string_view now, text::Span span) const {
  const text::Span old = oldSpan();
  if (span.end <= old.begin)
    return std::string(now.substr(span.begin, span.size()));
  if (span.begin >= old.end)
    return std::string(now.substr(toNew(span.begin), span.size()));
  const text::Offset from = std::max(span.begin, begin);
  return std::string(now.substr(span.begin, from - span.begin))
      .append(removed, from - begin)
      .append(now.substr(begin + addedSize, span.end - old.end));
}

void Difference::add(std::string_view now, text::Span replaced, std::size_t newSize) {
  narrow(now);
  if (empty())
    begin = replaced.begin;
  const text::Offset end = begin + addedSize;
  const text::Span both{std::min(begin, replaced.begin), std::max(end, replaced.end)};
  removed.insert(0, now.substr(both.begin, begin - both.begin));
  removed.append(now.substr(end, both.end - end));
  begin = both.begin;
  addedSize = both.size() - replaced.size() + newSize;
}

void Difference::narrow(std::string_view now) {
  std::string_view added = now.substr(begin, addedSize);
  const std::size_t head = std::ranges::mismatch(removed, added).in1 - removed.begin();
  removed.erase(0, head);
  added.remove_prefix(head);
  const std::size_t tail =
      std::mismatch(removed.rbegin(), removed.rend(), added.rbegin(), added.rend()).first -
      removed.rbegin();
  removed.resize(removed.size() - tail);
  begin += head;
  addedSize -= head + tail;
}

/// Where an offset of the old text is.
struct EditedRun::Place {
  /// Null if it is outside the root.
  Operation *op = nullptr;
  enum class Side : std::uint8_t { before, inside, after } side = Side::inside;
  /// Unless it is inside: the white space and comments around it, from its line on.
  text::Span gap;
};

EditedRun::EditedRun(Operation *root, const Positions &positions, const Difference &difference,
                     std::string_view now)
    : root(root), positions(&positions), difference(&difference), now(now),
      linesStart(now.substr(0, difference.begin).rfind('\n') + 1) {
  const text::Offset addedEnd = difference.begin + difference.addedSize;
  const std::size_t rest = std::min(now.find('\n', addedEnd), now.size()) - addedEnd;
  oldLines = difference.oldText(now, {linesStart, difference.oldSpan().end + rest});
}

/// The first token from `from` on, which is not inside a token or a comment.
Token EditedRun::oldToken(text::Offset from) const {
  const text::Offset linesEnd = linesStart + oldLines.size();
  if (from < linesStart)
    if (const Token token = text::Lexer(now.substr(0, linesStart), from).nextCode();
        token.kind != TokenKind::end)
      return token;
  if (from < linesEnd) {
    Token token = text::Lexer(oldLines, std::max(from, linesStart) - linesStart).nextCode();
    token.offset += linesStart;
    if (token.kind != TokenKind::end)
      return token;
  }
  Token token = text::Lexer(now, difference->toNew(std::max(from, linesEnd))).nextCode();
  token.offset -= difference->toNew(linesEnd) - linesEnd;
  return token;
}

EditedRun::Place EditedRun::placeOf(text::Offset offset) const {
  text::Offset previousEnd = linesStart;
  Token token = oldToken(previousEnd);
  while (token.kind != TokenKind::end && token.span().end <= offset)
    token = oldToken(previousEnd = token.span().end);
  const auto [around, ended] = positions->opsNear(token.offset);
  if (!around || token.offset < offset)
    return {around};
  const text::Span gap{previousEnd, token.offset};
  if (positions->find(around)->begin == token.offset)
    return {around, Place::Side::before, gap};
  if (ended && ended->getParentOp() == around &&
      oldToken(positions->find(ended)->end).offset == token.offset &&
      (token.is('}') || token.kind == TokenKind::block))
    return {ended, Place::Side::after, gap};
  return {around};
}

void EditedRun::startWith(Operation *op) {
  block = op->getBlock();
  first = op->getIterator();
  oldSpan.begin = positions->find(op)->begin;
}

void EditedRun::endWith(Operation *op) {
  end = std::next(op->getIterator());
  oldSpan.end = oldToken(positions->find(op)->end).offset;
}

Operation *EditedRun::writtenAt(mlir::Block::iterator at) const {
  return at != block->end() && positions->find(&*at) ? &*at : nullptr;
}

/// The op before the run ended where it did because of the kind of token that followed it.
bool EditedRun::startsWell() const {
  const Token token = text::Lexer(now, oldSpan.begin).nextCode();
  const std::size_t before = now.substr(0, token.offset).find_last_not_of(" \t");
  if (before == std::string_view::npos || now[before] != '\n')
    return false;
  if (first == block->begin())
    return token.kind != TokenKind::block && !token.is('}');
  const Token old = oldToken(oldSpan.begin);
  if (token.kind != old.kind || token.text == old.text)
    return token.text == old.text;
  const auto isDotted = [](const Token &word) { return llvm::StringRef(word.text).contains('.'); };
  return token.kind == TokenKind::value || token.kind == TokenKind::string ||
         (token.kind == TokenKind::word && isDotted(token) && isDotted(old));
}

/// The token behind the run has not become part of another, or of a comment.
bool EditedRun::endsWell() const {
  const text::Span span = newSpan();
  // No token goes on past its line.
  const text::Offset line = now.substr(0, span.end).rfind('\n') + 1;
  text::Lexer lexer(now, std::max(span.begin, line));
  Token token = lexer.nextCode();
  while (token.offset < span.end)
    token = lexer.nextCode();
  return token.offset == span.end;
}

bool EditedRun::settle() {
  for (int added = 0; !endsWell(); ++added) {
    Operation *next = added == 0 ? writtenAt(end) : nullptr;
    if (!next)
      return widen();
    endWith(next);
  }
  for (int added = 0; !startsWell(); ++added) {
    // Where ops share a line, it takes more than one.
    constexpr int most = 4;
    Operation *previous = first != block->begin() ? writtenAt(std::prev(first)) : nullptr;
    if (!previous || added == most)
      return widen();
    startWith(previous);
  }
  return llvm::all_of(ops(), [&](Operation &op) { return positions->find(&op); }) || widen();
}

bool EditedRun::widen() {
  Operation *parent = block->getParentOp();
  if (parent == root || !positions->find(parent))
    return false;
  EditedRun wider = *this;
  wider.startWith(parent);
  wider.endWith(parent);
  if (!wider.settle())
    return false;
  *this = std::move(wider);
  return true;
}

std::optional<EditedRun> EditedRun::find(Operation *root, const Positions &positions,
                                         const Difference &difference, std::string_view now) {
  using Side = Place::Side;
  EditedRun run(root, positions, difference, now);
  Place from = run.placeOf(difference.begin);
  Place to = difference.removed.empty() ? from : run.placeOf(difference.oldSpan().end);
  const auto isBelowRoot = [&](const Place &place) {
    return place.op && place.op != root && positions.find(place.op);
  };
  while (isBelowRoot(from) && isBelowRoot(to) && from.op->getBlock() != to.op->getBlock()) {
    Place &inner = from.op->getBlock()->findAncestorOpInBlock(*to.op) ? to : from;
    inner = {inner.op->getParentOp()};
  }
  if (!isBelowRoot(from) || !isBelowRoot(to))
    return std::nullopt;

  run.startWith(from.op);
  if (from.side != Side::inside)
    run.oldSpan.begin = from.gap.begin;
  if (from.side == Side::after)
    ++run.first;
  if (to.side == Side::before) {
    run.end = to.op->getIterator();
    run.oldSpan.end = to.gap.end;
  } else {
    run.endWith(to.op);
  }
  return run.settle() ? std::optional(std::move(run)) : std::nullopt;
}

} // namespace irlens::ir
