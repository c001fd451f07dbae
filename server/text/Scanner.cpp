#include "server/text/Scanner.h"

#include "server/text/Binder.h"
#include "server/text/OpSyntax.h"

#include <algorithm>
#include <utility>

namespace irlens::text {
namespace {

/// A value in an op's own text. Whether it is an operand or names an argument of a region shows
/// only when a region follows.
struct HeaderValue {
  enum class Look : std::uint8_t {
    operand,
    /// As in `(%x: f32)`, which is an operand only if there is such a value.
    typed,
    /// As in `%i = 0`, or in a function's signature.
    declared,
  };
  Id name = noId;
  Look look = Look::operand;
};

/// An open region, and the op in it that is being read.
struct OpenRegion {
  Id region = 0;
  Id op = noId;
  /// The brackets that are open in the op's own text.
  std::string brackets;
  std::vector<HeaderValue> header;
  /// Where in `header` the last parenthesis opened.
  std::size_t listStart = 0;
  /// The first name in the last outermost parentheses, if they come after `=`. Right before a
  /// region, as in `= (%a: f32) {`, they are its signature, whatever names are taken outside it.
  Id signatureStart = noId;
  std::size_t indent = 0;
  /// Only keywords have come since the op's name.
  bool mayNameSymbol = false;
  Id leadingSymbol = noId;
  /// The first arguments that the op's own text has named for a region that it has opened.
  std::vector<Id> namedArguments;
  /// A block's label and arguments are being read.
  bool inLabel = false;
};

class Scanner {
public:
  Scanner(std::span<const AliasDefinition> aliases, bool isExcerpt)
      : aliases(aliases), isExcerpt(isExcerpt) {
    scopes.regions.push_back({{0, UINT32_MAX}, noId});
  }

  void scan(std::string_view part, Offset start) {
    text = part;
    base = start;
    lexer = Lexer(text);
    noResultsBefore = 0;
    for (advance(); token.kind != TokenKind::end; advance()) {
      if (!aliases.empty() || !startOpOrBlock())
        read();
      lastEnd = base + token.span().end;
    }
  }

  Scopes finish() {
    while (levels.size() > 1)
      closeRegion(lastEnd);
    endOp();
    binder.finish();
    for (const AliasDefinition &alias : aliases)
      if (const Id name = scopes.nameAt(alias.head);
          name != noId && scopes.names[name].offset == alias.head)
        scopes.names[name].role = Name::Role::definition;
    std::ranges::sort(scopes.symbols);
    scopes.names.shrink_to_fit();
    scopes.ops.shrink_to_fit();
    return std::move(scopes);
  }

private:
  void advance() {
    if (token.kind != TokenKind::end)
      beforePrevious = std::exchange(previous, token);
    token = lexer.nextCode();
  }
  Token peek() const { return Lexer(lexer).nextCode(); }
  std::uint32_t here() const { return base + token.offset; }
  OpenRegion &level() { return levels.back(); }
  WrittenOp &op() { return scopes.ops[level().op]; }

  std::size_t indent() const {
    const std::size_t before = text.substr(0, token.offset).find_last_not_of(" \t");
    return token.offset - (before + 1);
  }

  Id addName(TokenKind kind) {
    const Id owner = level().inLabel ? scopes.regions[level().region].op : level().op;
    scopes.names.push_back({.text = token.text,
                            .offset = here(),
                            .op = owner,
                            .region = level().region,
                            .kind = kind});
    return scopes.names.size() - 1;
  }

  /// An unclosed bracket ends where a line plainly starts an op.
  bool startOpOrBlock() {
    const bool inBrackets = !level().brackets.empty();
    if (inBrackets && !token.startsLine)
      return false;
    if (token.kind == TokenKind::value && token.offset >= noResultsBefore) {
      const ResultList results = findResults(token, lexer);
      noResultsBefore = results.end;
      if (inBrackets ? !results.isCertain : !results.found)
        return false;
    } else if (token.kind == TokenKind::block && isLabel(token, lexer)) {
      endOp();
      level().inLabel = true;
      scopes.names[addName(TokenKind::block)].role = Name::Role::definition;
      return true;
    } else if (!namesNewOp(inBrackets)) {
      return false;
    }
    beginOp();
    return true;
  }

