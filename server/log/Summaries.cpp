#include "server/log/Summaries.h"

#include "server/diff/Diff.h"
#include "server/log/Lines.h"
#include "server/text/NameSyntax.h"
#include "server/text/OpSyntax.h"

#include <algorithm>
#include <thread>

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

/// The caller's is one of the threads, and does all if no other can be started.
void forEachIndex(std::size_t count, std::size_t mostThreads,
                  const std::function<void(std::size_t)> &work) {
  static const std::size_t cores = std::min(std::thread::hardware_concurrency(), 8U);
  std::atomic<std::size_t> next = 0;
  const auto run = [&] {
    for (std::size_t index = next++; index < count; index = next++)
      work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min({mostThreads, cores, count}))
    others.push_back(std::async(std::launch::async | std::launch::deferred, run));
  run();
  for (std::future<void> &other : others)
    other.get();
}

} // namespace

const PartSummary &Summaries::of(const Part &part) {
  diff::Hash key = dumps.dumps[part.dump].aliasHash;
  for (const text::Span span : part.code)
    key =
        diff::mix(key, diff::hashOf(std::string_view(dumps.text).substr(span.begin, span.size())));
  std::unique_lock lock(mutex);
  PartSummary &summary = byText[key];
  lock.unlock();
  std::call_once(summary.read, [&] {
    summary.part = part;
    if (!part.isModule && part.code.size() == 1 && readLines(dumps.text, summary))
      return;
    const diff::OpTable table = tableOf(summary);
    summary.ops = diff::countOps(table);
    summary.callees = 0;
    for (diff::RowId id = 0; id < table.rows.size(); ++id)
      if (table.rows[id].name.ends_with("call"))
        for (const Token &token : table.ownTokens(id))
          summary.callees += hashOfSymbol(token);
  });
  return summary;
}

std::vector<const PartSummary *> Summaries::ofAll(const std::vector<Part> &parts,
                                                  const std::vector<const PartSummary *> &earlier) {
  constexpr std::size_t bytesPerThread = 64 << 10;
  const std::size_t threads = dumps.dumps[parts[0].dump].op.size() / bytesPerThread;
  std::vector<const PartSummary *> all(parts.size());
  // In two rounds, so that no thread waits while the first part, a module, has its aliases read.
  forEachIndex(parts.size(), threads, [&](std::size_t index) { all[index] = &of(parts[index]); });
  if (threads > 1 && all != earlier)
    forEachIndex(parts.size(), threads,
                 [&](std::size_t index) { areSame(earlier[index], all[index]); });
  return all;
}

Summaries::Aliases Summaries::aliasesOf(Index dump) {
  constexpr std::size_t mostRecent = 8;
  std::unique_lock lock(mutex);
  if (recentAliases.size() >= mostRecent && !recentAliases.contains(dump))
    recentAliases.clear();
  std::shared_future<Aliases> &known = recentAliases[dump];
  if (!known.valid())
    known = std::async(std::launch::deferred,
                       [this, dump] { return dumps.aliasesOf(dumps.dumps[dump]); });
  const std::shared_future<Aliases> aliases = known;
  lock.unlock();
  return aliases.get();
}

diff::OpTable Summaries::tableOf(const PartSummary &summary) {
  diff::OpTable table(dumps.text);
  addPart(table, summary.part, aliasesOf(summary.part.dump));
  std::call_once(summary.readExactly, [&] {
    summary.fingerprint = table.fingerprint();
    summary.head = table.rows.size() > 1 ? table.rows[1].shape : 0;
    summary.isExact = true;
  });
  return table;
}

const PartSummary *Summaries::exact(const PartSummary *summary) {
  if (!summary->isExact)
    tableOf(*summary);
  return summary;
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
  if (first->order && second->order && !(first->isExact && second->isExact)) {
    if (first->order != second->order)
      return false;
    if (dumps.dumps[first->part.dump].aliasHash == dumps.dumps[second->part.dump].aliasHash &&
        haveSameLines(first->part, second->part))
      return true;
  }
  return exact(first)->fingerprint.matches(exact(second)->fingerprint);
}

bool Summaries::haveSameHead(const PartSummary &first, const PartSummary &second) {
  const auto headLine = [&](const PartSummary &summary) {
    return essenceOf(Lines(dumps.text, summary.part.code[0], 1).line);
  };
  return headLine(first) == headLine(second) || exact(&first)->head == exact(&second)->head;
}

} // namespace irlens::logs
