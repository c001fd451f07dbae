#include "server/text/HiddenCode.h"

#include "server/text/Lexer.h"

#include <algorithm>

namespace irlens::text {

static bool hasCommentInAngles(std::string_view line) {
  Lexer lexer(line);
  int depth = 0;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::comment && depth > 0)
      return true;
    depth = std::max(0, depth + static_cast<int>(token.is('<')) - static_cast<int>(token.is('>')));
  }
  return false;
}

bool mayHideCode(std::string_view text) {
  for (std::size_t at = text.find("//"); at != std::string_view::npos; at = text.find("//", at)) {
    const std::size_t begin = text.rfind('\n', at) + 1;
    const std::size_t end = std::min(text.find('\n', at), text.size());
    // A body that does not end on this line has all of the comment in it.
    if (text.substr(at, end - at).find('>') != std::string_view::npos &&
        hasCommentInAngles(text.substr(begin, end - begin)))
      return true;
    at = end;
  }
  return false;
}

} // namespace irlens::text
