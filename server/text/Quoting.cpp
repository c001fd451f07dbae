#include "server/text/Quoting.h"

namespace irlens::text {

std::string quote(std::string_view name) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string text = "\"";
  for (const char c : name) {
    if (const auto byte = static_cast<unsigned char>(c); c == '"' || c == '\\' || byte < ' ')
      text += {'\\', digits[byte / 16], digits[byte % 16]};
    else
      text += c;
  }
  return text + '"';
}

std::string symbolToken(std::string_view name) {
  return '@' + (Lexer(name).next().isWord(name) ? std::string(name) : quote(name));
}

} // namespace irlens::text
