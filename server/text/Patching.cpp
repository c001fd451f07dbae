#include "server/text/Patching.h"

#include "server/text/Cutter.h"
#include "server/text/NameSyntax.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace irlens::text {
namespace {

constexpr auto npos = std::string_view::npos;

/// Whole lines of a piece, and what the cutter makes of them before and after an edit.
struct Lines {
  const Piece &piece;
  Span span;
  const Piece &old;
  const Piece &now;

  /// Whether `isIt` holds for a token outside the lines that starts with `start`.
  bool hasElsewhere(std::string_view start, auto isIt) const {
    const std::string_view text = piece.text;
    for (const Span part : {Span{0, span.begin}, Span{span.end, text.size()}}) {
      const std::string_view searched = text.substr(0, part.end);
      for (Offset at = searched.find(start, part.begin); at != npos;
           at = searched.find(start, at + 1)) {
        if (!isIt(Lexer(text, at).next()))
          continue;
        // It may be inside a string or a comment.
        Lexer lexer(text, text.rfind('\n', at) + 1);
        Token token = lexer.next();
        Token previous;
        while (token.span().end <= at)
          previous = std::exchange(token, lexer.next());
        const bool isResultNumber = previous.kind == TokenKind::value && previous.span().end == at;
        if (token.offset == at && !(isResultNumber && isAliasName(token)))
          return true;
      }
    }
    return false;
  }

  /// Whether the piece still has a name that the old lines had and the new ones lack, if that is
  /// easily told.
  std::optional<bool> stillNames(NameKey key) const {
    const std::string_view text = piece.text;
    Lexer lexer(old.text);
    for (Token name = lexer.nextCode(); name.kind != TokenKind::end; name = lexer.nextCode()) {
      const bool isSymbol = name.kind == TokenKind::symbol;
      if ((!isSymbol && !isAliasName(name)) ||
          key != nameKey(name.text[0], isSymbol ? unquote(name.text) : name.text.substr(1)))
        continue;
      const auto isIt = [&](const Token &token) {
        return token.text == name.text &&
               (isSymbol || dialectOf(token, text.substr(token.span().end)).empty());
      };
      if (key == piece.shape.defines || hasElsewhere(name.text, isIt))
        return true;
      // A symbol may be spelled in other ways.
      const auto isInPart = [&](Span part) {
        return text.substr(part.begin, part.size()).find("sym_name") != npos;
      };
      const bool isSure = !isSymbol || (!name.text.ends_with('"') && text.find("@\"") == npos &&
                                        !isInPart({0, piece.plainBody.begin}) &&
                                        !isInPart({piece.plainBody.end, text.size()}));
      return isSure ? std::optional(false) : std::nullopt;
    }
    return std::nullopt;
  }

  /// Adds the names that the piece loses to `lost`. False if that is not known.
  bool findLost(std::vector<NameKey> Piece::*names, std::vector<NameKey> &lost) const {
    std::vector<NameKey> missing;
    std::ranges::set_difference(old.*names, now.*names, std::back_inserter(missing));
    // Each may take a search of the whole piece.
    constexpr std::size_t most = 8;
    return missing.size() <= most && std::ranges::all_of(missing, [&](NameKey name) {
             const std::optional<bool> stays = stillNames(name);
             if (stays == false)
               lost.push_back(name);
             return stays.has_value();
           });
  }

  /// The piece's `dialectUses` after the edit. Nothing if it takes away a dialect's first use.
  std::optional<std::vector<std::uint32_t>> dialectUses() const {
    const auto dialectOf = [](const Piece &of, std::uint32_t use) {
      return dialectAt(std::string_view(of.text).substr(use));
    };
    std::vector<std::uint32_t> uses;
    std::vector<std::string_view> dialects;
    const auto add = [&](std::string_view dialect, Offset at) {
      if (std::ranges::find(dialects, dialect) != dialects.end())
        return false;
      dialects.push_back(dialect);
      uses.push_back(static_cast<std::uint32_t>(at));
      return true;
    };
    auto use = piece.dialectUses.begin();
    for (; use != piece.dialectUses.end() && *use < span.begin; ++use)
      add(dialectOf(piece, *use), *use);
    for (const std::uint32_t added : now.dialectUses)
      add(dialectOf(now, added), span.begin + added - plainLinesStart);
    for (; use != piece.dialectUses.end(); ++use)
      if (add(dialectOf(piece, *use), *use + now.text.size() - old.text.size()) && *use < span.end)
        return std::nullopt;
    // The cutter stops listing them at some point.
    constexpr std::size_t few = 32;
    return uses.size() < few ? std::optional(uses) : std::nullopt;
  }

