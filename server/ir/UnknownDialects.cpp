#include "server/ir/UnknownDialects.h"

#include "server/ir/UnitText.h"
#include "server/text/NameSyntax.h"

namespace irlens::ir {
namespace {

using text::Token;
using text::TokenKind;

bool isUnknown(const ParseSite &site, llvm::StringRef dialect) {
  return !dialect.empty() && !site.context.getLoadedDialect(dialect) &&
         !site.context.getDialectRegistry().getDialectAllocator(dialect);
}

void warn(std::string_view dialect, text::Span span, std::vector<Problem> &problems) {
  std::string message = "dialect '" + std::string(dialect) +
                        "' is not loaded, so what depends on its syntax is not checked or "
                        "analysed; load it with --load-dialect-plugin or --irdl-file, or name "
                        "your project's opt tool with --opt-tool";
  if (dialect == "fir" || dialect == "hlfir")
    message += " (irlens comes with the plugin irlens-fir.so)";
  if (llvm::none_of(problems, [&](const Problem &known) { return known.message == message; }))
    problems.push_back(
        {Problem::Kind::unknownDialect, Problem::Level::warning, span, std::move(message)});
}

/// The parser stops at the first op that it does not know, so the rest are found by their look.
void warnOfOpsFrom(const ParseSite &site, std::string_view text, text::Offset first,
                   std::vector<Problem> &problems) {
  text::Lexer lexer(text, first);
  Token beforePrevious;
  Token previous;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
    const bool followsResults = previous.is('=') && (beforePrevious.kind == TokenKind::value ||
                                                     beforePrevious.kind == TokenKind::number);
    const bool startsStatement =
        token.startsLine && !previous.is(',') && !text::Lexer(lexer).nextCode().is('=');
    if (token.kind == TokenKind::word &&
        (token.offset == first || followsResults || startsStatement))
      if (const std::string_view dialect = text::dialectAt(token.text); isUnknown(site, dialect))
        warn(dialect, token.span(), problems);
    beforePrevious = std::exchange(previous, token);
  }
}

/// The first unknown dialect among the types and attributes in `text`.
std::string_view unknownDialectIn(const ParseSite &site, std::string_view text) {
  for (std::size_t at = text.find_first_of("#!"); at != std::string_view::npos;
       at = text.find_first_of("#!", at + 1))
    if (const std::string_view dialect = text::dialectAt(text.substr(at)); isUnknown(site, dialect))
      return dialect;
  return {};
}

/// The type or attribute that the parser was reading, and a little after it.
std::string_view textAround(std::string_view text, text::Span span) {
  constexpr std::size_t reach = 200;
  const text::Offset at = std::min(span.begin, text.size());
  const text::Offset lineStart = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const text::Offset begin = std::max(lineStart, at - std::min(at, reach));
  return text.substr(begin, std::min(text.find('\n', at), at + reach) - begin);
}

} // namespace

void warnOfUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems) {
  text::Offset start = 0;
  for (const text::Piece *piece : unit.pieces) {
    for (const text::Offset use : piece->dialectUses) {
      const std::string_view dialect = text::dialectAt(std::string_view(piece->text).substr(use));
      if (isUnknown(site, dialect))
        warn(dialect, text::Lexer(piece->text, use).next().span().shifted(start), problems);
    }
    start += piece->text.size();
  }
}

void excuseUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems) {
  if (!hasError(problems))
    return;
  std::string text;
  for (const text::Piece *piece : unit.pieces)
    text += piece->text;
  std::vector<Problem> kept;
  for (Problem &problem : problems) {
    const bool isParse = problem.kind == Problem::Kind::parse;
    const llvm::StringRef message = problem.message;
    std::string_view dialect;
    if (isParse && message.starts_with("Dialect `") &&
        message.contains("not found for custom op")) {
      const std::size_t before = kept.size();
      warnOfOpsFrom(site, text, problem.span.begin, kept);
      if (kept.size() > before)
        continue;
    } else if (problem.kind == Problem::Kind::verify) {
      dialect = unknownDialectIn(site, message);
    } else if (isParse && (message.contains("invalid") || message.contains("unsupported") ||
                           message.contains("expected '<'"))) {
      dialect = unknownDialectIn(site, textAround(text, problem.span));
    }
    if (dialect.empty())
      kept.push_back(std::move(problem));
    else
      warn(dialect, problem.span, kept);
  }
  problems = std::move(kept);
}

} // namespace irlens::ir
