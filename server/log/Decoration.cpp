#include "server/log/Decoration.h"

#include "passes/compat/Banners.h"
#include "server/log/Banner.h"
#include "server/log/Lines.h"
#include "server/text/OpSyntax.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace irlens::logs {

static constexpr std::size_t npos = std::string_view::npos;

static bool isDigit(char c) { return c >= '0' && c <= '9'; }

void stripColours(std::string &text) {
  std::size_t kept = text.find("\033[");
  if (kept == npos)
    return;
  for (std::size_t at = kept; at < text.size();) {
    if (text[at] != '\033' || text[at + 1] != '[') {
      text[kept++] = text[at++];
      continue;
    }
    // ECMA-48: parameters and intermediates, then one final byte.
    for (at += 2; text[at] >= ' ' && text[at] <= '?';)
      ++at;
    at += text[at] >= '@' && text[at] <= '~' ? 1 : 0;
  }
  text.resize(kept);
}

/// How much of `line` is like `prefix`, with any numbers for its numbers. An empty line may have
/// lost the prefix's last spaces.
static std::optional<std::size_t> matchPrefix(std::string_view prefix, std::string_view line) {
  std::size_t at = 0;
  for (std::size_t index = 0; index < prefix.size();) {
    const std::size_t number = std::min(prefix.find_first_not_of(' ', index), prefix.size());
    if (number < prefix.size() && isDigit(prefix[number])) {
      // Numbers may be padded to a width.
      at = std::min(line.find_first_not_of(' ', at), line.size());
      if (at == line.size() || !isDigit(line[at]))
        return std::nullopt;
      for (index = number; index < prefix.size() && isDigit(prefix[index]);)
        ++index;
      while (at < line.size() && isDigit(line[at]))
        ++at;
    } else if (at < line.size() && line[at] == prefix[index]) {
      ++at;
      ++index;
    } else if (number == prefix.size() && line.find_first_not_of("\r\n", at) == npos) {
      break;
    } else {
      return std::nullopt;
    }
  }
  return at;
}

/// What stands ahead of the first banner that shares it with its next line.
static std::string findPrefix(std::string_view text) {
  constexpr int mostBanners = 3;
  std::size_t at = 0;
  for (int count = 0; count < mostBanners && (at = text.find(compat::banner::dump, at)) != npos;) {
    const std::size_t begin = text.rfind('\n', at) + 1;
    at = std::min(text.find('\n', at), text.size() - 1) + 1;
    const std::optional<Banner> banner = parseBanner(text.substr(begin, at - begin));
    if (!banner)
      continue;
    ++count;
    const std::string_view prefix = text.substr(begin, banner->column);
    if (matchPrefix(prefix, text.substr(at, text.find('\n', at) - at)))
      return std::string(prefix);
  }
  return {};
}

bool stripDecoration(std::string &text) {
  stripColours(text);
  const std::string prefix = findPrefix(text);
  if (prefix.empty())
    return false;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size() - 1) + 1;
    at += matchPrefix(prefix, std::string_view(text).substr(at, end - at)).value_or(0);
    std::memmove(text.data() + kept, text.data() + at, end - at);
    kept += end - at;
    at = end;
  }
  text.resize(kept);
  return prefix.find_first_not_of(" \t") != npos;
}

static bool hasLostIndentation(std::string_view text) {
  const std::size_t banner = text.find(compat::banner::dump);
  if (banner == npos)
    return false;
  Lines lines(text, {banner, text.size()}, 1);
  do
    lines.advance();
  while (!lines.atEnd() && !lines.line.ends_with('{'));
  lines.advance();
  const std::size_t indent = lines.line.find_first_not_of(' ');
  return indent != npos && indent != 2 && lines.line[0] != '}' && lines.line[0] != '^' &&
         !isPlainlyNoIr(lines.line);
}

void restoreIndentation(std::string &text) {
  if (!hasLostIndentation(text))
    return;
  constexpr std::size_t deepest = 16;
  std::string restored;
  std::size_t depth = 0;
  bool isInDump = false;
  for (Lines lines(text, {0, text.size()}, 1); !lines.atEnd(); lines.advance()) {
    std::string_view line = lines.line;
    if (parseBanner(line)) {
      isInDump = true;
      depth = 0;
    } else if (const std::size_t start = line.find_first_not_of(" \t"); isInDump && start != npos) {
      line.remove_prefix(start);
      const bool closes = line.starts_with('}') && depth > 0;
      const std::size_t level = depth - (closes || (line.starts_with('^') && depth > 0) ? 1 : 0);
      restored.append(2 * std::min(level, deepest), ' ');
      depth = depth + (line.ends_with('{') ? 1 : 0) - (closes ? 1 : 0);
      isInDump = depth > 0 || line.starts_with('#') || line.starts_with('!');
    }
    restored.append(line).append("\n");
  }
  text = std::move(restored);
}

bool isPlainlyNoIr(std::string_view line) {
  if (line.empty() || std::string_view(" \t{}^#!%\"/)]").find(line[0]) != npos)
    return false;
  const text::Token first = text::Lexer(line).next();
  return !text::isOpName(first) || line.substr(first.span().end).starts_with(':');
}

bool startsWithTimestamp(std::string_view line) {
  return matchPrefix("0-0-0T0:0:0", line.substr(line.starts_with('[') ? 1 : 0)).has_value();
}

} // namespace irlens::logs
