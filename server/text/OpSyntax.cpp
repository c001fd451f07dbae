#include "server/text/OpSyntax.h"

#include <algorithm>
#include <initializer_list>

namespace irlens::text {

static bool isOneOf(const Token &token, std::initializer_list<std::string_view> words) {
  return token.kind == TokenKind::word && std::ranges::find(words, token.text) != words.end();
}

bool expectsMore(const Token &token) {
  return token.is(',') || token.is(':') || token.is('=') || token.text == "->";
}

bool isOpName(const Token &token) {
  return token.kind == TokenKind::word &&
         (token.text.find('.') != std::string_view::npos ||
          isOneOf(token, {"return", "call", "call_indirect", "module", "yield"}));
}

bool continuesOp(const Token &token) {
  return isOneOf(token, {"attributes", "case", "default", "do", "else", "ins", "iter_args", "loc",
                         "outs", "step", "to"});
}

bool isSymbolNameKey(const Token &token) {
  return token.text == "sym_name" || token.text == R"("sym_name")";
}

ResultList findResults(const Token &value, Lexer rest) {
  Token token = value;
  while (token.kind == TokenKind::value) {
    // A half-typed list of operands must not take the results of the next line.
    if (token.startsLine && !value.startsLine)
      return {.end = token.offset};
    token = rest.nextCode();
    if (token.is(':') && rest.nextCode().kind == TokenKind::number)
      token = rest.nextCode();
    if (!token.is(','))
      break;
    token = rest.nextCode();
  }
  ResultList list{.end = token.offset};
  if (!token.is('='))
    return list;
  const Token name = rest.nextCode();
  list.isCertain = isOpName(name) || (name.kind == TokenKind::string && rest.nextCode().is('('));
  // What is left is an op of the default dialect, one not yet typed, or a loop's lower bound.
  if (name.kind == TokenKind::word)
    list.found = !isOneOf(name, {"affine_map", "max", "min", "symbol"});
  else
    list.found = list.isCertain || (value.startsLine && (name.startsLine || name.text.empty() ||
                                                         name.kind == TokenKind::string));
  return list;
}

bool isLabel(const Token &block, Lexer rest) {
  Token token = rest.nextCode();
  for (int depth = 0; depth > 0 || token.is('(');) {
    if (token.kind == TokenKind::end || token.kind == TokenKind::block)
      return block.startsLine;
    depth += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    token = rest.nextCode();
  }
  if (!token.is(':'))
    return false;
  // The last successor of an op may be followed by the op's type.
  const Token next = rest.nextCode();
  return block.startsLine ||
         !(next.is('(') || next.kind == TokenKind::type ||
           (next.kind == TokenKind::word && !next.startsLine && !isOpName(next)));
}

bool opensRegion(const Token &previous, Lexer rest, bool inBrackets) {
  const Token first = rest.nextCode();
  if (previous.isWord("attributes") || (inBrackets && !first.startsLine))
    return false;
  Lexer ahead = rest;
  const Token second = ahead.nextCode();
  switch (first.kind) {
  case TokenKind::end:
  case TokenKind::block:
    return true;
  case TokenKind::value:
    return first.startsLine || findResults(first, rest).found;
  case TokenKind::string:
    return second.is('(');
  case TokenKind::number:
    // The date that a CI job puts ahead of each line.
    return first.startsLine && second.is('-') && !inBrackets;
  case TokenKind::word:
    if (second.is('=') || second.is(',') || (inBrackets && !isOpName(first)))
      return false;
    // A lone word is a unit attribute or a terminator.
    return !second.is('}') || (first.startsLine && !inBrackets) || first.text.ends_with("return") ||
           first.text.ends_with("yield") || first.text.ends_with("terminator");
  default:
    return first.is('}') && !inBrackets;
  }
}

bool usesLeadingSymbol(std::string_view opName) {
  opName.remove_prefix(opName.find('.') + 1);
  const auto has = [&](std::string_view part) {
    return opName.find(part) != std::string_view::npos;
  };
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"call", "Call", "launch", "invoke", "store",
                                              "include", "instance", "EntryPoint", "ExecutionMode"},
      has);
}

} // namespace irlens::text
