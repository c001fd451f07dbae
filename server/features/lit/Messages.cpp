#include "server/features/lit/Programs.h"

#include "passes/compat/Messages.h"
#include "server/compiler/Compiler.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {

using compiler::MessageFilter;
using compiler::PrintedMessage;
using llvm::StringRef;

static bool anyError(const Exit &exit, llvm::function_ref<bool(StringRef)> matches) {
  return exit.kind == Exit::Kind::failed &&
         llvm::any_of(messagesIn(exit.err + exit.out, MessageFilter::all),
                      [&](const PrintedMessage &message) {
                        return message.level == PrintedMessage::Level::error &&
                               matches(message.text);
                      });
}

bool lacksSomething(const Exit &exit) {
  return anyError(exit, [](StringRef text) {
    if (const auto own = compat::subjectOf(text, compat::Message::unannounced); !own.empty())
      text = own;
    return compat::says(text, compat::Message::unknownDialect) ||
           compat::says(text, compat::Message::unknownCustomOp) ||
           compat::says(text, compat::Message::unknownGenericOp) ||
           compat::says(text, compat::Message::unknownTransformType) ||
           compat::says(text, compat::Message::unregisteredDialect) ||
           compat::says(text, compat::Message::unknownPass);
  });
}

bool wasConfined(const Exit &exit) {
  return anyError(exit, [](StringRef text) { return text.contains("Operation not permitted"); });
}

bool isOnlyIr(StringRef printed) {
  return messagesIn(printed, MessageFilter::all).empty() &&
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
