/// A cut that is missed only makes a unit larger, and one inside braces is undone by the layout.
/// But a wrong cut at module level would turn valid text into errors, so those are made only
/// where no op could go on.

#include "server/text/Cutter.h"

#include "passes/compat/Banners.h"
#include "server/text/NameSyntax.h"
#include "server/text/OpSyntax.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace irlens::text {
namespace {

/// The lexer looks this far past a token to see where it ends.
constexpr std::size_t lexerLookahead = 3;

/// `// -----` alone, or followed by another comment. A longer ruler is not a marker.
bool isMarker(const Token &token) {
  constexpr std::string_view marker = "// -----";
  if (token.kind != TokenKind::comment || !token.text.starts_with(marker))
    return false;
  const std::size_t more = token.text.find_first_not_of(" \t", marker.size());
  return more == std::string_view::npos || token.text.substr(more).starts_with("//");
}

/// What an op's name ends with, if the op may define something at module level.
enum class Keyword : std::uint8_t { none, func, global, module };

Keyword keywordOf(std::string_view name) {
  if (name.ends_with(".func"))
    return Keyword::func;
  if (name.ends_with(".global"))
    return Keyword::global;
  return name.ends_with("module") ? Keyword::module : Keyword::none;
}

/// No op ends with this token.
bool wantsMore(const Token &token) {
  return token.kind == TokenKind::punctuation &&
         (token.text == "->" ||
          std::string_view("=:,(<[").find(token.text[0]) != std::string::npos);
}

void sortUnique(std::vector<NameKey> &keys, std::uint32_t from = 0) {
  std::sort(keys.begin() + from, keys.end());
  keys.erase(std::unique(keys.begin() + from, keys.end()), keys.end());
}

class Cutter {
public:
  Cutter(std::string_view text, Offset begin) : text(text), begin(begin), lexer(text, begin) {}

  Piece cut() {
    const Token token = read(lexer);
    piece.head = relative(token.offset);
    end = token.span().end;
    if (token.kind == TokenKind::comment) {
      shape.kind = PieceKind::marker;
      shape.isBanner = token.text.find(compat::banner::dump) != std::string_view::npos;
    } else if (token.kind != TokenKind::end) {
      start(token);
      *current = token;
      do {
        take(*current);
        advance();
      } while (!endsBefore(*current) || continuesRun(*current));
      if (shape.kind == PieceKind::moduleHeader && body != Body::open)
        shape.kind = PieceKind::op;
      if (depth > 0)
        endStretch(end);
    }
    piece.text = text.substr(begin, end - begin);
    piece.extent = TextSize::of(piece.text);
    piece.reach = static_cast<std::uint32_t>(furthest + lexerLookahead - end);
    sortUnique(piece.symbols);
    sortLastAliases();
    piece.symbols.shrink_to_fit();
    piece.aliases.shrink_to_fit();
    piece.definitions.shrink_to_fit();
    return std::move(piece);
  }

  /// The first stretch inside braces is still open, and plain.
  bool isInPlainStretch() const { return depth > 0 && stretches == 1 && isPlain; }

private:
  enum class Body : std::uint8_t { ahead, open, closed };

  std::uint32_t relative(Offset offset) const { return static_cast<std::uint32_t>(offset - begin); }

  /// The next token or split marker.
  Token read(Lexer &from) {
    Token token = from.next();
    while (token.kind == TokenKind::comment && !isMarker(token))
      token = from.next();
    furthest = std::max(furthest, token.span().end);
    return token;
  }

  /// Tokens are built in place, which saves a fifth of the cutter's time.
  void advance() {
    current = std::exchange(beforePrevious, std::exchange(previous, current));
    new (current) Token(read(lexer));
  }

  Token peek() {
    Lexer ahead = lexer;
    return read(ahead);
  }

  std::uint32_t indentOf(const Token &token) const {
    if (!token.startsLine)
      return std::numeric_limits<std::uint32_t>::max();
    Offset at = token.offset;
    while (at > begin && (text[at - 1] == ' ' || text[at - 1] == '\t'))
      --at;
    return static_cast<std::uint32_t>(token.offset - at);
  }

  bool followsGap(const Token &token, Offset from) const {
    const std::string_view gap = text.substr(from, token.offset - from);
    return gap.ends_with("\n\n") || gap.ends_with("\n\r\n");
  }

