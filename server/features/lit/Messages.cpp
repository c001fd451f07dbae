#include "server/features/lit/Programs.h"

#include "passes/compat/Messages.h"
#include "server/text/Lexer.h"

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

static bool anyError(const Exit &exit, llvm::function_ref<bool(StringRef)> matches) {
  return exit.kind == Exit::Kind::failed &&
         llvm::any_of(messagesIn(exit.err + exit.out), [&](const Message &message) {
           return message.level == "error" && matches(message.text);
         });
}

bool lacksSomething(const Exit &exit) {
  return anyError(exit, [](StringRef text) {
    // `--verify-diagnostics` puts words before the error's own.
    text.consume_front("unexpected error: ");
    return compat::says(text, compat::Message::unknownDialect) ||
           compat::says(text, compat::Message::unknownCustomOp) ||
           compat::says(text, compat::Message::unknownGenericOp) ||
           compat::says(text, compat::Message::unknownTransformType) ||
           text.contains("unregistered dialect") ||
           text.contains("does not refer to a registered pass");
  });
}

bool wasConfined(const Exit &exit) {
  return anyError(exit, [](StringRef text) { return text.contains("Operation not permitted"); });
}

bool isOnlyIr(StringRef printed) {
  return messagesIn(printed).empty() &&
         llvm::all_of(llvm::split(printed, "// -----\n"), [](StringRef part) {
           text::Lexer lexer(part);
           const text::Token first = lexer.next();
           const text::Token second = lexer.next();
           if (first.kind == text::TokenKind::word)
             return first.text == "module" || StringRef(first.text).drop_back().contains('.');
           return first.kind == text::TokenKind::end || first.kind == text::TokenKind::value ||
                  second.is(first.kind == text::TokenKind::string ? '(' : '=');
         });
}

} // namespace irlens::lit
