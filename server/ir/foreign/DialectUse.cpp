#include "server/ir/foreign/DialectUse.h"

#include "server/text/NameSyntax.h"

#include "mlir/IR/DialectRegistry.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::ir {

using text::Token;
using text::TokenKind;

bool isUnknownDialect(std::string_view name, const mlir::DialectRegistry &registry) {
  return !name.empty() && name != "builtin" && !registry.getDialectAllocator(name);
}

void DialectUse::add(std::string_view text, const mlir::DialectRegistry &registry) {
  text::Lexer lexer(text);
  Token previous;
  bool followsResults = false;
  for (Token token = lexer.nextCode(), next; token.kind != TokenKind::end;
       previous = token, token = next) {
    next = lexer.nextCode();
    const bool startsOp = token.startsLine || previous.is('{') || followsResults;
    followsResults =
        token.is('=') && (previous.kind == TokenKind::value || previous.kind == TokenKind::number);
    std::string_view dialect;
    if (text::isAliasName(token))
      dialect = text::dialectOf(token, text.substr(token.span().end));
    else if (startsOp &&
             (token.kind == TokenKind::word ? !next.is('=') && !next.is(',') && !previous.is(',') &&
                                                  !(previous.is('{') && next.is('}'))
                                            : token.kind == TokenKind::string && next.is('(')))
      dialect = text::dialectAt(text::opName(token));
    if (!dialect.empty() && !unknown.contains(dialect) && !known.contains(dialect))
      (isUnknownDialect(dialect, registry) ? unknown : known).emplace(dialect);
  }
}

static bool mayHaveForeignOp(llvm::StringRef text, const mlir::DialectRegistry &registry) {
  llvm::StringRef lastKnown;
  for (std::size_t dot = text.find('.'); dot != llvm::StringRef::npos;
       dot = text.find('.', dot + 1)) {
    std::size_t begin = dot;
    while (begin > 0 && (llvm::isAlnum(text[begin - 1]) || text[begin - 1] == '_'))
      --begin;
    const llvm::StringRef name = text.slice(begin, dot);
    if (name == lastKnown || name.empty() || llvm::isDigit(name[0]))
      continue;
    const llvm::StringRef before = text.take_front(begin).rtrim("\" \t");
    if (!before.empty() && !llvm::StringRef("\n\r{=\xBF").contains(before.back()))
      continue;
    if (isUnknownDialect(name, registry))
      return true;
    lastKnown = name;
  }
  return false;
}

void DialectUse::addIfForeign(const text::Piece &piece, const mlir::DialectRegistry &registry) {
  const auto isUnknownAt = [&](std::uint32_t at) {
    return isUnknownDialect(text::dialectAt(std::string_view(piece.text).substr(at)), registry);
  };
  if (llvm::any_of(piece.dialectUses, isUnknownAt) ||
      (piece.shape.kind != text::PieceKind::alias && mayHaveForeignOp(piece.text, registry)))
    add(piece.text, registry);
}

} // namespace irlens::ir
