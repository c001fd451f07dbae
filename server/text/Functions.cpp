#include "server/text/Functions.h"

#include "server/text/Scopes.h"

#include <algorithm>

namespace irlens::text {
namespace {

/// An alias or a resource section that is never closed takes in the functions after it.
std::vector<WrittenFunction> swallowedFunctions(const Source &source, const Unit &unit) {
  std::vector<WrittenFunction> found;
  for (const Piece *piece : unit.pieces)
    if (piece->shape.kind == PieceKind::function && piece->text.find('{') != std::string::npos)
      found.push_back({piece->shape.defines != 0 ? unquote(piece->nameToken()) : "",
                       Span{piece->head, piece->text.size()}.shifted(source.start(*piece))});
  return found;
}

/// In generic form, only an attribute shows that an op such as `hw.module` is a function. It comes
/// before the regions or after them.
bool hasFunctionType(const Source &source, Span op, Span inside) {
  const std::string own = source.text({op.begin, inside.begin}) + source.text({inside.end, op.end});
  return own.find("function_type") != std::string::npos ||
         own.find("module_type") != std::string::npos;
}

/// For a function in which the scanner saw no op. The scanner mistakes a body that starts oddly for
/// a dictionary, so any brace counts as a body unless it can only open attributes.
bool hasBody(std::string_view text, bool isGeneric) {
  Lexer lexer(text);
  Token previous;
  int parentheses = 0;
  int braces = 0;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end;
       previous = token, token = lexer.nextCode()) {
    // In generic form a declaration has a region too, with nothing in it.
    if (token.is('{') && (isGeneric ? previous.is('(') && !Lexer(lexer).nextCode().is('}')
                                    : parentheses + braces <= 0 && !previous.isWord("attributes")))
      return true;
    parentheses += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    braces += static_cast<int>(token.is('{')) - static_cast<int>(token.is('}'));
  }
  // A bracket or a string that is never closed hides what the braces are.
  const bool isGarbled = parentheses != 0 || braces != 0 || std::ranges::count(text, '"') % 2 != 0;
  return isGarbled && text.find_first_of("{}") != std::string_view::npos;
}

} // namespace

std::vector<WrittenFunction> functionsIn(const Source &source, const Unit &unit) {
  // What stands between the dumps of a log is no part of the program.
  if (unit.kind == UnitKind::trivia)
    return {};
  if (unit.kind != UnitKind::ops)
    return swallowedFunctions(source, unit);
  const std::shared_ptr<const Scopes> scopes = scopesOf(source, unit);
  const std::vector<WrittenOp> &ops = scopes->ops;
  const Offset base = source.start(unit.first());
  std::vector<WrittenFunction> found;
  bool hasLooseOps = false;
  for (Id id = 0; id < ops.size(); ++id) {
    const WrittenOp &op = ops[id];
    const bool isNamed = op.symbol != noId;
    hasLooseOps |= op.region == 0 && !isNamed;
    const bool hasOps = id + 1 < ops.size() && scopes->parent(id + 1) == id;
    Span span = op.span().shifted(base);
    // A body that has lost its opening brace follows the function in its unit.
    const bool lostBrace = id == 0 && !hasOps && ops.size() > 1 && op.isFunction();
    if (lostBrace)
      span = source.span(unit);
    const bool isFunction =
        op.isFunction()
            ? hasOps || lostBrace || hasBody(source.text(span), op.isGeneric)
            : op.isGeneric && isNamed && hasOps &&
                  hasFunctionType(source, span,
                                  scopes->regions[ops[id + 1].region].span.shifted(base));
    if (isFunction && (isNamed || op.region == 0))
      found.push_back({isNamed ? unquote(scopes->names[op.symbol].text) : "", span});
  }
  const auto hasValues = [](const Piece *piece) { return piece->shape.hasValues; };
  if (found.empty() && hasLooseOps && std::ranges::any_of(unit.pieces, hasValues))
    found.push_back({std::nullopt, source.span(unit)});
  return found;
}

} // namespace irlens::text
