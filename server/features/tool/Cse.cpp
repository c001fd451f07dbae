/// What the tool's `--cse` erases: the ops whose places are gone from its output.
#include "server/features/tool/Tool.h"

#include "llvm/ADT/DenseMap.h"

namespace irlens::tool {
namespace {

class Comparison {
public:
  Comparison(const std::vector<ListedOp> &before, const std::vector<ListedOp> &after)
      : before(before), after(after), survivor(before.size()), original(after.size()),
        users(before.size()), replacements(before.size()) {
    // CSE neither adds nor moves ops, so `after` is a subsequence.
    std::size_t next = 0;
    for (const auto [index, op] : llvm::enumerate(before)) {
      if (next < after.size() && op.places == after[next].places && op.name == after[next].name &&
          (!op.parent || survivor[*op.parent] == after[next].parent)) {
        survivor[index] = next;
        original[next++] = index;
      }
      for (const auto [number, operand] : llvm::enumerate(op.operands))
        if (operand)
          users[*operand].emplace_back(index, number);
    }
    matches = next == after.size();
    for (std::size_t op = 0; op < before.size(); ++op)
      if (!survivor[op])
        replacements[op] = replacementSeenByUsers(op);
    fillInFromShapes();
  }

  bool isOutermostErased(std::size_t op) const {
    return !survivor[op] && (!before[op].parent || survivor[*before[op].parent]);
  }
  /// CSE looks at an op before its users, so one that has any is not dead when it is erased.
  bool isDuplicate(std::size_t op) const { return !users[op].empty(); }
  std::optional<std::size_t> replacement(std::size_t op) const { return replacements[op]; }

  bool matches = false;

private:
  std::optional<std::size_t> replacementSeenByUsers(std::size_t op) const {
    for (const auto &[user, number] : users[op]) {
      if (!survivor[user])
        continue;
      const auto &operands = after[*survivor[user]].operands;
      if (number < operands.size() && operands[number])
        return original[*operands[number]];
    }
    return std::nullopt;
  }

  /// For those whose users went too: an op that stays and reads the same, if it surely dominates.
  void fillInFromShapes() {
    // The last in each block, and the only one in each parent, by shape.
    llvm::DenseMap<llvm::hash_code, std::optional<std::size_t>> inBlock, inParent;
    for (const auto [index, op] : llvm::enumerate(before)) {
      llvm::hash_code shape = llvm::hash_combine(op.name, op.shapeHash);
      for (const std::optional<std::size_t> &operand : op.operands)
        shape = llvm::hash_combine(shape, operand && replacements[*operand] ? replacements[*operand]
                                                                            : operand);
      if (survivor[index]) {
        inBlock[llvm::hash_combine(op.block, shape)] = index;
        const auto [entry, isNew] =
            inParent.try_emplace(llvm::hash_combine(op.parent, shape), index);
        if (!isNew)
          entry->second.reset();
        continue;
      }
      if (!isDuplicate(index))
        continue;
      std::optional<std::size_t> &found = replacements[index];
      std::vector<std::optional<std::size_t>> elsewhere;
      for (std::optional<std::size_t> at = index; at && !found; at = before[*at].parent) {
        found = inBlock.lookup(llvm::hash_combine(before[*at].block, shape));
        if (const llvm::hash_code key = llvm::hash_combine(before[*at].parent, shape);
            inParent.contains(key))
          elsewhere.push_back(inParent.lookup(key));
      }
      if (!found && elsewhere.size() == 1)
        found = elsewhere.front();
    }
  }

  const std::vector<ListedOp> &before;
  const std::vector<ListedOp> &after;
  std::vector<std::optional<std::size_t>> survivor;
  std::vector<std::size_t> original;
  /// Each with the number of the operand.
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> users;
  std::vector<std::optional<std::size_t>> replacements;
};

} // namespace

Expected<protocol::CseResult> cseCandidates(const Tool &tool, const protocol::QueryParams &params) {
  const text::Span selection = tool.snapshot.selection(params.range);
  const Expected<std::vector<ToolChunk>> chunks = tool.validChunks(selection);
  if (!chunks)
    return chunks.error();
  protocol::CseResult result{tool.snapshot.version};
  for (const ToolChunk &chunk : *chunks) {
    const Expected<const Reading *> reading = chunk.after("cse");
    if (!reading)
      return reading.error();
    if (!(*reading)->listing)
      return protocol::Error{protocol::ErrorCode::requestFailed, (*reading)->output.message};
    const Comparison comparison(chunk.ops(), (*reading)->listing->ops);
    if (!comparison.matches)
      return protocol::Error{protocol::ErrorCode::requestFailed,
                             "the --opt-tool's cse did more than erase ops"};
    for (std::size_t op = 0; op < chunk.ops().size(); ++op) {
      const std::optional<text::Span> span = chunk.span(op);
      if (!comparison.isOutermostErased(op) || !span || !selection.contains(span->begin))
        continue;
      protocol::CseCandidate &candidate = result.candidates.emplace_back();
      candidate.range = chunk.range(op);
      candidate.reason = {"toolDecided", "Nothing uses this op, and the tool's CSE erases it."};
      if (!comparison.isDuplicate(op))
        continue;
      candidate.kind = protocol::CseKind::duplicate;
      candidate.reason.message = "The tool's CSE replaces this op with an earlier one.";
      if (const std::optional<std::size_t> existing = comparison.replacement(op))
        candidate.existing = chunk.range(*existing);
    }
  }
  result.undecided = tool.rejected(selection);
  std::ranges::stable_sort(result.candidates, {}, &protocol::CseCandidate::range);
  return result;
}

} // namespace irlens::tool
