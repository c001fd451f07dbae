#include "server/cli/check/Functions.h"

#include "passes/common/Names.h"
#include "server/text/Functions.h"
#include "server/text/Lexer.h"

namespace irlens::check {

static std::string withoutTemplateArguments(std::string name) {
  constexpr std::string_view elided = "<...>";
  for (std::size_t at = 0; (at = name.find(elided, at)) != std::string::npos;)
    name.erase(at, elided.size());
  return name;
}

FunctionMatch matchFunction(const text::Source &source, const std::string &name) {
  FunctionMatch match;
  for (const auto &chunk : source.chunks())
    for (const text::Piece *definer : chunk->definers(text::nameKey('@', name)))
      match.definitions.push_back(source.span(*definer->unit));
  if (!match.definitions.empty())
    return match;

  const std::string wanted = withoutTemplateArguments(name);
  const auto consider = [&](const std::string &symbol, text::Span span) {
    const std::string readable =
        withoutTemplateArguments(passes::demangledName(symbol).value_or(symbol));
    if (symbol == name || readable == wanted || readable.ends_with("::" + wanted))
      match.definitions.push_back(span);
    else if (llvm::StringRef(readable).contains_insensitive(wanted))
      match.similar.insert(readable);
  };
  for (const text::Unit *unit : source.unitsIn({0, source.size()})) {
    const text::Piece &first = unit->first();
    const bool isFunction =
        first.shape.kind == text::PieceKind::function && first.shape.defines != 0;
    if (isFunction)
      consider(text::unquote(first.nameToken()), source.span(*unit));
    if (isFunction && unit->pieces.size() == 1)
      continue;
    // Functions inside another op, such as a module of some other dialect.
    for (const text::WrittenFunction &function : text::functionsIn(source, *unit))
      if (function.name && (!isFunction || function.span.begin != source.span(*unit).begin))
        consider(*function.name, function.span);
  }
  return match;
}

} // namespace irlens::check