  bool namesNewOp(bool inBrackets) {
    if (token.kind != TokenKind::word && token.kind != TokenKind::string)
      return false;
    if (inBrackets)
      return level().brackets.back() == '(' && isOpName(token) && !expectsMore(previous);
    if (level().op == noId)
      return true;
    if (token.kind == TokenKind::string) {
      const bool followsName = lastEnd == op().nameSpan().end || previous.isWord("with");
      return peek().is('(') && (token.startsLine || !(followsName || expectsMore(previous)));
    }
    if (isOpName(token))
      return token.startsLine || !expectsMore(previous);
    return token.startsLine && indent() <= level().indent && !expectsMore(previous) &&
           !continuesOp(token) && !namesRegion();
  }

  /// As `cond {` does on the line after `stablehlo.while(%i = %start)`.
  bool namesRegion() {
    if (const Token next = peek(); !next.is('{') && !next.is('(') && next.text != "->")
      return false;
    return !level().namedArguments.empty() ||
           std::ranges::any_of(level().header,
                               [&](const HeaderValue &value) { return isArgument(value, true); });
  }

  bool isArgument(const HeaderValue &value, bool mayTakeNames) {
    return value.look == HeaderValue::Look::declared ||
           (mayTakeNames && value.look == HeaderValue::Look::typed &&
            !binder.isVisible(value.name));
  }

  void beginOp() {
    endOp();
    level().op = scopes.ops.size();
    level().indent = token.startsLine ? indent() : 0;
    level().mayNameSymbol = token.kind != TokenKind::value;
    scopes.ops.push_back(
        {.begin = here(), .region = level().region, .firstName = Id(scopes.names.size())});
    if (token.kind == TokenKind::value) {
      for (; !token.is('='); advance())
        if (token.kind == TokenKind::value)
          scopes.names[addName(TokenKind::value)].role = Name::Role::result;
      op().nameOffset = here() + 1;
      if (const TokenKind next = peek().kind; next != TokenKind::word && next != TokenKind::string)
        return;
      advance();
    }
    op().nameOffset = here();
    op().isGeneric = token.text.size() > 1 && token.text.ends_with('"');
    op().name = op().isGeneric ? token.text.substr(1, token.text.size() - 2) : token.text;
  }

  void endOp() {
    OpenRegion &current = level();
    current.brackets.clear();
    current.inLabel = false;
    current.signatureStart = noId;
    current.namedArguments.clear();
    if (current.op == noId)
      return;
    if (current.leadingSymbol != noId && declaresLeadingSymbol())
      defineSymbol(current.leadingSymbol);
    const bool isDeclaration = op().symbol != noId && op().hasSignature && !op().hasRegions;
    for (const HeaderValue &value : current.header) {
      if (isDeclaration) {
        scopes.names[value.name].definition = value.name;
        scopes.names[value.name].role = Name::Role::argument;
      } else {
        binder.use(value.name);
      }
    }
    // As in MLIR, the results are not yet defined inside the op's regions.
    for (Id id = op().firstName; id < scopes.names.size() && scopes.names[id].op == current.op &&
                                 scopes.names[id].role == Name::Role::result;
         ++id)
      binder.define(id, Name::Role::result);
    op().end = lastEnd;
    current.header.clear();
    current.leadingSymbol = current.op = noId;
  }

  /// For an op without regions.
  bool declaresLeadingSymbol() {
    if (const Id parent = scopes.parent(level().op); parent != noId) {
      const WrittenOp &around = scopes.ops[parent];
      const bool holdsSymbols = around.isModule() || around.name.ends_with(".circuit");
      if (!holdsSymbols && (around.symbol == noId || around.isFunction()))
        return false;
    }
    return !usesLeadingSymbol(op().name) &&
           std::ranges::all_of(level().header, [](const HeaderValue &value) {
             return value.look == HeaderValue::Look::declared;
           });
  }

  void defineSymbol(Id name) {
    level().leadingSymbol = noId;
    if (op().symbol != noId)
      return;
    op().symbol = name;
    scopes.names[name].role = Name::Role::definition;
    scopes.symbols.emplace_back(scopes.names[name].key(), level().op);
  }

