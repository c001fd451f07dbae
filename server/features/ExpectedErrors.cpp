#include "server/features/ExpectedErrors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace irlens {
namespace {

/// How many lines from a problem its announcement is looked for.
constexpr std::int64_t reach = 64;
/// Longer lines are generated, and are not worth searching on every edit.
constexpr std::size_t maxLineBytes = 1 << 14;

struct Announcement {
  llvm::StringRef level;
  bool isRegex = false;
  /// After the `@`.
  llvm::StringRef place;
  llvm::StringRef pattern;
};

std::optional<Announcement> parseAnnouncement(llvm::StringRef line) {
  llvm::StringRef rest = line.split("expected-").second;
  Announcement found{rest.take_while(llvm::isAlpha)};
  rest = rest.drop_front(found.level.size());
  found.isRegex = rest.consume_front("-re");
  const auto [place, pattern] = rest.split("{{");
  found.place = place.trim().ltrim('@');
  const std::size_t end = pattern.rfind("}}");
  if (end == llvm::StringRef::npos)
    return std::nullopt;
  found.pattern = pattern.take_front(end);
  return found;
}

/// In a `-re` pattern, only what is inside further double braces is a regular expression.
bool matches(const Announcement &announcement, llvm::StringRef message) {
  if (!announcement.isRegex)
    return message.contains(announcement.pattern);
  std::string expression;
  for (llvm::StringRef rest = announcement.pattern; !rest.empty();) {
    const auto [literal, tail] = rest.split("{{");
    const auto [inner, after] = tail.split("}}");
    expression += llvm::Regex::escape(literal);
    if (!inner.empty())
      expression += "(" + inner.str() + ")";
    rest = after;
  }
  return llvm::Regex(expression).match(message);
}

llvm::StringRef nameOf(ir::Problem::Level level) {
  if (level == ir::Problem::Level::error)
    return "error";
  return level == ir::Problem::Level::warning ? "warning" : "remark";
}

/// `distance` is from the comment's line to the problem's. `isAdjacent`: only other announcements
/// are between them.
bool pointsAt(llvm::StringRef place, std::int64_t distance, bool isAdjacent) {
  if (place == "below" || place == "above")
    return isAdjacent && (place == "below" ? distance > 0 : distance < 0);
  std::int64_t offset = 0;
  return place == "unknown" || place == "*" ||
         ((place.empty() || !place.ltrim('+').getAsInteger(10, offset)) && offset == distance);
}

} // namespace

bool announcesLine(std::string_view comment, std::int64_t distance) {
  const std::optional<Announcement> found = parseAnnouncement(comment);
  return found && pointsAt(found->place, distance, std::abs(distance) == 1);
}

bool announcesWords(std::string_view comment, std::string_view message) {
  const std::optional<Announcement> found = parseAnnouncement(comment);
  return found && matches(*found, message);
}

bool isAnnounced(const text::Source &source, const ir::Problem &problem) {
  const std::int64_t line = source.position(problem.span.begin, protocol::Encoding::utf8).line;
  for (const std::int64_t direction : {-1, 1}) {
    bool isAdjacent = true;
    for (std::int64_t at = line; std::abs(at - line) <= reach && at >= 0 && at < source.lineCount();
         at += direction) {
      const text::Span span = source.line(static_cast<std::uint32_t>(at));
      const std::string text = span.size() <= maxLineBytes ? source.text(span) : "";
      const std::optional<Announcement> found = parseAnnouncement(text);
      if (found && found->level == nameOf(problem.level) &&
          pointsAt(found->place, line - at, isAdjacent) && matches(*found, problem.message))
        return true;
      isAdjacent = isAdjacent && (found || at == line);
    }
  }
  return false;
}

} // namespace irlens