  /// A dump ends with an empty line, and any text may follow. Only outside braces.
  bool startsOtherText(const Token &token) {
    const bool mayEndDump = shape.kind == PieceKind::alias || shape.kind == PieceKind::close ||
                            (shape.kind == PieceKind::function && shape.defines != 0) ||
                            previous->is('}') || previous->is(')');
    if (!token.startsLine || nesting != 0 || !mayEndDump || !followsGap(token, end) ||
        wantsMore(*previous))
      return false;
    const Offset lineEnd = std::min(text.find('\n', token.offset), text.size());
    furthest = std::max(furthest, lineEnd);
    const std::string_view line = text.substr(token.offset, lineEnd - token.offset);
    // A diagnostic may start with its location.
    if (token.isWord("loc"))
      return line.find("): ") != std::string_view::npos;
    return line.starts_with("==") ||
           (!continuesOp(token) && token.text != "->" &&
            std::string_view("{(:,=").find(line[0]) == std::string_view::npos);
  }

  /// After a value: `, %b:2 =`
  bool resultsFollow() {
    Lexer ahead = lexer;
    for (std::size_t count = 0; count < maxLookahead; ++count) {
      const Token token = read(ahead);
      if (token.kind != TokenKind::value && token.kind != TokenKind::number && !token.is(',') &&
          !token.is(':'))
        return token.is('=');
    }
    return true;
  }

  /// After an op's name: `private constant @name`
  bool symbolFollows() {
    Lexer ahead = lexer;
    for (std::size_t count = 0; count < maxLookahead; ++count) {
      const Token token = read(ahead);
      const bool isKeyword = token.kind == TokenKind::word && dialectAt(token.text).empty();
      if (!isKeyword && token.kind != TokenKind::string)
        return token.kind == TokenKind::symbol;
    }
    return false;
  }

  /// A function, global or module starts here. That ends a piece even inside braces, which is
  /// what lets an unclosed one be contained.
  bool startsDefinition(const Token &token) {
    const std::string_view name = opName(token);
    if (keywordOf(name) == Keyword::none)
      return false;
    isPlain = false;
    const bool hasResults = previous->is('=') && (beforePrevious->kind == TokenKind::value ||
                                                  beforePrevious->kind == TokenKind::number);
    if (hasResults || (name != "module" && dialectAt(name).empty()))
      return false;
    const Token next = peek();
    if (token.kind == TokenKind::string)
      return next.is('(');
    return symbolFollows() || (isModuleName(name) && (next.is('{') || next.isWord("attributes")));
  }

  bool startsAlias(const Token &token) {
    isPlain = isPlain && !token.startsLine;
    const bool mayStart = token.startsLine ? !previous->is(':') && previous->text != "->"
                                           : depth + groups == 0 && !wantsMore(*previous);
    return mayStart && peek().is('=');
  }

  /// Only outside braces.
  bool startsOp(const Token &token) {
    if (wantsMore(*previous))
      return false;
    if (body == Body::closed)
      return token.startsLine ? !token.isWord("loc") : startsNamedOp(token);
    return (token.startsLine || groups == 0) && startsNamedOp(token);
  }

  bool startsNamedOp(const Token &token) {
    if (token.kind == TokenKind::value)
      return resultsFollow();
    if (dialectAt(opName(token)).empty())
      return false;
    if (token.kind == TokenKind::string)
      return peek().is('(');
    const bool nothingIsOpen =
        body == Body::closed || (shape.kind == PieceKind::alias && nesting == 0);
    return token.startsLine || nothingIsOpen || symbolFollows();
  }

  /// Most tokens are in the body of a function, and plainly end nothing.
  bool isPlainlyInside(const Token &token) const {
    if (depth == 0 || shape.kind == PieceKind::moduleHeader)
      return false;
    switch (token.kind) {
    case TokenKind::punctuation:
      return token.text[0] != '}';
    case TokenKind::word:
      return keywordOf(token.text) == Keyword::none;
    case TokenKind::attribute:
    case TokenKind::type:
      return !token.startsLine;
    default:
      return token.kind == TokenKind::value || token.kind == TokenKind::number;
    }
  }

  /// A module may spell out its block, as `^bb0:` or `^bb0():`, which belongs with its header.
  bool continuesLabel(const Token &token) const {
    if (previous->is('{'))
      return token.kind == TokenKind::block;
    if (groups > (isGeneric ? 1 : 0))
      return token.is(')') || !(token.startsLine || token.is('{') || token.is('}'));
    if (previous->kind == TokenKind::block)
      return token.is(':') || token.is('(');
    return previous->is(')') && token.is(':');
  }

