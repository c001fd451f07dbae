#include "server/cli/mcp/Answer.h"

#include "passes/common/Clip.h"
#include "server/cli/Terminal.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace irlens::mcp {
namespace {

constexpr std::size_t defaultBytes = 2000;
constexpr std::size_t leastBytes = 1000;
/// For the JSON around the text, and for the text's last line.
constexpr std::size_t reservedBytes = 330;

std::size_t sizeOnTheWire(const std::string &text) { return protocol::encode(text).text.size(); }

/// Whole lines, cut short if they take more than `room` bytes.
std::string fitted(llvm::StringRef lines, std::size_t room) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(lines.rtrim('\n'), '\n'))
    text += printable(line) + '\n';
  if (sizeOnTheWire(text) <= room)
    return text;
  std::size_t kept = std::min(room, text.size());
  const auto cut = [&] { return passes::clip(text, kept) + " (cut; raise maxBytes)\n"; };
  // A byte takes one or two on the wire.
  while (kept > 0 && sizeOnTheWire(cut()) > room)
    kept -= std::min(kept, (sizeOnTheWire(cut()) - room + 1) / 2);
  return cut();
}

} // namespace

void Answer::addLines(std::string_view text) {
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.empty())
      entries.push_back(line.str());
}

void Answer::addUndecided(const std::vector<protocol::Undecided> &undecided) {
  if (undecided.empty())
    return;
  std::map<std::string, std::size_t> causes;
  const std::size_t first = entries.size();
  for (const protocol::Undecided &gap : undecided) {
    ++causes[gap.code];
    entries.push_back((gap.range ? lineOf(*gap.range) + ": " : "") + gap.message);
  }
  head.push_back("Not analysed: " + tally(causes) + ". The reasons start at offset " +
                 std::to_string(first) + ".");
}

protocol::Expected<std::string> pageOf(const Answer &answer, const protocol::PageArguments &page) {
  const std::size_t total = answer.entries.size();
  const std::size_t first = page.offset.value_or(0);
  if (first > 0 && first >= total)
    return protocol::Error{protocol::ErrorCode::invalidParams,
                           "offset " + std::to_string(first) + " is past the last entry: there " +
                               (total == 1 ? "is 1" : "are " + std::to_string(total))};
  std::size_t room =
      std::max<std::size_t>(page.maxBytes.value_or(defaultBytes), leastBytes) - reservedBytes;
  std::string text;
  // The head has up to half the page. A long line may take what the short ones leave.
  std::size_t headBytes = 0;
  for (const std::string &line : answer.head)
    headBytes += std::min(sizeOnTheWire(line + '\n'), room / 2 / answer.head.size());
  for (const std::string &line : answer.head) {
    const std::size_t share = std::min(sizeOnTheWire(line + '\n'), room / 2 / answer.head.size());
    const std::string shown = fitted(line, share + (room / 2) - std::min(headBytes, room / 2));
    headBytes += sizeOnTheWire(shown) - share;
    text += shown;
  }
  room -= sizeOnTheWire(text);

  std::size_t next = first;
  for (; next < total; ++next) {
    const std::string entry = fitted(answer.entries[next], next == first ? room : SIZE_MAX);
    if (sizeOnTheWire(entry) > room)
      break;
    room -= sizeOnTheWire(entry);
    text += entry;
  }
  if (next < total)
    return text + "Left out: " + std::to_string(total - next) + " more of " +
           std::to_string(total) + " entries. For the next page, repeat the call with offset " +
           std::to_string(next) + ".";
  return llvm::StringRef(text).rtrim().str();
}

std::string lineOf(const protocol::Range &range) {
  return "line " + std::to_string(range.start.line + 1);
}

std::string tally(const std::map<std::string, std::size_t> &counts) {
  std::vector<std::pair<std::string, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto &entry) { return entry.second; });
  std::string text;
  for (const auto &[name, count] : sorted)
    text += (text.empty() ? "" : ", ") + std::to_string(count) + ' ' + name;
  return text;
}

} // namespace irlens::mcp
