#include "server/features/fixes/Rewriter.h"

#include "passes/compat/Support.h"

#include <map>

namespace irlens::fixes {
namespace {

using mlir::Operation;
using mlir::Value;
using text::Offset;
using text::Span;

template <typename Visit>
void forEachBlock(Operation *op, Visit visit) {
  for (mlir::Region &region : op->getRegions())
    llvm::for_each(region, visit);
}

/// The text of an op from its name on, but for that of the ops inside it.
std::vector<Span> ownText(Snapshot &snapshot, Operation *op) {
  std::vector<Span> nested;
  forEachBlock(op, [&](mlir::Block &block) {
    for (Operation &child : block)
      if (snapshot.isWritten(&child))
        nested.push_back(snapshot.span(&child));
    // An isolated op may give an argument the name of its operand.
    for (const Value argument : block.getArguments())
      if (const auto name = snapshot.span(argument))
        nested.push_back(*name);
  });
  std::ranges::sort(nested);
  std::vector<Span> parts;
  Offset at = snapshot.nameSpan(op).begin;
  for (const Span span : nested) {
    if (span.begin > at)
      parts.push_back({at, span.begin});
    at = std::max(at, span.end);
  }
  parts.push_back({at, std::max(at, snapshot.span(op).end)});
  return parts;
}

} // namespace

std::pair<llvm::StringRef, unsigned> splitUse(llvm::StringRef use) {
  const auto [name, suffix] = use.split('#');
  unsigned number = 0;
  suffix.getAsInteger(10, number);
  return {name.rtrim(), number};
}

void normalise(std::vector<text::Edit> &edits) {
  std::ranges::stable_sort(edits, {}, &text::Edit::span);
  std::vector<text::Edit> joined;
  for (text::Edit &edit : edits) {
    if (joined.empty() || joined.back().span.end < edit.span.begin) {
      joined.push_back(std::move(edit));
      continue;
    }
    joined.back().span.end = std::max(joined.back().span.end, edit.span.end);
    joined.back().text += edit.text;
  }
  edits = std::move(joined);
}

Names::Names(Snapshot &snapshot, llvm::ArrayRef<Operation *> ops) {
  const auto add = [&](Value value) {
    if (const std::string use = snapshot.name(value); splitUse(use).second == 0)
      ++counts[splitUse(use).first];
  };
  for (Operation *root : ops)
    root->walk([&](Operation *op) {
      llvm::for_each(op->getResults(), add);
      forEachBlock(op, [&](mlir::Block &block) {
        llvm::for_each(block.getArguments(), add);
        if (const auto label = snapshot.span(&block))
          ++counts[snapshot.source.text(*label)];
      });
    });
}

std::string Names::claim(llvm::StringRef name) {
  std::string free = name.str();
  // `%7` and `^bb7` count on. Nothing but digits may follow the sigil and a digit.
  const llvm::StringRef letters = name.rtrim("0123456789");
  const std::string stem = letters.size() == 1 || letters == "^bb" ? letters.str() : free + "_";
  while (counts.contains(free))
    free = stem + std::to_string(++numbers[stem]);
  counts[free] = 1;
  return free;
}

Rewriter::Rewriter(Snapshot &snapshot, passes::ParsedUnit &unit)
    : snapshot(snapshot), unit(unit),
      lines(snapshot.source,
            {snapshot.span(unit.ops.front()).begin, snapshot.span(unit.ops.back()).end}) {}

Names &Rewriter::names() {
  if (!knownNames)
    knownNames.emplace(snapshot, unit.ops);
  return *knownNames;
}

bool Rewriter::isInsideErased(Operation *op) const {
  while (op && !isErased(op))
    op = op->getParentOp();
  return op != nullptr;
}

Value Rewriter::resolve(Value value) const {
  const Value replacement = replacements.lookup(value);
  return replacement ? replacement : value;
}

void Rewriter::renameIfAmbiguous(Value value) {
  const std::optional<Span> definition = snapshot.span(value);
  if (!definition || !value.getDefiningOp() || spellings.contains(value))
    return;
  const llvm::StringRef name = lines.text(*definition);
  if (names().definitions(name) < 2)
    return;
  names().release(name);
  const std::string fresh = names().claim(name);
  edit(*definition, fresh);
  for (const Value result : value.getDefiningOp()->getResults())
    if (snapshot.span(result) == definition)
      spellings[result] = fresh + snapshot.name(result).substr(name.size());
}

void Rewriter::avoidClashes() {
  // Backwards, so that of several that meet, the first keeps its name.
  for (const auto &[op, target] : llvm::reverse(moves))
    for (const Value result : op->getResults())
      renameIfAmbiguous(result);
  // A use above its definition means the next definition of that name, wherever that is.
  for (const auto &[from, to] : replacements) {
    const Offset defined = snapshot.span(to).value_or(Span()).begin;
    if (llvm::any_of(from.getUsers(),
                     [&](Operation *user) { return snapshot.span(user).begin < defined; }))
      renameIfAmbiguous(to);
  }
}

std::string Rewriter::spell(Value value) {
  value = resolve(value);
  const auto *found = spellings.find(value);
  return found == spellings.end() ? snapshot.name(value) : found->second;
}

void Rewriter::respellOperands(Operation *user) {
  // By name and number.
  std::map<std::pair<std::string, unsigned>, std::string> changes;
  for (const Value operand : user->getOperands())
    if (replacements.contains(operand) || spellings.contains(operand)) {
      const std::string old = snapshot.name(operand);
      const auto [name, number] = splitUse(old);
      changes[{name.str(), number}] = spell(operand);
    }
  for (const Span part : ownText(snapshot, user))
    lines.forEachToken(part, [&](const text::Token &token) {
      if (token.kind != text::TokenKind::value)
        return;
      const auto [name, number] = splitUse(token.text);
      if (const auto change = changes.find({name.str(), number});
          change != changes.end() && change->second != token.text)
        edit(token.span(), change->second);
    });
}

void Rewriter::remove(Span span, bool keepComments) {
  std::string comments = keepComments ? lines.comments(span) : "";
  if (comments.empty())
    return edit(lines.withSpace(span), "");
  if (!lines.startsLine(span.begin) || !lines.endsLine(span.end))
    return edit({span.begin, lines.skipBlanks(span.end)}, std::move(comments));
  const llvm::StringRef indent = lines.indent(span.begin);
  edit(lines.withSpace(span), (indent + llvm::StringRef(comments).drop_back(indent.size())).str());
}

void Rewriter::insertBefore(Operation *target, llvm::StringRef op, llvm::StringRef oldIndent) {
  const Offset before = snapshot.span(target).begin;
  if (!lines.startsLine(before))
    return edit({before, before}, op.str() + " ");
  // The comments above the target are about the target.
  const Offset at = lines.startOfComments(before);
  const llvm::StringRef indent = lines.indent(before);
  edit({at, at}, indent.str() + reindent(op, oldIndent, indent) + lines.lineEnd());
}

void Rewriter::move(Operation *op, Operation *target, std::span<const text::Edit> inner) {
  Span span = snapshot.span(op);
  const bool getsOwnLine = lines.startsLine(snapshot.span(target).begin);
  const Offset after = lines.skipBlanks(span.end);
  if (getsOwnLine && lines.startsLine(span.begin) && lines.text({after, after + 2}) == "//")
    span.end = lines.endOfLine(after);
  remove(span, /*keepComments=*/false);
  insertBefore(target, text::applyEdits(lines.text(span), span.begin, inner),
               lines.indent(span.begin));
}

std::vector<text::Edit> Rewriter::finish() {
  avoidClashes();
  llvm::SetVector<Operation *> users;
  for (const auto &[from, to] : replacements)
    compat::insertAll(users, from.getUsers());
  for (const auto &[value, name] : spellings)
    compat::insertAll(users, value.getUsers());
  for (Operation *user : users)
    if (!isInsideErased(user) && snapshot.isWritten(user))
      respellOperands(user);

  // What is inside a moved op leaves with it, so its removal swallows those edits.
  std::ranges::stable_sort(edits, {}, &text::Edit::span);
  const std::vector<text::Edit> inner = std::exchange(edits, {});
  std::vector<Span> gone;
  for (const auto &[op, target] : moves) {
    move(op, target, inner);
    gone.push_back(snapshot.span(op));
  }
  for (Operation *op : erased)
    if (!isInsideErased(op->getParentOp())) {
      remove(snapshot.span(op), /*keepComments=*/true);
      gone.push_back(snapshot.span(op));
    }
  std::ranges::sort(gone);
  for (const text::Edit &kept : inner) {
    const auto next = std::ranges::upper_bound(gone, kept.span.begin, {}, &Span::begin);
    if (next == gone.begin() || !std::prev(next)->contains(kept.span.begin))
      edits.push_back(kept);
  }
  normalise(edits);
  return std::move(edits);
}

} // namespace irlens::fixes
