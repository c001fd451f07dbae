#include "server/td/Outline.h"

#include <algorithm>
#include <cstdint>

namespace irlens::td {
namespace {

struct Token {
  enum class Kind : std::uint8_t { end, word, string, other };
  Kind kind = Kind::end;
  std::string_view text;
  std::size_t offset = 0;

  bool is(char c) const { return text.size() == 1 && text[0] == c; }
  bool opens() const { return is('<') || is('(') || is('[') || is('{'); }
  bool closes() const { return is('>') || is(')') || is(']') || is('}'); }
  bool isClass() const { return text == "class" || text == "multiclass"; }
  bool isDef() const { return text == "def" || text == "defm"; }
  std::string unquoted() const { return std::string(text.substr(1, text.size() - 2)); }
  std::size_t end() const { return offset + text.size(); }
};

bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$';
}

class Lexer {
public:
  explicit Lexer(std::string_view text) : text(text.data()), size(text.size()) {}

  Token next() {
    skipBlanks();
    const std::size_t start = at;
    if (at == size)
      return {Token::Kind::end, {}, at};
    Token::Kind kind = Token::Kind::other;
    const char first = text[at++];
    if (isWordCharacter(first)) {
      kind = Token::Kind::word;
      while (at < size && isWordCharacter(text[at]))
        ++at;
    } else if (first == '"') {
      while (at < size && text[at] != '"' && text[at] != '\n')
        at += text[at] == '\\' && at + 1 < size ? 2 : 1;
      if (at < size && text[at] == '"')
        kind = Token::Kind::string;
      at = std::min(at + 1, size);
    } else if (first == '[' && at < size && text[at] == '{') {
      skipPast("}]");
    }
    return {kind, {text + start, at - start}, start};
  }

private:
  void skipPast(std::string_view end) {
    const std::size_t found = std::string_view(text, size).find(end, at);
    at = found == std::string_view::npos ? size : found + end.size();
  }

  bool startsWith(char first, char second) const {
    return text[at] == first && at + 1 < size && text[at + 1] == second;
  }

  void skipBlanks() {
    for (int comments = 0; at < size;) {
      if (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
        ++at;
      } else if (startsWith('/', '*')) {
        ++comments;
        at += 2;
      } else if (comments > 0) {
        const bool ends = startsWith('*', '/');
        comments -= static_cast<int>(ends);
        at += ends ? 2 : 1;
      } else if (startsWith('/', '/')) {
        skipPast("\n");
      } else {
        return;
      }
    }
  }

  const char *text;
  std::size_t size;
  std::size_t at = 0;
};

/// Reads what follows a record's keyword, up to its body or its end.
FileOutline::Class readHead(Lexer &lexer) {
  FileOutline::Class head;
  bool isInBases = false;
  int depth = 0;
  for (Token token = lexer.next(), previous; token.kind != Token::Kind::end;
       previous = token, token = lexer.next()) {
    if (token.is(';') || (token.is('{') && depth <= 0))
      break;
    depth += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
    isInBases |= depth == 0 && token.is(':');
    if (token.kind != Token::Kind::word)
      continue;
    if (isInBases && (depth == 0 || (depth == 1 && previous.is('<'))))
      head.bases.emplace_back(token.text);
    else if (previous.kind == Token::Kind::end)
      head.name = token.text;
  }
  return head;
}

} // namespace

FileOutline outlineOf(std::string_view text) {
  FileOutline outline;
  Lexer lexer(text);
  // The `def` whose body this is, if it may be a dialect.
  std::string dialect;
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (token.kind != Token::Kind::word)
      continue;
    if (token.text == "include") {
      if (const Token name = lexer.next(); name.kind == Token::Kind::string)
        outline.includes.push_back({name.unquoted(), token.offset, name.end()});
    } else if (token.isClass()) {
      dialect.clear();
      outline.classes.push_back(readHead(lexer));
    } else if (token.isDef()) {
      const FileOutline::Class head = readHead(lexer);
      dialect = !head.bases.empty() && head.bases.front().ends_with("Dialect") ? head.name : "";
      outline.instantiated.insert(outline.instantiated.end(), head.bases.begin(), head.bases.end());
    } else if (!dialect.empty() && token.text == "name" && lexer.next().is('=')) {
      if (const Token name = lexer.next(); name.kind == Token::Kind::string)
        outline.dialects.push_back({dialect, name.unquoted()});
    }
  }
  std::ranges::sort(outline.instantiated);
  outline.instantiated.erase(std::ranges::unique(outline.instantiated).begin(),
                             outline.instantiated.end());
  return outline;
}

bool blankStatement(std::string &text, std::size_t offset) {
  Lexer lexer(text);
  const auto startsStatement = [](const Token &token) {
    return token.isDef() || token.isClass() || token.text == "defvar";
  };
  Token start;
  Lexer rest = lexer;
  // A keyword at the error shows that the statement before it was left unfinished.
  for (Token token = lexer.next(); token.kind != Token::Kind::end && token.offset < offset;
       token = lexer.next()) {
    if (startsStatement(token)) {
      start = token;
      rest = lexer;
    }
  }
  if (start.kind == Token::Kind::end)
    return false;
  std::size_t end = start.end();
  int braces = 0;
  for (Token token = rest.next(); token.kind != Token::Kind::end; token = rest.next()) {
    const bool isDirective = token.is('#') && text[token.offset - 1] == '\n';
    if (token.isDef() || token.isClass() || isDirective)
      break;
    end = token.end();
    braces += static_cast<int>(token.is('{')) - static_cast<int>(token.is('}'));
    if (braces <= 0 && (token.is(';') || token.is('}')) && end > offset)
      break;
  }
  std::replace_if(
      text.data() + start.offset, text.data() + end, [](char c) { return c != '\n'; }, ' ');
  return true;
}

} // namespace irlens::td
