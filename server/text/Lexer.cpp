#include "server/text/Lexer.h"

#include <array>
#include <charconv>

namespace irlens::text {
namespace {

enum CharClass : std::uint8_t {
  letter = 1,
  digit = 2,
  wordTail = 4,
  suffixTail = 8,
  plainString = 16
};

constexpr std::array<std::uint8_t, 256> classes = [] {
  std::array<std::uint8_t, 256> table{};
  for (int c = 0; c < 256; ++c) {
    const bool isLetter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
    const bool isDigit = c >= '0' && c <= '9';
    const bool inWord = isLetter || isDigit || c == '$' || c == '.';
    const bool endsRun = c == '"' || c == '\\' || c == '\n';
    table[c] = (isLetter ? letter : 0) | (isDigit ? digit : 0) | (inWord ? wordTail : 0) |
               (inWord || c == '-' ? suffixTail : 0) | (endsRun ? 0 : plainString);
  }
  return table;
}();

bool has(std::string_view text, Offset at, std::uint8_t charClass) {
  return at < text.size() && (classes[static_cast<unsigned char>(text[at])] & charClass) != 0;
}

Offset skip(std::string_view text, Offset at, std::uint8_t charClass) {
  while (has(text, at, charClass))
    ++at;
  return at;
}

/// `at` is just past the opening quote.
Offset skipString(std::string_view text, Offset at) {
  while (true) {
    at = skip(text, at, plainString);
    if (at == text.size())
      return at;
    if (text[at] == '"')
      return at + 1;
    if (text[at] == '\n')
      return text[at - 1] == '\r' ? at - 1 : at;
    const bool escapes = at + 1 < text.size() && text[at + 1] != '\n';
    at += escapes ? 2 : 1;
  }
}

TokenKind kindOfSigil(char sigil) {
  switch (sigil) {
  case '%':
    return TokenKind::value;
  case '^':
    return TokenKind::block;
  case '#':
    return TokenKind::attribute;
  default:
    return TokenKind::type;
  }
}

/// The kind and end of the token that starts at `at`.
std::pair<TokenKind, Offset> scan(std::string_view text, Offset at) {
  if (has(text, at, letter))
    return {TokenKind::word, skip(text, at + 1, wordTail)};
  if (has(text, at, digit))
    return {TokenKind::number, skip(text, at + 1, wordTail)};
  const std::string_view rest = text.substr(at);
  switch (rest[0]) {
  case '"':
    return {TokenKind::string, skipString(text, at + 1)};
  case '@':
    if (rest.starts_with("@\""))
      return {TokenKind::symbol, skipString(text, at + 2)};
    return {TokenKind::symbol, skip(text, at + 1, wordTail)};
  case '#':
    if (rest.starts_with("#-}"))
      return {TokenKind::metadataEnd, at + 3};
    [[fallthrough]];
  case '%':
  case '^':
  case '!':
    return {kindOfSigil(rest[0]),
            skip(text, at + 1, has(text, at + 1, digit) ? digit : suffixTail)};
  case '/':
    if (rest.starts_with("//"))
      return {TokenKind::comment, std::min(text.find_first_of("\r\n", at), text.size())};
    break;
  case '{':
    if (rest.starts_with("{-#"))
      return {TokenKind::metadataBegin, at + 3};
    break;
  case '-':
    if (rest.starts_with("->"))
      return {TokenKind::punctuation, at + 2};
    break;
  default:
    break;
  }
  Offset end = at + 1;
  while (end < text.size() && rest[0] < 0 && (text[end] & 0xC0) == 0x80)
    ++end;
  return {TokenKind::punctuation, end};
}

} // namespace

Token Lexer::next() {
  bool startsLine = offset == 0;
  if (startsLine && text.starts_with(byteOrderMark))
    offset = byteOrderMark.size();
  for (; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (c == '\n' || c == '\r')
      startsLine = true;
    else if (c != ' ' && c != '\t')
      break;
  }
  if (offset >= text.size())
    return {TokenKind::end, startsLine, text.size(), {}};
  const auto [kind, end] = scan(text, offset);
  const Token token{kind, startsLine, offset, {text.data() + offset, end - offset}};
  offset = end;
  return token;
}

Token Lexer::nextCode() {
  Token token = next();
  while (token.kind == TokenKind::comment)
    token = next();
  return token;
}

std::string unquote(std::string_view token) {
  if (token.starts_with('@'))
    token.remove_prefix(1);
  if (!token.starts_with('"'))
    return std::string(token);
  std::string name;
  for (std::size_t at = 1; at < token.size() && token[at] != '"'; ++at) {
    if (token[at] != '\\' || at + 1 == token.size()) {
      name += token[at];
      continue;
    }
    const char *digits = token.data() + ++at;
    unsigned byte = 0;
    if (at + 1 < token.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      name += static_cast<char>(byte);
      ++at;
    } else if (*digits == 'n') {
      name += '\n';
    } else {
      name += *digits == 't' ? '\t' : *digits;
    }
  }
  return name;
}

} // namespace irlens::text