  bool endsBefore(const Token &token) {
    if (isPlainlyInside(token) && previous->kind != TokenKind::metadataEnd)
      return false;
    if (token.kind == TokenKind::end || token.kind == TokenKind::comment ||
        token.kind == TokenKind::metadataBegin || previous->kind == TokenKind::metadataEnd)
      return true;
    if (shape.kind == PieceKind::moduleHeader && body == Body::open)
      return !continuesLabel(token);
    if (shape.kind == PieceKind::metadata)
      return token.startsLine && startsDefinition(token);
    if (token.is('}'))
      return depth == 0 || (depth == 1 && shape.startsLine && indentOf(token) < shape.indent);
    if (isAliasName(token) && startsAlias(token))
      return true;
    return startsDefinition(token) || (depth == 0 && (startsOp(token) || startsOtherText(token)));
  }

  /// Takes the next alias definition into this piece, if the one before is plain. Runs end at
  /// names that their hash picks, so that an edit does not move the cuts after it.
  bool continuesRun(const Token &token) {
    constexpr NameKey usualLength = 64;
    constexpr std::size_t maxBytes = 32 << 10;
    constexpr std::uint32_t maxNesting = 100;
    if (shape.kind != PieceKind::alias || piece.definitions.back().name % usualLength == 0 ||
        end - begin > maxBytes || piece.nesting > maxNesting || depth != 0 ||
        !piece.symbols.empty() || !isAliasName(token) || !token.startsLine ||
        indentOf(token) != shape.indent || followsGap(token, end) || !peek().is('='))
      return false;
    groups = nesting = 0;
    sortLastAliases();
    defineAlias(token, end);
    return true;
  }

  void sortLastAliases() {
    sortUnique(piece.aliases, piece.definitions.empty() ? 0 : piece.definitions.back().firstName);
  }

  void defineAlias(const Token &token, Offset from) {
    piece.definitions.push_back({nameKey(token.text[0], token.text.substr(1)), relative(from),
                                 relative(token.offset),
                                 static_cast<std::uint32_t>(token.text.size()),
                                 static_cast<std::uint32_t>(piece.aliases.size())});
  }

  void start(const Token &token) {
    shape.startsLine = token.startsLine;
    shape.indent = indentOf(token);
    shape.followsGap = followsGap(token, begin);
    shape.hasResults = token.kind == TokenKind::value && resultsFollow();
    isGeneric = token.kind == TokenKind::string;
    if (token.is('}')) {
      shape.kind = PieceKind::close;
      depth = 1;
    } else if (token.kind == TokenKind::metadataBegin) {
      shape.kind = PieceKind::metadata;
    } else if (isAliasName(token) && peek().is('=')) {
      shape.kind = PieceKind::alias;
      defineAlias(token, begin);
    } else if (isModuleName(opName(token))) {
      shape.kind = PieceKind::moduleHeader;
    } else {
      shape.kind = keywordOf(opName(token)) == Keyword::func ? PieceKind::function : PieceKind::op;
    }
    const std::string_view name = opName(token);
    shape.isKnownFunction = name == "func.func" || name == "llvm.func" || name == "gpu.func";
    mayDefineSymbol = token.kind == TokenKind::word;
  }

  void takeSymbol(const Token &token, bool isDefinition) {
    const NameKey key = token.text.ends_with('"') ? nameKey('@', unquote(token.text))
                                                  : nameKey('@', token.text.substr(1));
    piece.symbols.push_back(key);
    if (!isDefinition || shape.defines != 0)
      return;
    shape.defines = key;
    piece.nameOffset = relative(token.offset);
    piece.nameSize = static_cast<std::uint32_t>(token.text.size());
  }

  void takeAttributeOrType(const Token &token) {
    const std::string_view dialect = dialectOf(token, text.substr(token.span().end));
    if (dialect.empty()) {
      if (previous->kind != TokenKind::value || previous->span().end != token.offset)
        piece.aliases.push_back(nameKey(token.text[0], token.text.substr(1)));
    } else if (dialects.size() < maxDialects &&
               std::ranges::find(dialects, dialect) == dialects.end()) {
      dialects.push_back(dialect);
      piece.dialectUses.push_back(relative(token.offset));
    }
  }

  bool opensBody() const {
    if (depth != 0 || body != Body::ahead)
      return false;
    if (isGeneric)
      return shape.kind == PieceKind::moduleHeader && previous->is('(');
    return (shape.kind == PieceKind::moduleHeader || shape.kind == PieceKind::function) &&
           groups == 0 && !wantsMore(*previous) && !previous->isWord("attributes");
  }

