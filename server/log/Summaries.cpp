#include "server/log/Summaries.h"

#include "server/diff/Diff.h"
#include "server/log/Lines.h"
#include "server/text/NameSyntax.h"
#include "server/text/OpSyntax.h"

#include <algorithm>

namespace irlens::logs {
namespace {

using text::Token;
using text::TokenKind;

constexpr std::size_t npos = std::string_view::npos;

diff::Hash hashOfSymbol(const Token &token) {
  return token.kind == TokenKind::symbol ? diff::hashOf(token.text) : 0;
}

/// The name of the op that a line starts, as written: empty if it plainly starts none, and nothing
/// if only the scanner can tell.
std::optional<std::string_view> opOnLine(std::string_view line) {
  text::Lexer lexer(line);
  Token token = lexer.next();
  // Labels, the ends of regions, and the cases of a switch.
  if (token.kind == TokenKind::block || token.kind == TokenKind::number ||
      token.kind == TokenKind::end || token.is('}') || token.is(']'))
    return "";
  if (token.kind == TokenKind::value) {
    while (token.kind == TokenKind::value || token.kind == TokenKind::number || token.is(',') ||
           token.is(':'))
      token = lexer.next();
    if (!token.is('='))
      return std::nullopt;
    token = lexer.next();
  }
  const bool isGeneric =
      token.kind == TokenKind::string && token.text.find('.') != npos && lexer.next().is('(');
  // Some ops write a body on their own line: `vector.mask %m { a.b }`, or `applies a.b`.
  if ((!isGeneric && !text::isOpName(token)) || token.text.ends_with(".reduce") ||
      token.text == "module" || line.find("{ ") != npos)
    return std::nullopt;
  return text::opName(token);
}

/// Printers give each op a line. False if there is one that takes more than its start to read.
bool readLines(std::string_view whole, PartSummary &summary) {
  const Part &part = summary.part;
  const std::string dialect(part.op.substr(0, part.op.find('.') + 1));
  std::unordered_map<std::string_view, std::int64_t> counts;
  std::optional<std::size_t> outerIndent;
  diff::Hash order = 0;
  for (Lines lines(whole, part.code[0], 1); !lines.atEnd(); lines.advance()) {
    const std::size_t indent = std::min(lines.line.find_first_not_of(' '), lines.line.size());
    if (!outerIndent && !lines.line.ends_with('{'))
      return false;
    outerIndent = outerIndent.value_or(indent);
    const std::optional<std::string_view> name = opOnLine(lines.line.substr(indent));
    if (!name)
      return false;
    if (name->empty())
      continue;
    // Only an op directly in the function is known to have left out the function's dialect.
    const std::size_t dot = name->find('.');
    if (dot == npos && indent != *outerIndent + 2)
      return false;
    ++counts[*name];
    order = diff::mix(order, diff::hashOf(name->substr(dot + 1)));
    if (text::Lexer lexer(lines.line); name->ends_with("call"))
      for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
        summary.callees += hashOfSymbol(token);
  }
  for (const auto &[name, count] : counts)
    summary.ops[(name.find('.') == npos ? dialect : "") + std::string(name)] += count;
  summary.order = order;
  return true;
}

/// Without the indent, and without a location that is an alias.
std::string_view essenceOf(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  const std::string_view last = line.substr(line.rfind(' ') + 1);
  if (last.starts_with("loc(#loc") && last.find_first_not_of("0123456789", 8) == last.size() - 1 &&
      last.ends_with(')'))
    line.remove_suffix(last.size());
  return line;
}

} // namespace

const PartSummary &Summaries::of(const Part &part) {
  diff::Hash key = dumps.dumps[part.dump].aliasHash;
  for (const text::Span span : part.code)
    key =
        diff::mix(key, diff::hashOf(std::string_view(dumps.text).substr(span.begin, span.size())));
  const auto [entry, isNew] = byText.try_emplace(key);
  PartSummary &summary = entry->second;
  if (!isNew)
    return summary;
  summary.part = part;
  if (!part.isModule && part.code.size() == 1 && readLines(dumps.text, summary))
    return summary;
  const diff::OpTable table = readExactly(summary);
  summary.ops = diff::countOps(table);
  summary.callees = 0;
  for (diff::RowId id = 0; id < table.rows.size(); ++id)
    if (table.rows[id].name.ends_with("call"))
      for (const Token &token : table.ownTokens(id))
        summary.callees += hashOfSymbol(token);
  return summary;
}

diff::OpTable Summaries::readExactly(const PartSummary &summary) {
  constexpr std::size_t mostRecent = 8;
  const Index dump = summary.part.dump;
  if (recentAliases.size() >= mostRecent && !recentAliases.contains(dump))
    recentAliases.clear();
  std::shared_ptr<const diff::AliasDefinitions> &aliases = recentAliases[dump];
  if (!aliases)
    aliases = dumps.aliasesOf(dumps.dumps[dump]);
  diff::OpTable table(dumps.text);
  addPart(table, summary.part, aliases);
  exact[&summary] = {table.fingerprint(), table.rows.size() > 1 ? table.rows[1].shape : 0};
  return table;
}

const Summaries::Exact &Summaries::exactOf(const PartSummary &summary) {
  if (!exact.contains(&summary))
    readExactly(summary);
  return exact[&summary];
}

bool Summaries::haveSameLines(const Part &first, const Part &second) const {
  Lines left(dumps.text, first.code[0], 1);
  Lines right(dumps.text, second.code[0], 1);
  for (; !left.atEnd() && !right.atEnd(); left.advance(), right.advance())
    if (essenceOf(left.line) != essenceOf(right.line))
      return false;
  return left.atEnd() && right.atEnd();
}

bool Summaries::areSame(const PartSummary *first, const PartSummary *second) {
  if (first == second || first == nullptr || second == nullptr)
    return first == second;
  if (first->order && second->order && !(exact.contains(first) && exact.contains(second))) {
    if (first->order != second->order)
      return false;
    if (dumps.dumps[first->part.dump].aliasHash == dumps.dumps[second->part.dump].aliasHash &&
        haveSameLines(first->part, second->part))
      return true;
  }
  return exactOf(*first).fingerprint.matches(exactOf(*second).fingerprint);
}

bool Summaries::haveSameHead(const PartSummary &first, const PartSummary &second) {
  const auto headLine = [&](const PartSummary &summary) {
    return essenceOf(Lines(dumps.text, summary.part.code[0], 1).line);
  };
  return headLine(first) == headLine(second) || exactOf(first).head == exactOf(second).head;
}

} // namespace irlens::logs
