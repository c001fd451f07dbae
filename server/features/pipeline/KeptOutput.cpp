#include "server/features/pipeline/KeptOutput.h"

#include "server/features/pipeline/Chunks.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace irlens::pipeline {
namespace {

using llvm::StringRef;
using passes::pipeline::Plan;
using passes::pipeline::RunResult;
using text::TokenKind;
using Definitions = llvm::DenseMap<StringRef, StringRef>;

/// A printed module, cut at the ops directly in it.
struct Printed {
  explicit Printed(StringRef text) {
    std::vector<const char *> cuts;
    for (const StringRef line : llvm::split(text, '\n'))
      if (line == "}" ||
          (line.size() > 2 && line.starts_with("  ") && !StringRef(" })]^").contains(line[2])))
        cuts.push_back(line.data());
    cuts.push_back(text.end());
    head = text.take_front(cuts.front() - text.data());
    for (std::size_t i = 1; i < cuts.size(); ++i)
      ops.emplace_back(cuts[i - 1], cuts[i] - cuts[i - 1]);
    if (!ops.empty())
      tail = ops.pop_back_val();
  }

  StringRef head;
  llvm::SmallVector<StringRef> ops;
  StringRef tail;
};

Definitions definitionsIn(StringRef head) {
  Definitions definitions;
  for (const StringRef line : llvm::split(head, '\n'))
    if (line.starts_with("#") || line.starts_with("!"))
      definitions.insert(line.split(" = "));
  return definitions;
}

/// In text order, with repeats.
std::vector<StringRef> aliasesUsedIn(StringRef text, const Definitions &definitions) {
  std::vector<StringRef> used;
  text::Lexer lexer(text);
  for (text::Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next())
    if ((token.kind == TokenKind::attribute || token.kind == TokenKind::type) &&
        definitions.contains(token.text))
      used.emplace_back(token.text);
  return used;
}

/// Pairs the aliases of a function that was printed alone with those of the whole module. A module
/// numbers its aliases by first use, so it keeps its numbers if the function, old and new, first
/// uses the same definitions in the same order.
class Renaming {
public:
  Renaming(const Definitions &local, const Definitions &global) : local(local), global(global) {}

  /// `now` in the module's names, unless the module's aliases would change.
  std::optional<std::string> apply(StringRef now, StringRef before) {
    const std::vector<StringRef> used = aliasesUsedIn(now, local);
    const std::vector<StringRef> usedBefore = aliasesUsedIn(before, global);
    const llvm::SmallSetVector<StringRef, 16> ours(used.begin(), used.end());
    const llvm::SmallSetVector<StringRef, 16> theirs(usedBefore.begin(), usedBefore.end());
    if (ours.size() != theirs.size() || now.contains("distinct[") || before.contains("distinct["))
      return std::nullopt;
    // Two attributes that differ only in being distinct cannot be told apart by their text.
    for (const auto [name, other] : llvm::zip(ours, theirs))
      if (local.lookup(name).contains("distinct[") || !pair(name, other))
        return std::nullopt;
    while (!unchecked.empty())
      if (const StringRef name = unchecked.pop_back_val();
          !agree(local.lookup(name), global.lookup(names.lookup(name))))
        return std::nullopt;

    std::string renamed;
    const char *copied = now.begin();
    for (const StringRef name : used) {
      renamed.append(copied, name.begin()).append(names.lookup(name));
      copied = name.end();
    }
    return renamed.append(copied, now.end());
  }

private:
  /// Of aliases, or of the numbers of distinct attributes. False if either is paired otherwise.
  bool pair(StringRef ours, StringRef theirs) {
    const auto [entry, isNew] = names.try_emplace(ours, theirs);
    if (!isNew)
      return entry->second == theirs;
    if (local.contains(ours))
      unchecked.push_back(ours);
    return taken.insert(theirs).second;
  }

  bool agree(StringRef ours, StringRef theirs) {
    text::Lexer left(ours);
    text::Lexer right(theirs);
    for (int sinceDistinct = 3;; ++sinceDistinct) {
      const text::Token a = left.next();
      const text::Token b = right.next();
      if (a.kind != b.kind || a.kind == TokenKind::end)
        return a.kind == b.kind;
      if (a.isWord("distinct"))
        sinceDistinct = 0;
      const bool isName = (sinceDistinct == 2 && a.kind == TokenKind::number) ||
                          (local.contains(a.text) && global.contains(b.text));
      if (isName ? !pair(a.text, b.text) : a.text != b.text || local.contains(a.text))
        return false;
    }
  }

  const Definitions &local;
  const Definitions &global;
  llvm::DenseMap<StringRef, StringRef> names;
  llvm::DenseSet<StringRef> taken;
  llvm::SmallVector<StringRef> unchecked;
};

std::span<const std::unique_ptr<text::Piece>> piecesOf(const text::Source &source,
                                                       const text::Chunk &chunk) {
  const std::size_t first = chunk.marker ? chunk.marker->index : 0;
  const std::size_t last = source.pieceAt(chunkExtent(source, chunk).end).index;
  return source.pieces().subspan(first, last + 1 - first);
}

/// The function is the origin `origin` of `input`.
std::optional<std::uint64_t> headHashOf(const text::Source &source, const PipelineInput &input,
                                        std::size_t origin) {
  const text::Span whole = input.spans[origin];
  if (origin + 1 == input.spans.size() || input.spans[origin + 1] == whole ||
      !whole.contains(input.spans[origin + 1].begin))
    return std::nullopt;
  return llvm::xxh3_64bits(
      StringRef(source.text({whole.begin, input.spans[origin + 1].begin})).rtrim());
}

using Kept = PerChunk<KeptOutput>;

} // namespace