  bool keepsShape() const {
    const auto keepsFlag = [](bool all, bool was, bool is) { return is ? all : !was; };
    // Far below the limit on nesting, it need not be exact.
    constexpr std::uint32_t shallow = 100;
    const auto isAny = [](const Token &) { return true; };
    return old.shape.netBraces == now.shape.netBraces &&
           std::max(piece.nesting, now.nesting) < shallow &&
           (keepsFlag(piece.shape.hasValues, old.shape.hasValues, now.shape.hasValues) ||
            (piece.shape.hasValues && hasElsewhere("%", isAny))) &&
           keepsFlag(piece.hasParseScopedNames, old.hasParseScopedNames, now.hasParseScopedNames);
  }
};

void updateNames(std::vector<NameKey> &all, const std::vector<NameKey> &lost,
                 const std::vector<NameKey> &named) {
  for (const NameKey name : lost)
    std::erase(all, name);
  for (const NameKey name : named)
    if (const auto at = std::ranges::lower_bound(all, name); at == all.end() || *at != name)
      all.insert(at, name);
}

/// With their line ends. A line that the edit only moves is left out, as it may close a brace.
Span linesOf(std::string_view text, Span replaced, std::string_view replacement) {
  const Offset begin = text.rfind('\n', replaced.begin - 1) + 1;
  const bool endsLine = replacement.empty() ? begin == replaced.begin : replacement.back() == '\n';
  if (endsLine && text[replaced.end - 1] == '\n')
    return {begin, replaced.end};
  return {begin, std::min(text.find('\n', replaced.end), text.size()) + 1};
}

} // namespace

bool patchPiece(Piece &piece, Span replaced, std::string_view replacement) {
  const std::string_view text = piece.text;
  if (replaced.begin <= piece.plainBody.begin || replaced.end > piece.plainBody.end)
    return false;
  const Span span = linesOf(text, replaced, replacement);
  if (span.begin <= piece.plainBody.begin || span.end > piece.plainBody.end)
    return false;
  std::string edited(text.substr(span.begin, span.size()));
  const std::optional<Piece> old = cutPlainLines(edited);
  edited.replace(replaced.begin - span.begin, replaced.size(), replacement);
  const std::optional<Piece> now = old ? cutPlainLines(edited) : std::nullopt;
  if (!now)
    return false;
  const Lines lines{piece, span, *old, *now};
  std::vector<NameKey> lostSymbols;
  std::vector<NameKey> lostAliases;
  std::optional<std::vector<std::uint32_t>> dialectUses = lines.dialectUses();
  if (!dialectUses || !lines.keepsShape() || !lines.findLost(&Piece::symbols, lostSymbols) ||
      !lines.findLost(&Piece::aliases, lostAliases))
    return false;

  piece.extent -= TextSize::of(text.substr(span.begin, span.size()));
  piece.extent += TextSize::of(edited);
  if (piece.metrics && !piece.metrics->replaceLines(span, edited))
    piece.metrics.reset();
  piece.text.replace(replaced.begin, replaced.size(), replacement);
  piece.plainBody.end += replacement.size() - replaced.size();
  if (piece.nameOffset >= span.end)
    piece.nameOffset += replacement.size() - replaced.size();
  piece.dialectUses = std::move(*dialectUses);
  updateNames(piece.symbols, lostSymbols, now->symbols);
  updateNames(piece.aliases, lostAliases, now->aliases);
  piece.nesting += now->nesting - std::min(now->nesting, old->nesting);
  piece.scopes.reset();
  return true;
}

} // namespace irlens::text
