#include "server/compiler/Compiler.h"

#include "passes/compat/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <algorithm>

namespace irlens::compiler {

bool Message::isInInput() const {
  return line != 0 && (file == "<stdin>" || file == "-" || file == "/dev/stdin");
}

const Message *Output::firstError() const {
  const auto found = std::ranges::find(messages, Message::Level::error, &Message::level);
  return found == messages.end() ? nullptr : &*found;
}

/// `place` is `file:1:2`, or `loc("file":1:2)` from a handler that has no source to show.
static void readPlace(llvm::StringRef place, Message &message) {
  if (place.consume_front("loc(")) {
    const std::size_t close = place.find("\":");
    if (close == llvm::StringRef::npos)
      return;
    message.file = place.take_front(close).rsplit('"').second;
    place = place.drop_front(close + 2);
    if (!place.consumeInteger(10, message.line) && place.consume_front(":"))
      place.consumeInteger(10, message.column);
    return;
  }
  const auto [rest, column] = place.rsplit(':');
  const auto [file, line] = rest.rsplit(':');
  if (!line.getAsInteger(10, message.line) && !column.getAsInteger(10, message.column))
    message.file = file;
}

std::vector<Message> messagesIn(std::string_view log) {
  // A message can quote a whole constant.
  constexpr std::size_t longest = 4000;
  std::vector<Message> messages;
  for (const llvm::StringRef line : llvm::split(log, '\n')) {
    const std::vector<std::string_view> parts =
        compat::partsOf(line.take_front(longest), compat::Message::printedDiagnostic);
    if (parts.empty())
      continue;
    Message &message = messages.emplace_back();
    readPlace(parts[0], message);
    message.level = llvm::StringSwitch<Message::Level>(parts[1])
                        .Case("error", Message::Level::error)
                        .Case("warning", Message::Level::warning)
                        .Case("remark", Message::Level::remark)
                        .Default(Message::Level::note);
    message.text = parts[2];
  }
  return messages;
}

} // namespace irlens::compiler
