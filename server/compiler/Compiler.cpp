#include "server/compiler/Compiler.h"

#include "passes/compat/Messages.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <array>

namespace irlens::compiler {

bool PrintedMessage::isInInput() const {
  return line != 0 && (file == "<stdin>" || file == "-" || file == "/dev/stdin");
}

const PrintedMessage *Output::firstError() const {
  const auto found =
      std::ranges::find(messages, PrintedMessage::Level::error, &PrintedMessage::level);
  return found == messages.end() ? nullptr : &*found;
}

std::string_view unsplit(std::string_view file, std::uint32_t &line) {
  const std::vector<std::string_view> parts = compat::partsOf(file, compat::Message::withinSplit);
  std::uint32_t marker = 0;
  if (parts.empty() || llvm::StringRef(parts[1]).getAsInteger(10, marker))
    return file;
  line += marker - 1;
  return parts[0];
}

/// `place` is `file:1:2`, `<unknown>:0`, or `loc("file":1:2)` from a handler that has no source to
/// show. False if it is none of these.
static bool readPlace(llvm::StringRef place, PrintedMessage &message) {
  if (place.consume_front("loc(")) {
    const std::size_t close = place.find("\":");
    if (close == llvm::StringRef::npos)
      return true;
    message.file = place.take_front(close).rsplit('"').second;
    place = place.drop_front(close + 2);
    if (!place.consumeInteger(10, message.line) && place.consume_front(":"))
      place.consumeInteger(10, message.column);
    return true;
  }
  const auto [rest, last] = place.rsplit(':');
  const auto [file, line] = rest.rsplit(':');
  std::uint32_t number = 0;
  if (last.getAsInteger(10, number))
    return false;
  if (line.getAsInteger(10, message.line))
    return number == 0;
  message.column = number;
  message.file = unsplit(file, message.line);
  return true;
}

static std::optional<PrintedMessage> messageOn(llvm::StringRef line, MessageFilter wanted) {
  constexpr std::array<llvm::StringRef, 4> levels{"error: ", "warning: ", "remark: ", "note: "};
  const auto *level =
      std::ranges::min_element(levels, {}, [&](llvm::StringRef each) { return line.find(each); });
  const std::size_t at = line.find(*level);
  llvm::StringRef place = line.take_front(at);
  if (at == llvm::StringRef::npos || !(place.empty() || place.consume_back(": ")))
    return std::nullopt;
  PrintedMessage message{.level = static_cast<PrintedMessage::Level>(level - levels.begin()),
                         .text = line.substr(at + level->size()).rtrim('\r').str()};
  if (!readPlace(place, message) && wanted == MessageFilter::located)
    return std::nullopt;
  return message;
}

std::vector<PrintedMessage> messagesIn(std::string_view log, MessageFilter wanted) {
  // A message can quote a whole constant.
  constexpr std::size_t longest = 4000;
  std::vector<PrintedMessage> messages;
  for (llvm::StringRef rest = log; !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    // The line above a caret is quoted from the input.
    const llvm::StringRef next = rest.split('\n').first;
    if (next.contains('^') && next.trim(" ~^\r").empty())
      continue;
    if (std::optional<PrintedMessage> message = messageOn(line.take_front(longest), wanted))
      messages.push_back(std::move(*message));
  }
  return messages;
}

} // namespace irlens::compiler
