#include "server/diff/Aliases.h"

#include "server/text/NameSyntax.h"

#include <algorithm>
#include <vector>

namespace irlens::diff {

using text::Lexer;
using text::Token;
using text::TokenKind;

/// An op's own syntax may have `loc(%value)`.
static bool opensLocation(Lexer rest) {
  return rest.nextCode().is('(') && rest.nextCode().kind != TokenKind::value;
}

static bool isDistinct(const Token &token) {
  return token.kind == TokenKind::word && token.text.ends_with(']');
}

Token MeaningLexer::next() {
  Token token = lexer.nextCode();
  while (token.isWord("loc") && opensLocation(lexer)) {
    int depth = 0;
    do {
      token = lexer.nextCode();
      depth += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    } while (depth > 0 && token.kind != TokenKind::end);
    token = lexer.nextCode();
  }
  if ((token.kind == TokenKind::attribute || token.kind == TokenKind::type) &&
      text.substr(token.span().end).starts_with('<') &&
      token.text.find('.') != std::string_view::npos) {
    token.text = {token.text.begin(), lexer.next().text.end()};
  } else if (token.isWord("distinct")) {
    Lexer ahead = lexer;
    if (!ahead.nextCode().is('[') || ahead.nextCode().kind != TokenKind::number)
      return token;
    if (const Token close = ahead.nextCode(); close.is(']')) {
      token.text = {token.text.begin(), close.text.end()};
      lexer = ahead;
    }
  }
  return token;
}

void AliasDefinitions::define(std::string_view definition) {
  Lexer lexer(definition);
  const Token name = lexer.nextCode();
  lexer.nextCode();
  Definition defined{definition.substr(lexer.nextCode().offset)};
  if (!defined.text.starts_with("loc(")) {
    MeaningLexer tokens(defined.text, {0, defined.text.size()});
    for (Token token = tokens.next(); token.kind != TokenKind::end; token = tokens.next()) {
      add(token, defined.meaning);
      addDistincts(token, defined.distincts);
    }
  }
  definitions[name.text] = std::move(defined);
}

const AliasDefinitions::Definition *AliasDefinitions::find(std::string_view name) const {
  const auto found = definitions.find(name);
  return found == definitions.end() ? nullptr : &found->second;
}

/// `4x8xf32` is one token, but must equal `4x8x!element` and `4 x 8 x f32`.
static void addShape(std::string_view text, RunHash &run) {
  for (std::size_t digits = 0;
       (digits = text.find_first_not_of("0123456789")) < text.size() && text[digits] == 'x';
       text.remove_prefix(digits + 1)) {
    if (digits > 0)
      run.add(text.substr(0, digits));
    run.add("x");
  }
  if (!text.empty())
    run.add(text);
}

void AliasDefinitions::addDistincts(const Token &token,
                                    std::vector<std::string_view> &distincts) const {
  // Aliases of debug info expand to any size.
  constexpr std::size_t most = 64;
  if (isDistinct(token) && distincts.size() < most)
    distincts.push_back(token.text);
  else if (const Definition *alias = text::isAliasName(token) ? find(token.text) : nullptr)
    std::copy_n(alias->distincts.begin(),
                std::min(alias->distincts.size(), most - distincts.size()),
                std::back_inserter(distincts));
}

void AliasDefinitions::add(const Token &token, Meaning &run) const {
  if (token.text.size() > 1 && token.text.ends_with('<') && token.kind != TokenKind::string) {
    run.names.hash.add(token.text);
    ++run.names.count;
    run.tokens.add("<");
  } else if (const Definition *alias = text::isAliasName(token) ? find(token.text) : nullptr) {
    run.tokens.add(alias->meaning.tokens);
    run.names.add(alias->meaning.names);
  } else if (isDistinct(token)) {
    run.tokens.add("distinct");
  } else if (token.kind == TokenKind::number || token.text.starts_with('x')) {
    addShape(token.text, run.tokens);
  } else {
    run.tokens.add(token.text);
  }
}

std::string AliasDefinitions::sourceOf(std::string_view location) const {
  // Aliases may form a cycle.
  constexpr int mostTokens = 1000;
  std::vector<Lexer> open{Lexer(location)};
  for (int count = 0; count < mostTokens && !open.empty(); ++count) {
    const Token token = open.back().nextCode();
    Lexer ahead = open.back();
    if (token.kind == TokenKind::end) {
      open.pop_back();
    } else if (token.kind == TokenKind::string && ahead.nextCode().is(':')) {
      std::string source = text::unquote(token.text).append(":").append(ahead.nextCode().text);
      return ahead.nextCode().is(':') ? source.append(":").append(ahead.nextCode().text) : source;
    } else if (const Definition *alias = find(token.text);
               alias != nullptr && alias->text.starts_with("loc(")) {
      open.emplace_back(alias->text);
    }
  }
  return {};
}

} // namespace irlens::diff
