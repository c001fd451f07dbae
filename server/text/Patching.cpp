#include "server/text/Patching.h"

#include "server/text/Cutter.h"
#include "server/text/NameSyntax.h"

#include <algorithm>

namespace irlens::text {
namespace {

/// The piece has the same names as before: none is new to it, and none may have been its last.
bool keepsNames(const std::vector<NameKey> &all, const std::vector<NameKey> &old,
                const std::vector<NameKey> &now) {
  return std::ranges::includes(now, old) && std::ranges::all_of(now, [&](NameKey name) {
           return std::ranges::binary_search(all, name);
         });
}

bool keepsFlag(bool all, bool old, bool now) { return now ? all : !old; }

/// Every dialect that either version of the lines names has its first use before them.
bool keepsDialects(const Piece &piece, Offset linesStart, const Piece &lines) {
  const auto dialectOf = [](const Piece &of, std::uint32_t use) {
    return dialectAt(std::string_view(of.text).substr(use));
  };
  return std::ranges::all_of(lines.dialectUses, [&](std::uint32_t use) {
    return std::ranges::any_of(piece.dialectUses, [&](std::uint32_t first) {
      return first < linesStart && dialectOf(piece, first) == dialectOf(lines, use);
    });
  });
}

bool keepsSummary(const Piece &piece, Offset linesStart, const PlainLines &oldLines,
                  const PlainLines &newLines) {
  // Far below the limit on nesting, it need not be exact.
  constexpr std::uint32_t shallow = 100;
  const Piece &old = oldLines.piece;
  const Piece &now = newLines.piece;
  return oldLines.groups == newLines.groups && old.shape.netBraces == now.shape.netBraces &&
         std::max(piece.nesting, now.nesting) < shallow &&
         keepsNames(piece.symbols, old.symbols, now.symbols) &&
         keepsNames(piece.aliases, old.aliases, now.aliases) &&
         keepsFlag(piece.shape.hasValues, old.shape.hasValues, now.shape.hasValues) &&
         keepsFlag(piece.hasParseScopedNames, old.hasParseScopedNames, now.hasParseScopedNames) &&
         keepsDialects(piece, linesStart, old) && keepsDialects(piece, linesStart, now);
}

} // namespace

bool patchPiece(Piece &piece, Span replaced, std::string_view replacement) {
  const std::string_view text = piece.text;
  if (replaced.begin <= piece.plainBody.begin || replaced.end >= piece.plainBody.end)
    return false;
  const Span lines{text.rfind('\n', replaced.begin - 1) + 1, text.find('\n', replaced.end)};
  if (lines.begin <= piece.plainBody.begin || lines.end >= piece.plainBody.end)
    return false;
  std::string edited(text.substr(lines.begin, lines.size()));
  const std::optional<PlainLines> old = cutPlainLines(edited);
  edited.replace(replaced.begin - lines.begin, replaced.size(), replacement);
  const std::optional<PlainLines> now = old ? cutPlainLines(edited) : std::nullopt;
  if (!now || !keepsSummary(piece, lines.begin, *old, *now))
    return false;

  // With the LF, which makes one line end with a CR before it.
  const Span whole{lines.begin, lines.end + 1};
  edited += '\n';
  piece.extent -= TextSize::of(text.substr(whole.begin, whole.size()));
  piece.extent += TextSize::of(edited);
  if (piece.metrics && !piece.metrics->replaceLines(whole, edited))
    piece.metrics.reset();
  piece.text.replace(replaced.begin, replaced.size(), replacement);
  const auto shift = [&](auto &offset) {
    if (offset > lines.end)
      offset += replacement.size() - replaced.size();
  };
  shift(piece.plainBody.end);
  shift(piece.nameOffset);
  std::ranges::for_each(piece.dialectUses, shift);
  piece.nesting += now->piece.nesting - std::min(now->piece.nesting, old->piece.nesting);
  piece.scopes.reset();
  return true;
}

} // namespace irlens::text
