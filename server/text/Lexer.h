/// Tokens of MLIR text, whether or not it parses.
#pragma once

#include "server/text/Span.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace irlens::text {

/// White space at the start of a text.
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

enum class TokenKind : std::uint8_t {
  end,
  /// `func.func`, `i32`, `attributes`
  word,
  number,
  /// Ends with its line if it is not closed.
  string,
  /// `%name`; the `#1` of `%name#1` is an `attribute`.
  value,
  /// `^name`
  block,
  /// `@name` or `@"name"`
  symbol,
  /// `#name`: an alias, or with a dot or a `<` a dialect's attribute.
  attribute,
  /// `!name`, likewise.
  type,
  /// Without its line end.
  comment,
  /// `{-#` and `#-}`
  metadataBegin,
  metadataEnd,
  /// `->`, or any other single character.
  punctuation,
};

struct Token {
  TokenKind kind = TokenKind::end;
  /// No other token comes before it on its line.
  bool startsLine = false;
  /// From the start of the lexer's text.
  Offset offset = 0;
  std::string_view text;

  Span span() const { return {offset, offset + text.size()}; }
  bool is(char c) const {
    return kind == TokenKind::punctuation && text.size() == 1 && text[0] == c;
  }
  bool isWord(std::string_view word) const { return kind == TokenKind::word && text == word; }
};

/// Cheap to copy, which is how to look ahead.
class Lexer {
public:
  explicit Lexer(std::string_view text, Offset offset = 0) : text(text), offset(offset) {}

  Token next();
  /// The next token that is not a comment.
  Token nextCode();

private:
  std::string_view text;
  Offset offset;
};

/// The name that a `symbol` or `string` token spells, without `@`, quotes or escapes.
std::string unquote(std::string_view token);

} // namespace irlens::text
