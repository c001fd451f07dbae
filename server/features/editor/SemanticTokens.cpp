/// Colours by what the text says, and marks the ops that an analysis finds unnecessary.

#include "protocol/Display.h"
#include "server/features/Features.h"
#include "server/features/Findings.h"
#include "server/text/Navigator.h"

#include <algorithm>

namespace irlens {
namespace {

using text::TokenKind;

// Both enums are in the order of the legend.
constexpr const char *capability = R"({"range":true,"full":true,"legend":{
"tokenTypes":["keyword","function","variable","parameter","label","type","macro","property","number","string","comment"],
"tokenModifiers":["declaration","deprecated","dead","duplicate"]}})";
enum class Type : std::uint8_t {
  op,
  symbol,
  value,
  argument,
  block,
  type,
  attribute,
  property,
  number,
  string,
  comment
};
/// `deprecated` goes with the other two, since themes know it and strike the text through.
enum Modifier : std::uint8_t { declaration = 1, deprecated = 2, dead = 4, duplicate = 8 };

struct ErasedOp {
  text::Span span;
  std::uint32_t modifiers = 0;
};

bool isBuiltinType(std::string_view word) {
  static constexpr std::string_view named[] = {"complex", "index", "memref", "none",
                                               "tensor",  "tuple", "vector"};
  static constexpr std::string_view sized[] = {"i", "si", "ui", "f", "bf", "tf"};
  const std::size_t digit = word.find_first_of("0123456789");
  return digit == std::string_view::npos ? llvm::is_contained(named, word)
                                         : llvm::is_contained(sized, word.substr(0, digit));
}

std::optional<Type> typeOf(const text::Token &token, const text::Token &next) {
  switch (token.kind) {
  case TokenKind::word:
    if (next.is('='))
      return Type::property;
    return isBuiltinType(token.text) ? std::optional(Type::type) : std::nullopt;
  case TokenKind::number:
    return Type::number;
  case TokenKind::string:
    return Type::string;
  case TokenKind::value:
    return Type::value;
  case TokenKind::block:
    return Type::block;
  case TokenKind::symbol:
    return Type::symbol;
  case TokenKind::attribute:
    return Type::attribute;
  case TokenKind::type:
    return Type::type;
  case TokenKind::comment:
    return Type::comment;
  default:
    return std::nullopt;
  }
}

struct Colour {
  std::optional<Type> type;
  std::uint32_t modifiers = 0;
};

/// `written` is what the token alone says.
Colour colourOf(const text::Name &name, std::optional<Type> written,
                const std::vector<text::Name> &names) {
  const bool isArgument =
      name.definition != text::noId && names[name.definition].role == text::Name::Role::argument;
  return {isArgument ? Type::argument : written,
          name.role == text::Name::Role::use ? 0U : declaration};
}

/// Gives the ranges of one piece's tokens, in text order. Along a line of ASCII it only has to
/// count.
class Ruler {
public:
  Ruler(const View &view, std::string_view text, text::Offset start)
      : view(view), text(text), start(start) {}

  protocol::Range range(text::Span span) {
    if (span.end > plain.end) {
      const std::string_view rest = text.substr(span.begin - start);
      const auto *stop = std::ranges::find_if(
          rest, [](unsigned char byte) { return byte == '\n' || byte == '\r' || byte >= 0x80; });
      plain = {span.begin, span.begin + (stop - rest.begin())};
      origin = view.position(span.begin);
      if (span.end > plain.end)
        return {origin, view.position(span.end)};
    }
    return {along(span.begin), along(span.end)};
  }

private:
  protocol::Position along(text::Offset offset) const {
    return {origin.line, origin.character + static_cast<std::uint32_t>(offset - plain.begin)};
  }

  const View &view;
  std::string_view text;
  text::Offset start;
  /// ASCII with no line end in it, and where it starts.
  text::Span plain;
  protocol::Position origin;
};

/// Finds the last element that starts at or before an offset, for offsets that only grow.
template <typename Element, std::uint32_t Element::*start>
class Cursor {
public:
  Cursor(const std::vector<Element> &elements, text::Offset from)
      : elements(elements), next(std::ranges::lower_bound(elements, from, {}, start)) {}

  const Element *at(text::Offset offset) {
    while (next != elements.end() && (*next).*start <= offset)
      ++next;
    return next == elements.begin() ? nullptr : &next[-1];
  }

private:
  const std::vector<Element> &elements;
  std::vector<Element>::const_iterator next;
};

