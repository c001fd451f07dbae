#include "server/log/Banner.h"

#include "passes/compat/Banners.h"

#include <algorithm>

namespace irlens::logs {

namespace words = compat::banner;

static constexpr std::size_t npos = std::string_view::npos;

static bool dropPrefix(std::string_view &text, std::string_view prefix) {
  const bool has = text.starts_with(prefix);
  text.remove_prefix(has ? prefix.size() : 0);
  return has;
}

static bool dropSuffix(std::string_view &text, std::string_view suffix) {
  const bool has = text.ends_with(suffix);
  text.remove_suffix(has ? suffix.size() : 0);
  return has;
}

/// Takes ` ('func.func' operation: @f)` off the end.
static void takeScope(std::string_view &title, Banner &banner) {
  constexpr std::string_view middle = words::operation;
  const std::size_t at = title.rfind(middle);
  const std::size_t begin = title.rfind(" ('", at);
  if (at == npos || begin == npos || !title.ends_with(')'))
    return;
  banner.scopeOp = title.substr(begin + 3, at - begin - 3);
  std::string_view symbol = title.substr(at + middle.size());
  if (dropPrefix(symbol, ": @") && dropSuffix(symbol, ")"))
    banner.scopeSymbol = symbol;
  title = title.substr(0, begin);
}

std::optional<Banner> parseBanner(std::string_view line) {
  const std::size_t at = line.find(words::dump);
  if (at == npos)
    return std::nullopt;
  std::string_view head = line.substr(0, at);
  std::string_view title = line.substr(at + words::dump.size());
  Banner banner{.isAfter = dropPrefix(title, words::after)};
  if (!dropSuffix(head, " ") || !(dropSuffix(head, "// ***") || dropSuffix(head, words::opening)) ||
      (!banner.isAfter && !dropPrefix(title, words::before)))
    return std::nullopt;
  banner.column = head.size();
  title =
      title.substr(0, std::min(title.rfind(words::closing), title.find_last_not_of(" \r\n") + 1));
  takeScope(title, banner);
  dropSuffix(title, " ***");

  std::string_view argument;
  if (const std::size_t colon = title.find(": "); colon != npos) {
    // MLIR 23 writes `Name: argument{options}`.
    banner.hasFailed = dropSuffix(title, words::failed);
    argument = title.substr(std::min(colon + 2, title.size()));
    argument = argument.substr(0, argument.find_first_of("{ "));
    title = title.substr(0, colon);
  } else if (const std::size_t open = title.rfind(" ("); open != npos && dropSuffix(title, ")")) {
    argument = title.substr(open + 2);
    title = title.substr(0, open);
  }
  banner.hasFailed |= dropSuffix(title, words::failed);
  banner.pass = argument.empty() ? title : argument;
  return banner;
}

} // namespace irlens::logs