std::shared_ptr<KeptOutput> KeptOutput::find(Snapshot &snapshot, const text::Chunk &chunk,
                                             const Plan &plan) {
  const std::shared_ptr<KeptOutput> &kept =
      snapshot.caches().get<Kept>(passes::DependsOn::owner()).slot(snapshot.source, chunk);
  return kept && kept->pipeline == plan.text ? kept : nullptr;
}

void KeptOutput::keep(Snapshot &snapshot, const text::Chunk &chunk, const Plan &plan,
                      const PipelineInput &input, const RunResult &outcome,
                      std::string_view output) {
  std::shared_ptr<KeptOutput> &slot =
      snapshot.caches().get<Kept>(passes::DependsOn::owner()).slot(snapshot.source, chunk);
  slot = nullptr;
  // Messages, and output that quotes places in the document, would have to move with the text.
  if (!input.results || outcome.parts.empty() || !outcome.messages.empty() ||
      !input.diagnostics.empty() || StringRef(output).contains(snapshot.client.uri))
    return;
  const Printed printed(output);
  // Values in a function are numbered on from those of the module.
  const auto hasResults = [](StringRef op) { return op.starts_with("  %"); };
  if (printed.ops.size() != outcome.parts.size() || llvm::any_of(printed.ops, hasResults))
    return;

  slot = std::make_shared<KeptOutput>();
  slot->pipeline = plan.text;
  slot->head = printed.head.str();
  slot->tail = printed.tail.str();
  slot->aliases = definitionsIn(slot->head);
  const auto pieces = piecesOf(snapshot.source, chunk);
  for (const auto &piece : pieces)
    slot->pieceHashes.push_back(llvm::xxh3_64bits(piece->text));
  for (const auto [index, part] : llvm::enumerate(outcome.parts)) {
    slot->parts.push_back({printed.ops[index].str(), part.changed});
    const text::Piece &piece = snapshot.source.pieceAt(input.spans[part.origin].begin);
    const std::optional<std::uint64_t> head = headHashOf(snapshot.source, input, part.origin);
    if (head && !part.changed.empty() && piece.shape.kind == text::PieceKind::function &&
        piece.unit->pieces.size() == 1)
      slot->functions[piece.index - pieces.front()->index] = {index, *head, piece.aliases};
  }
}

std::optional<RunResult> KeptOutput::update(Snapshot &snapshot, const text::Chunk &chunk,
                                            const Plan &plan, Run run) {
  const auto pieces = piecesOf(snapshot.source, chunk);
  if (pieces.size() != pieceHashes.size())
    return std::nullopt;
  std::map<std::size_t, std::uint64_t> edited;
  for (const auto [index, piece] : llvm::enumerate(pieces)) {
    const std::uint64_t hash = llvm::xxh3_64bits(piece->text);
    if (hash == pieceHashes[index])
      continue;
    if (!functions.contains(index))
      return std::nullopt;
    edited[index] = hash;
  }
  for (const auto [index, hash] : edited) {
    if (!rerun(snapshot, *pieces[index], functions.at(index), plan, run))
      return std::nullopt;
    pieceHashes[index] = hash;
  }

  RunResult outcome{.changed = std::vector<bool>(plan.steps.size()), .ranOn = edited.size()};
  for (const Part &part : parts) {
    outcome.reused += part.changed.empty() ? 0 : 1;
    for (std::size_t step = 0; step < part.changed.size(); ++step)
      outcome.changed[step] = outcome.changed[step] || part.changed[step];
  }
  outcome.reused -= outcome.ranOn;
  return outcome;
}

bool KeptOutput::rerun(Snapshot &snapshot, const text::Piece &piece, Function &function,
                       const Plan &plan, Run run) {
  if (piece.unit->pieces.size() != 1 || piece.hasParseScopedNames ||
      !std::ranges::includes(function.aliases, piece.aliases) || !snapshot.parsed(*piece.unit))
    return false;
  PipelineInput input(snapshot, *piece.unit->chunk, plan, snapshot.source.span(*piece.unit));
  if (!input.isPartialCopy() || input.spans.empty() ||
      headHashOf(snapshot.source, input, 0) != function.headHash)
    return false;
  const RunResult outcome = run(input);
  if (outcome.parts.empty() || !outcome.messages.empty())
    return false;
  const std::string alone = input.print(false).text;
  const Printed printed(alone);
  // An excerpt's locations are not those of the document, so no string may quote one.
  if (printed.ops.size() != 1 || printed.ops.front().contains("loc(\\22"))
    return false;
  Part &part = parts[function.part];
  std::optional<std::string> renamed =
      Renaming(definitionsIn(printed.head), aliases).apply(printed.ops.front(), part.printed);
  if (!renamed ||
      StringRef(*renamed).split('\n').first != StringRef(part.printed).split('\n').first)
    return false;
  part = {std::move(*renamed), outcome.changed};
  return true;
}

std::string KeptOutput::text() const {
  std::size_t size = head.size() + tail.size();
  for (const Part &part : parts)
    size += part.printed.size();
  std::string whole;
  whole.reserve(size);
  whole += head;
  for (const Part &part : parts)
    whole += part.printed;
  whole += tail;
  return whole;
}

} // namespace irlens::pipeline
