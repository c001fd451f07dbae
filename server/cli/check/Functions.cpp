#include "server/cli/check/Functions.h"

#include "passes/common/Names.h"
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
  for (const auto &piece : source.pieces()) {
    if (piece->shape.kind != text::PieceKind::function || piece->shape.defines == 0)
      continue;
    const std::string symbol = text::unquote(piece->nameToken());
    const std::string readable =
        withoutTemplateArguments(passes::demangledName(symbol).value_or(symbol));
    if (readable == wanted || readable.ends_with("::" + wanted))
      match.definitions.push_back(source.span(*piece->unit));
    else if (llvm::StringRef(readable).contains_insensitive(wanted))
      match.similar.insert(readable);
  }
  return match;
}

} // namespace irlens::check
