/// What a token names, by its look alone. Inline, as the cutter asks about every token.
#pragma once

#include "server/text/Lexer.h"

namespace irlens::text {

inline bool isAliasName(const Token &token) {
  return token.kind == TokenKind::attribute || token.kind == TokenKind::type;
}

/// The op name that a word or a string would be.
inline std::string_view opName(const Token &token) {
  if (token.kind == TokenKind::word)
    return token.text;
  return token.kind == TokenKind::string && token.text.size() > 2
             ? token.text.substr(1, token.text.size() - 2)
             : std::string_view();
}

inline bool isModuleName(std::string_view name) {
  return name == "module" || name == "builtin.module" || name == "gpu.module";
}

/// `rest` is the text after the token.
inline std::string_view dialectOf(const Token &token, std::string_view rest) {
  const std::string_view name = token.text.substr(isAliasName(token) ? 1 : 0);
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos)
    return name.substr(0, dot);
  return isAliasName(token) && rest.starts_with('<') ? name : std::string_view();
}

/// The dialect that the word, type or attribute at the start of `text` belongs to; empty for an
/// alias or a builtin.
inline std::string_view dialectAt(std::string_view text) {
  const Token token = Lexer(text).next();
  if (token.offset != 0 || (token.kind != TokenKind::word && !isAliasName(token)))
    return {};
  return dialectOf(token, text.substr(token.text.size()));
}

} // namespace irlens::text