  void openRegion() {
    const Id region = scopes.regions.size();
    scopes.regions.push_back({{here(), here()}, level().op});
    if (level().leadingSymbol != noId)
      defineSymbol(level().leadingSymbol);
    op().hasRegions = true;
    level().mayNameSymbol = false;
    if (!op().isGeneric)
      level().brackets.clear();

    // A region that labels its first block names its arguments there.
    const bool mayTakeNames = !isExcerpt && !op().isGeneric && peek().kind != TokenKind::block;
    if (mayTakeNames && previous.is(')'))
      for (HeaderValue &value : level().header)
        if (value.look == HeaderValue::Look::typed && value.name >= level().signatureStart)
          value.look = HeaderValue::Look::declared;
    std::vector<Id> arguments;
    for (const HeaderValue &value : std::exchange(level().header, {})) {
      if (isArgument(value, mayTakeNames))
        arguments.push_back(value.name);
      else if (mayTakeNames)
        binder.useOrDefine(value.name, region);
      else
        binder.use(value.name);
    }
    binder.enterRegion(op().symbol != noId || op().isModule() ? op().begin : 0);
    // Some ops name their arguments once for all of their regions.
    std::vector<Id> &named = level().namedArguments;
    if (mayTakeNames)
      for (const Id earlier : named)
        binder.reveal(earlier);
    if (named.empty())
      named = arguments;
    levels.push_back({.region = region});
    for (const Id name : arguments) {
      scopes.names[name].region = region;
      binder.define(name, Name::Role::argument);
    }
  }

  void closeRegion(Offset end) {
    endOp();
    scopes.regions[level().region].span.end = end;
    binder.leaveRegion();
    levels.pop_back();
  }

  void read() {
    switch (token.kind) {
    case TokenKind::value:
      return readValue();
    case TokenKind::block:
      addName(TokenKind::block);
      return;
    case TokenKind::symbol:
      return readSymbol();
    case TokenKind::attribute:
    case TokenKind::type:
      return readAlias();
    case TokenKind::string:
      if (previous.is('=') && isSymbolNameKey(beforePrevious) && level().op != noId &&
          (level().brackets == "{" || level().brackets == "<{"))
        defineSymbol(addName(TokenKind::symbol));
      return;
    case TokenKind::word:
      if (token.text == "in")
        declareList();
      else if (token.text == "loc")
        readLocation();
      return;
    case TokenKind::punctuation:
      return readPunctuation();
    default:
      return;
    }
  }

  /// With debug info, a loop's header is `%i loc("a.c":1:2) = 0 to 9`.
  void readLocation() {
    if (level().brackets.empty() && level().op != noId)
      op().location = here();
    if (previous.kind != TokenKind::value || level().header.empty() || !peek().is('('))
      return;
    constexpr int mostTokens = 200;
    Lexer ahead = lexer;
    for (int depth = 0, count = 0; (count == 0 || depth > 0) && count < mostTokens; ++count) {
      const Token next = ahead.nextCode();
      depth += static_cast<int>(next.is('(')) - static_cast<int>(next.is(')'));
    }
    if (ahead.nextCode().is('='))
      level().header.back().look = HeaderValue::Look::declared;
  }

  void readValue() {
    const Id name = addName(TokenKind::value);
    level().mayNameSymbol = false;
    if (level().inLabel)
      binder.define(name, Name::Role::argument);
    else if (level().op == noId)
      binder.use(name);
    else if (previous.isWord("as"))
      level().header.push_back({name, HeaderValue::Look::declared});
    else
      level().header.push_back(
          {name, previous.text == "->" ? HeaderValue::Look::typed : HeaderValue::Look::operand});
  }

  void readSymbol() {
    const bool isMember = previous.is(':') && beforePrevious.is(':') && !scopes.names.empty() &&
                          scopes.names.back().kind == TokenKind::symbol;
    const Id name = addName(TokenKind::symbol);
    scopes.names[name].isMember = isMember;
    // CIRCT's inner symbols name an instance, a wire or a port within a module.
    if (level().op != noId && (previous.isWord("sym") || previous.isWord("innerSym"))) {
      scopes.names[name].role = Name::Role::definition;
      return;
    }
    if (isMember && level().leadingSymbol == name - 1)
      level().leadingSymbol = noId;
    if (level().op != noId && level().brackets.empty() &&
        std::exchange(level().mayNameSymbol, false) && token.text.size() > 1) {
      level().leadingSymbol = name;
      // A module of hardware may have parameters before its ports.
      op().hasSignature = peek().is('(') || (peek().is('<') && op().name == "hw.module");
    }
  }

  void readAlias() {
    const bool isNumber = token.text.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (previous.kind == TokenKind::value && token.kind == TokenKind::attribute && isNumber) {
      scopes.names.back().suffixSize = std::min<Offset>(base + token.span().end - lastEnd, 255);
    } else if (token.text.find('.') == std::string_view::npos &&
               !text.substr(token.span().end).starts_with('<')) {
      addName(token.kind);
    }
  }

