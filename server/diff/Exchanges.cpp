#include "server/diff/Exchanges.h"

#include "server/text/NameSyntax.h"

#include <algorithm>

namespace irlens::diff {
namespace {

using text::Token;
using text::TokenKind;
/// A token with the `<...>` that follows it, if any.
using Term = std::span<const Token>;

bool opens(const Token &token) { return token.text.ends_with('<'); }

std::vector<Term> termsOf(const std::vector<Token> &tokens) {
  std::vector<Term> terms;
  for (std::size_t at = 0; at < tokens.size();) {
    const std::size_t start = at++;
    const bool isValue = tokens[start].kind == TokenKind::value;
    if (isValue && at < tokens.size() && tokens[at].kind == TokenKind::attribute &&
        tokens[at].offset == tokens[start].span().end)
      ++at;
    for (int depth = opens(tokens[start]) && !tokens[start].is('<') ? 1 : 0;
         at < tokens.size() && (depth > 0 || tokens[at].is('<')); ++at)
      depth += static_cast<int>(opens(tokens[at])) - static_cast<int>(tokens[at].is('>'));
    if (!isValue && tokens[start].kind != TokenKind::block)
      terms.emplace_back(tokens.data() + start, at - start);
  }
  return terms;
}

Hash hashOf(Term term, const AliasDefinitions &aliases) {
  Meaning run;
  for (const Token &token : term)
    aliases.add(token, run);
  return mix(run.tokens.value, run.names.hash.value);
}

/// An alias is given by its definition, since its name may be the same on both sides.
std::string spell(Term term, const AliasDefinitions &aliases) {
  if (const AliasDefinitions::Definition *alias = aliases.find(term[0].text))
    return std::string(alias->text);
  return {term.front().text.begin(), term.back().text.end()};
}

/// Two constants with other values are two changes, however many are alike.
bool isTypeLike(Term term) {
  constexpr std::size_t mostBytes = 2000;
  return (term[0].kind == TokenKind::word || text::isAliasName(term[0])) &&
         term.back().span().end - term[0].offset <= mostBytes;
}

} // namespace

std::vector<Exchange> exchangesBetween(const OpTable &before, RowId first, const OpTable &after,
                                       RowId second) {
  const AliasDefinitions &oldAliases = *before.rows[first].aliases;
  const AliasDefinitions &newAliases = *after.rows[second].aliases;
  const std::vector<Token> oldTokens = before.ownTokens(first);
  const std::vector<Token> newTokens = after.ownTokens(second);
  const std::vector<Term> oldTerms = termsOf(oldTokens);
  const std::vector<Term> newTerms = termsOf(newTokens);
  if (oldTerms.size() != newTerms.size())
    return {};
  std::vector<Exchange> exchanges;
  const auto differ = [&](Term from, Term to) {
    return hashOf(from, oldAliases) != hashOf(to, newAliases);
  };
  const auto add = [&](Term from, Term to) {
    const Hash key = mix(hashOf(from, oldAliases), hashOf(to, newAliases));
    if (std::ranges::find(exchanges, key, &Exchange::key) == exchanges.end())
      exchanges.push_back({key, spell(from, oldAliases), spell(to, newAliases)});
  };
  constexpr std::size_t mostExchanges = 16;
  for (std::size_t index = 0; index < oldTerms.size(); ++index) {
    const Term from = oldTerms[index];
    const Term to = newTerms[index];
    if (!differ(from, to))
      continue;
    if (!isTypeLike(from) || !isTypeLike(to) || exchanges.size() > mostExchanges)
      return {};
    // A layout is exchanged in tensors of many shapes at once.
    const bool onlyAliasesDiffer =
        std::ranges::equal(from, to, [&](const Token &old, const Token &now) {
          return old.text == now.text || (oldAliases.find(old.text) && newAliases.find(now.text));
        });
    if (!onlyAliasesDiffer)
      add(from, to);
    for (std::size_t at = 0; onlyAliasesDiffer && at < from.size(); ++at)
      if (differ(from.subspan(at, 1), to.subspan(at, 1)))
        add(from.subspan(at, 1), to.subspan(at, 1));
  }
  return exchanges;
}

} // namespace irlens::diff
