#include "server/compiler/Listing.h"

#include "server/text/Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::compiler {
namespace {

using llvm::StringRef;
using text::Token;
using text::TokenKind;

bool definesLocation(StringRef line) {
  return line.starts_with("#") && line.split(' ').second.starts_with("= loc(");
}

class LocationReader {
public:
  void define(StringRef line) {
    const auto [name, rest] = line.split(' ');
    // A printer defines an alias before those that use it.
    aliases[name] = placesIn(rest);
  }

  std::vector<PrintedLocation> placesIn(std::string_view location) const {
    // Enough for any chain of calls that a person would follow, and no quadratic growth.
    constexpr std::size_t most = 256;
    std::vector<PrintedLocation> places;
    bool isFused = false;
    text::Lexer lexer(location);
    for (Token token = lexer.next(); token.kind != TokenKind::end && (!isFused || places.empty());
         token = lexer.next()) {
      isFused = isFused || (token.isWord("fused") && places.empty());
      if (token.kind == TokenKind::attribute) {
        if (const auto alias = aliases.find(token.text); alias != aliases.end())
          llvm::append_range(places, alias->second);
      } else if (token.kind == TokenKind::string) {
        PrintedLocation place{token.text.substr(1, token.text.size() - 2)};
        StringRef rest = location.substr(token.span().end);
        if (rest.consume_front(":") && !rest.consumeInteger(10, place.line) &&
            rest.consume_front(":") && !rest.consumeInteger(10, place.column) && place.line != 0)
          places.push_back(place);
      }
    }
    if (places.size() > most)
      places.erase(places.begin() + (most / 2), places.end() - (most / 2));
    return places;
  }

private:
  llvm::StringMap<std::vector<PrintedLocation>> aliases;
};

std::string_view genericName(StringRef code) {
  if (code.starts_with("%"))
    code = code.split(" = ").second;
  return code.consume_front("\"") ? code.split('"').first : StringRef();
}

} // namespace

std::vector<text::Span> trailingLocations(std::string_view text) {
  std::vector<text::Span> found;
  if (text.find("loc") == std::string_view::npos)
    return found;
  text::Lexer lexer(text);
  Token previous;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end;
       previous = token, token = lexer.nextCode()) {
    if (!token.isWord("loc") || !text::Lexer(lexer).nextCode().is('(') ||
        llvm::any_of(std::string_view("=(,<[:"), [&](char c) { return previous.is(c); }))
      continue;
    const text::Offset begin = token.offset;
    int open = 0;
    do {
      token = lexer.nextCode();
      open += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    } while (open > 0 && token.kind != TokenKind::end);
    if (open == 0)
      found.push_back({begin, token.span().end});
  }
  return found;
}

std::string withoutLocations(std::string text) {
  for (const text::Span location : trailingLocations(text))
    std::replace_if(
        text.data() + location.begin, text.data() + location.end, [](char c) { return c != '\n'; },
        ' ');
  return text;
}

/// A printer starts each op on a line, and indents it by its depth.
Listing::Listing(std::string_view printed) {
  LocationReader locations;
  std::vector<std::pair<std::size_t, std::size_t>> open;
  bool isInMetadata = false;
  for (StringRef rest = printed; !rest.empty();) {
    const auto number = static_cast<std::uint32_t>(lines.size());
    StringRef line;
    std::tie(line, rest) = rest.split('\n');
    lines.push_back(line);
    const StringRef code = line.ltrim(' ');
    isInMetadata = isInMetadata || line.starts_with("{-#");
    if (definesLocation(line)) {
      locations.define(line);
      locationsAbove += ops.empty() ? 1 : 0;
    }
    if (code.empty() || isInMetadata)
      continue;
    const bool starts = code[0] == '%' || code[0] == '"' || llvm::isAlpha(code[0]);
    if (!starts && !StringRef("})]").contains(code[0]))
      continue;
    const std::size_t indent = line.size() - code.size();
    while (!open.empty() && open.back().second >= indent + (starts ? 0 : 1))
      open.pop_back();
    if (starts) {
      ops.push_back({genericName(code), number, number,
                     open.empty() ? std::nullopt : std::optional(open.back().first)});
      open.emplace_back(ops.size() - 1, indent);
    } else if (!open.empty()) {
      ops[open.back().first].lastLine = number;
    }
  }
  for (ListedOp &op : ops)
    if (const StringRef last = lines[op.lastLine]; last.ends_with(")"))
      op.places = locations.placesIn(last.substr(std::min(last.rfind(" loc("), last.size())));
}

std::string Listing::plain() const {
  std::string text;
  for (const std::string_view line : lines) {
    if (definesLocation(line))
      continue;
    std::size_t copied = 0;
    for (const text::Span location : trailingLocations(line)) {
      text += StringRef(line).slice(copied, location.begin).rtrim();
      copied = location.end;
    }
    (text += line.substr(copied)) += '\n';
  }
  return text;
}

} // namespace irlens::compiler