  /// `(%i, %j) = ...` and `(%i, %j) in ...`
  void declareList() {
    if (previous.is(')'))
      for (; level().listStart < level().header.size(); ++level().listStart)
        level().header[level().listStart].look = HeaderValue::Look::declared;
  }

  void readPunctuation() {
    OpenRegion &current = level();
    const char c = token.text[0];
    const bool followsValue = previous.kind == TokenKind::value && !current.header.empty();
    switch (c) {
    case '=':
      if (text.substr(token.offset).starts_with("=>"))
        return;
      declareList();
      if (followsValue)
        current.header.back().look = HeaderValue::Look::declared;
      current.mayNameSymbol &= !current.brackets.empty();
      return;
    case ':':
      if (followsValue && current.brackets == "(" && !beforePrevious.is('=') &&
          current.header.back().look == HeaderValue::Look::operand)
        current.header.back().look = current.leadingSymbol != noId && op().hasSignature
                                         ? HeaderValue::Look::declared
                                         : HeaderValue::Look::typed;
      current.inLabel &= !current.brackets.empty();
      current.mayNameSymbol &= !current.brackets.empty();
      return;
    case '{':
      if (current.op != noId && ((op().isGeneric && current.brackets == "(") ||
                                 opensRegion(previous, lexer, !current.brackets.empty())))
        return openRegion();
      current.brackets += c;
      return;
    case '(':
      current.listStart = current.header.size();
      if (current.brackets.empty())
        current.signatureStart = previous.is('=') ? Id(scopes.names.size()) : noId;
      [[fallthrough]];
    case '[':
    case '<':
      current.brackets += c;
      return;
    case '>':
      if (current.brackets.ends_with('<'))
        current.brackets.pop_back();
      return;
    case ')':
    case ']':
      return closeBracket(c == ')' ? '(' : '[');
    case '}':
      return closeBrace();
    default:
      return;
    }
  }

  /// A `<` that is still open was a comparison.
  void closeBracket(char opener) {
    std::string &brackets = level().brackets;
    while (brackets.ends_with('<'))
      brackets.pop_back();
    if (brackets.ends_with(opener))
      brackets.pop_back();
  }

  void closeBrace() {
    std::string &brackets = level().brackets;
    const std::size_t dictionary = brackets.rfind('{');
    if (dictionary != std::string::npos)
      brackets.resize(dictionary);
    else if (levels.size() > 1)
      closeRegion(here() + 1);
    else if (isExcerpt)
      leaveUnseenRegion();
    else
      brackets.clear();
  }

  void leaveUnseenRegion() {
    endOp();
    binder.forgetRegion();
  }

  /// A unit that defines aliases has no ops.
  const std::span<const AliasDefinition> aliases;
  const bool isExcerpt;
  Scopes scopes;
  Binder binder{scopes};
  std::vector<OpenRegion> levels{1};

  std::string_view text;
  Offset base = 0;
  Lexer lexer{{}};
  Token token;
  Token previous;
  Token beforePrevious;
  Offset lastEnd = 0;
  /// Keeps a long list of operands from being searched for a `=` once for each of them.
  Offset noResultsBefore = 0;
};

} // namespace

Scopes scanUnit(const Source &source, const Unit &unit) {
  Scanner scanner(unit.first().definitions, /*isExcerpt=*/false);
  if (unit.kind != UnitKind::trivia && unit.kind != UnitKind::metadata)
    for (const Piece *piece : unit.pieces)
      scanner.scan(piece->text, source.start(*piece) - source.start(unit.first()));
  return scanner.finish();
}

Scopes scanText(std::string_view text, std::span<const Span> parts) {
  Scanner scanner({}, /*isExcerpt=*/false);
  for (const Span part : parts)
    scanner.scan(text.substr(part.begin, part.size()), part.begin);
  return scanner.finish();
}

Scopes scanExcerpt(const Source &source, const Unit &unit, Span lines) {
  Scanner scanner(unit.first().definitions, /*isExcerpt=*/true);
  const auto pieces = source.pieces();
  const std::size_t last = source.pieceAt(lines.end).index;
  for (std::size_t index = source.pieceAt(lines.begin).index; index <= last; ++index) {
    const Piece &piece = *pieces[index];
    const Offset start = source.start(piece);
    const Offset begin = std::max(start, lines.begin);
    if (piece.unit == &unit)
      scanner.scan(std::string_view(piece.text).substr(begin - start, lines.end - begin),
                   begin - source.start(unit.first()));
  }
  return scanner.finish();
}

} // namespace irlens::text
