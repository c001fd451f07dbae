#include "server/cli/check/Functions.h"

#include "passes/common/Names.h"
#include "server/log/Latest.h"
#include "server/text/Functions.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace irlens::check {
namespace {

std::string_view withoutAt(std::string_view name) {
  return name.substr(name.starts_with('@') ? 1 : 0);
}

std::string withoutTemplateArguments(std::string name) {
  // Rust has the first form.
  for (const std::string_view elided : {"::<...>", "<...>"})
    for (std::size_t at = 0; (at = name.find(elided, at)) != std::string::npos;)
      name.erase(at, elided.size());
  return name;
}

std::string readableName(const std::string &symbol) {
  return withoutTemplateArguments(passes::demangledName(symbol).value_or(symbol));
}

/// From the op's own first token, and not from the comments before it.
text::Span spanOf(const text::Source &source, const text::Piece &first) {
  return {source.start(first) + first.head, source.span(*first.unit).end};
}

void forEachFunction(const text::Source &source,
                     llvm::function_ref<void(const std::string &, text::Span)> visit) {
  for (const text::Unit *unit : source.unitsIn({0, source.size()})) {
    const text::Piece &first = unit->first();
    const bool isFunction =
        first.shape.kind == text::PieceKind::function && first.shape.defines != 0;
    if (isFunction)
      visit(text::unquote(first.nameToken()), spanOf(source, first));
    if (isFunction && unit->pieces.size() == 1)
      continue;
    // Functions inside another op, such as a module of some other dialect.
    for (const text::WrittenFunction &function : text::functionsIn(source, *unit))
      if (function.name && (!isFunction || function.span.begin != spanOf(source, first).begin))
        visit(*function.name, function.span);
  }
}

} // namespace

bool isNameOf(std::string_view name, const std::string &symbol) {
  name = withoutAt(name);
  if (name == symbol)
    return true;
  // Fortran ignores case, and adds an underscore to a name that is in no module.
  const std::string lower = llvm::StringRef(name).lower();
  if (symbol == lower + '_')
    return true;
  const std::string wanted =
      symbol.starts_with("_Q") ? lower : withoutTemplateArguments(std::string(name));
  const std::string readable = readableName(symbol);
  return readable == wanted || readable.ends_with("::" + wanted);
}

FunctionMatch matchFunction(const text::Source &source, std::string_view name) {
  FunctionMatch match;
  const std::vector<text::Span> latest = logs::latestSpans(source);
  const auto add = [&](const std::string &symbol, text::Span span) {
    if (std::ranges::any_of(latest, [&](text::Span run) { return run.contains(span.begin); }))
      match.definitions.emplace(rangeInBytes(source, span), symbol);
  };
  const std::string bare(withoutAt(name));
  for (const auto &chunk : source.chunks())
    for (const text::Piece *definer : chunk->definers(text::nameKey('@', bare)))
      add(bare, spanOf(source, *definer));
  if (!match.definitions.empty())
    return match;

  const std::string wanted = withoutTemplateArguments(bare);
  forEachFunction(source, [&](const std::string &symbol, text::Span span) {
    if (isNameOf(name, symbol))
      add(symbol, span);
    else if (const std::string readable = readableName(symbol);
             llvm::StringRef(readable).contains_insensitive(wanted))
      match.similar.insert(readable);
  });
  return match;
}

std::string noSuchFunction(std::string_view name, const std::set<std::string> &similar) {
  constexpr std::size_t most = 5;
  std::vector<std::string> names(similar.begin(), similar.end());
  std::ranges::stable_sort(names, {}, &std::string::size);
  names.resize(std::min(names.size(), most));
  return "there is no function @" + std::string(withoutAt(name)) +
         (names.empty() ? "" : "; similar names: " + llvm::join(names, ", "));
}

protocol::Range rangeInBytes(const text::Source &source, text::Span span) {
  return {source.position(span.begin, protocol::Encoding::utf8),
          source.position(span.end, protocol::Encoding::utf8)};
}

} // namespace irlens::check