class Painter {
public:
  Painter(const View &view, text::Span selection, std::vector<ErasedOp> erased)
      : view(view), selection(selection), erased(std::move(erased)) {
    // Five numbers for a token in about ten bytes. Pages that stay unused cost nothing.
    tokens.data.reserve(selection.size() / 2);
  }

  void paint(const text::Piece &piece) {
    const text::Offset start = view.source.start(piece);
    const text::UnitIndex &index = navigator.index(*piece.unit);
    std::size_t from = 0;
    if (selection.begin > start)
      from = piece.text.find_last_of("\r\n", selection.begin - start) + 1;
    const std::vector<text::Name> &allNames = index.scopes->names;
    Cursor<text::Name, &text::Name::offset> names(allNames, start + from - index.base);
    Cursor<text::WrittenOp, &text::WrittenOp::begin> ops(index.scopes->ops,
                                                         start + from - index.base);
    Ruler ruler(view, piece.text, start);
    text::Lexer lexer(piece.text, from);
    text::Token next = lexer.next();
    while (next.kind != TokenKind::end && start + next.offset < selection.end) {
      const text::Token token = std::exchange(next, lexer.next());
      const text::Span span = token.span().shifted(start);
      if (span.end <= selection.begin || token.kind == TokenKind::punctuation)
        continue;
      const text::Offset inUnit = span.begin - index.base;
      Colour colour{typeOf(token, next)};
      if (colour.type != Type::number && colour.type != Type::comment) {
        if (const text::Name *name = names.at(inUnit);
            name && name->span().shifted(index.base) == span)
          colour = colourOf(*name, colour.type, allNames);
        else if (const text::WrittenOp *op = ops.at(inUnit); op && op->nameOffset == inUnit)
          colour.type = Type::op;
      }
      if (colour.type)
        add(ruler.range(span), *colour.type,
            colour.type == Type::comment ? 0 : colour.modifiers | erasure(span.begin));
    }
  }

  protocol::SemanticTokens tokens;

private:
  std::uint32_t erasure(text::Offset offset) {
    while (nextErased < erased.size() && erased[nextErased].span.end <= offset)
      ++nextErased;
    return nextErased < erased.size() && erased[nextErased].span.contains(offset)
               ? erased[nextErased].modifiers
               : 0;
  }

  void add(protocol::Range range, Type type, std::uint32_t modifiers) {
    const auto [start, end] = range;
    if (start.line != end.line)
      return;
    tokens.data.insert(
        tokens.data.end(),
        {start.line - last.line, start.character - (start.line == last.line ? last.character : 0),
         end.character - start.character, static_cast<std::uint32_t>(type), modifiers});
    last = start;
  }

  const View &view;
  text::Navigator navigator{view.source};
  text::Span selection;
  std::vector<ErasedOp> erased;
  std::size_t nextErased = 0;
  protocol::Position last;
};

/// In text order.
std::vector<ErasedOp> erasedOps(Snapshot &snapshot, const protocol::QueryParams &params) {
  std::vector<std::string> kinds;
  for (const Analysis &analysis : analyses())
    if (!analysis.marks.empty())
      kinds.emplace_back(analysis.kind);
  std::vector<ErasedOp> erased;
  for (const protocol::Finding &finding :
       collectFindings(snapshot, {params, kinds, protocol::Importance::remark}).findings)
    for (const TokenMark &mark : findAnalysis(finding.kind)->marks)
      if (finding.unnecessary && finding.code == mark.code)
        erased.push_back({snapshot.span(finding.range),
                          std::uint32_t{deprecated} |
                              (mark.modifier == TokenMark::Modifier::dead ? dead : duplicate)});
  return erased;
}

protocol::SemanticTokens semanticTokens(Snapshot &snapshot, const protocol::QueryParams &params) {
  const text::Span selection = snapshot.selection(params.range);
  Painter painter(snapshot, selection, erasedOps(snapshot, params));
  const auto pieces = snapshot.source.pieces();
  const std::size_t last = snapshot.source.pieceAt(selection.end).index;
  for (std::size_t index = snapshot.source.pieceAt(selection.begin).index;
       index <= last && snapshot.checkpoint(index, last + 1); ++index)
    painter.paint(*pieces[index]);
  return std::move(painter.tokens);
}

} // namespace

void addSemanticTokens(MethodTable &methods) {
  methods.add("textDocument/semanticTokens/full", Lane::analyser, semanticTokens);
  methods.add("textDocument/semanticTokens/range", Lane::analyser, semanticTokens);
  methods.offer("semanticTokensProvider", capability);
}

} // namespace irlens