  void startStretch(Offset at) {
    stretchStart = at;
    groupsBeforeStretch = groups;
    nestingBeforeStretch = nesting;
    isPlain = shape.kind == PieceKind::function || shape.kind == PieceKind::op;
    ++stretches;
  }

  /// A bracket that is left open ends with its braces, so that typing one changes no cut.
  void endStretch(Offset at) {
    groups = groupsBeforeStretch;
    // Metadata keeps no depth, so its stretches do not pair up.
    if (shape.kind != PieceKind::metadata)
      nesting = nestingBeforeStretch;
    if (isPlain && at - stretchStart > piece.plainBody.size())
      piece.plainBody = {relative(stretchStart), relative(at)};
  }

  void takePunctuation(const Token &token) {
    const int countsBraces = shape.kind == PieceKind::metadata ? 0 : 1;
    switch (token.text[0]) {
    case '{':
      if (opensBody())
        body = Body::open;
      if (depth == 0)
        startStretch(token.span().end);
      depth += countsBraces;
      shape.netBraces += countsBraces;
      ++nesting;
      break;
    case '}':
      depth -= countsBraces;
      shape.netBraces -= countsBraces;
      --nesting;
      if (depth == 0)
        endStretch(token.offset);
      if (depth == 0 && body == Body::open)
        body = Body::closed;
      break;
    case '(':
    case '[':
      ++groups;
      [[fallthrough]];
    case '<':
      ++nesting;
      break;
    case ')':
    case ']':
      groups = std::max(groups - 1, 0);
      [[fallthrough]];
    case '>':
      --nesting;
      break;
    case '=':
      nesting -= previous->is('<') ? 1 : 0;
      break;
    default:
      return;
    }
    nesting = std::max(nesting, 0);
    piece.nesting = std::max(piece.nesting, static_cast<std::uint32_t>(nesting));
  }

  void take(const Token &token) {
    switch (token.kind) {
    case TokenKind::punctuation:
      takePunctuation(token);
      break;
    case TokenKind::value:
      shape.hasValues = true;
      break;
    case TokenKind::symbol:
      takeSymbol(token, mayDefineSymbol && depth + groups == 0 && body == Body::ahead);
      break;
    case TokenKind::string:
      isPlain = isPlain && token.text != "\"sym_name\"";
      if (previous->is('=') && isSymbolNameKey(*beforePrevious))
        takeSymbol(token, depth == 1 && body == Body::ahead && shape.kind != PieceKind::alias);
      break;
    case TokenKind::attribute:
    case TokenKind::type:
      takeAttributeOrType(token);
      break;
    case TokenKind::word:
      isPlain = isPlain && token.text != "sym_name";
      piece.hasParseScopedNames |= token.text == "distinct" || token.text == "dense_resource";
      break;
    default:
      break;
    }
    end = token.span().end;
  }

  static constexpr std::size_t maxDialects = 64;

  std::string_view text;
  Offset begin;
  Lexer lexer;
  Piece piece;
  PieceShape &shape = piece.shape;
  Offset end = 0;
  Offset furthest = 0;
  std::array<Token, 3> tokens;
  Token *current = tokens.data();
  Token *previous = &tokens[1];
  Token *beforePrevious = &tokens[2];
  /// How many are open: braces; `(` and `[`; and brackets of any kind.
  int depth = 0;
  int groups = 0;
  int nesting = 0;
  Body body = Body::ahead;
  /// These five describe the stretch of text since the last brace that opened at depth 0.
  Offset stretchStart = 0;
  bool isPlain = false;
  int stretches = 0;
  int groupsBeforeStretch = 0;
  int nestingBeforeStretch = 0;
  bool isGeneric = false;
  bool mayDefineSymbol = false;
  std::vector<std::string_view> dialects;
};

} // namespace

Piece cutPiece(std::string_view text, Offset begin) { return Cutter(text, begin).cut(); }

std::optional<Piece> cutPlainLines(std::string_view lines) {
  constexpr std::string_view opening = "op {\n";
  static_assert(opening.size() == plainLinesStart);
  // The last word makes sure that nothing in the lines ends the piece.
  const std::string text = std::string(opening).append(lines).append("\nend");
  Cutter cutter(text, 0);
  Piece piece = cutter.cut();
  if (!cutter.isInPlainStretch() || piece.text.size() != text.size())
    return std::nullopt;
  return piece;
}

} // namespace irlens::text
