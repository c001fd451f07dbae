#include "server/features/lit/Programs.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {

using llvm::StringRef;

StringRef unsplit(StringRef file, std::uint32_t &line) {
  StringRef inner = file;
  std::uint32_t marker = 0;
  if (!inner.consume_front("within split at ") || !inner.consume_back(" offset ") ||
      inner.rsplit(':').second.getAsInteger(10, marker))
    return file;
  line += marker - 1;
  return inner.rsplit(':').first;
}

static std::optional<Message> messageOn(StringRef line) {
  std::size_t first = StringRef::npos;
  StringRef level;
  for (const StringRef each : {"error: ", "warning: ", "remark: ", "note: "})
    if (const std::size_t at = line.find(each); at < first) {
      first = at;
      level = each;
    }
  StringRef place = line.take_front(first);
  if (level.empty() || !(place.empty() || place.consume_back(": ")))
    return std::nullopt;
  Message message{.level = level.drop_back(2).str(),
                  .text = line.substr(first + level.size()).str()};
  const auto [rest, column] = place.rsplit(':');
  const auto [file, row] = rest.rsplit(':');
  if (!column.getAsInteger(10, message.column) && !row.getAsInteger(10, message.line))
    message.file = unsplit(file, message.line);
  else
    message.column = 0;
  return message;
}

std::vector<Message> messagesIn(StringRef printed) {
  llvm::SmallVector<StringRef> lines;
  printed.split(lines, '\n');
  const auto isCaret = [&](std::size_t index) {
    return index < lines.size() && lines[index].contains('^') && lines[index].trim(" ~^").empty();
  };
  std::vector<Message> messages;
  for (std::size_t index = 0; index < lines.size(); ++index)
    // The line above a caret is quoted from the input.
    if (std::optional<Message> message =
            isCaret(index + 1) ? std::nullopt : messageOn(lines[index]))
      messages.push_back(std::move(*message));
  return messages;
}

} // namespace irlens::lit
