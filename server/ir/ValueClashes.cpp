#include "server/ir/ValueClashes.h"

#include "server/text/Lexer.h"

#include "llvm/ADT/StringMap.h"

namespace irlens::ir {
namespace {

using Definitions = llvm::StringMap<text::Span>;

bool isInside(const text::Unit *unit, const text::Unit *module) {
  while (unit && unit != module)
    unit = unit->parent;
  return unit == module;
}

std::optional<Problem> firstClash(const text::Source &source, const text::Unit &unit,
                                  const Definitions &definitions) {
  for (const text::Piece *piece : unit.pieces) {
    text::Lexer lexer(piece->text);
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end;
         token = lexer.next()) {
      const auto found =
          token.kind == text::TokenKind::value ? definitions.find(token.text) : definitions.end();
      if (found != definitions.end() && found->second.begin < source.start(*piece))
        return Problem{.span = token.span().shifted(source.start(*piece)),
                       .message = "redefinition of SSA value '" + std::string(token.text) + "'",
                       .notes = {{"the module's own value of that name", found->second}}};
    }
  }
  return std::nullopt;
}

} // namespace

std::vector<Problem> findValueClashes(const text::Source &source, const UnitIr &values,
                                      const Positions &positions) {
  Definitions definitions;
  for (mlir::Operation *op : values.ops) {
    const Positions::OpText *written = positions.find(op);
    if (!written)
      continue;
    const text::Span span = values.text.toDocument({written->begin, written->nameBegin});
    const std::string results = source.text(span);
    text::Lexer lexer(results);
    for (text::Token token = lexer.next(); token.kind != text::TokenKind::end; token = lexer.next())
      if (token.kind == text::TokenKind::value)
        definitions[token.text] = token.span().shifted(span.begin);
  }
  std::vector<Problem> problems;
  for (const text::Unit *unit : values.unit.chunk->units)
    if (unit->kind == text::UnitKind::ops && unit->first().index > values.unit.first().index &&
        isInside(unit->parent, values.unit.parent))
      if (std::optional<Problem> clash = firstClash(source, *unit, definitions))
        problems.push_back(std::move(*clash));
  return problems;
}

} // namespace irlens::ir
