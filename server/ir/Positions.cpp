#include "server/ir/Positions.h"

#include "mlir/AsmParser/AsmParserState.h"

namespace irlens::ir {

/// The parser skips the `<...>` of an unregistered type or attribute without making tokens of it,
/// so an op that ends with one is recorded as ending before it. Of `!dialect<...>` it
/// skips the last bracket.
static llvm::SMLoc pastOpaqueBody(llvm::SMLoc end) {
  const char *at = end.getPointer();
  if (*at != '<')
    return llvm::SMLoc::getFromPointer(*at == '>' ? at + 1 : at);
  bool inString = false;
  for (int depth = 0; *at != '\0'; ++at) {
    if (*at == '"')
      inString = !inString;
    else if (inString ? *at == '\\' : *at == '-' && at[1] == '>')
      ++at;
    else if (!inString && *at == '<')
      ++depth;
    else if (!inString && *at == '>' && --depth == 0)
      return llvm::SMLoc::getFromPointer(at + 1);
  }
  return end;
}

Positions::Positions(llvm::ArrayRef<mlir::Operation *> roots,
                     llvm::ArrayRef<mlir::Operation *> parsed, const mlir::AsmParserState &state,
                     const char *text) {
  const auto offsetOf = [&](llvm::SMLoc at) {
    return static_cast<std::uint32_t>(at.getPointer() - text);
  };
  const auto addName = [&](const void *key, llvm::SMRange at) {
    if (at.Start.isValid())
      names[key] = offsetOf(at.Start);
  };
  llvm::SmallVector<std::pair<mlir::Operation *, mlir::Operation *>> work;
  for (const auto [op, twin] : llvm::zip(roots, parsed))
    work.emplace_back(op, twin);
  while (!work.empty()) {
    const auto [op, twin] = work.pop_back_val();
    if (const auto *written = state.getOpDef(twin)) {
      const llvm::SMLoc begin = written->resultGroups.empty()
                                    ? written->loc.Start
                                    : written->resultGroups.front().definition.loc.Start;
      ops.emplace_back(op, OpText{offsetOf(begin), offsetOf(written->loc.Start),
                                  offsetOf(written->loc.End),
                                  offsetOf(pastOpaqueBody(written->scopeLoc.End))});
    }
    for (const auto [region, twinRegion] : llvm::zip(op->getRegions(), twin->getRegions())) {
      for (const auto [block, twinBlock] : llvm::zip(region, twinRegion)) {
        for (const auto [child, twinChild] : llvm::zip(block, twinBlock))
          work.emplace_back(&child, &twinChild);
        const auto *label = state.getBlockDef(&twinBlock);
        if (!label)
          continue;
        // A block without a label is recorded at the brace of its region.
        if (label->definition.loc.Start.isValid() &&
            *label->definition.loc.Start.getPointer() == '^')
          addName(&block, label->definition.loc);
        for (const auto [argument, name] : llvm::zip(block.getArguments(), label->arguments))
          addName(argument.getAsOpaquePointer(), name.loc);
      }
    }
  }
  sort();
}

void Positions::sort() {
  std::ranges::sort(ops, {}, [](const auto &entry) { return entry.first; });
  ops.shrink_to_fit();
}

Positions::Positions(std::vector<std::pair<mlir::Operation *, OpText>> ops,
                     llvm::DenseMap<const void *, std::uint32_t> names)
    : ops(std::move(ops)), names(std::move(names)) {
  std::ranges::sort(this->ops, {}, [](const auto &entry) { return entry.first; });
}

const Positions::OpText *Positions::find(mlir::Operation *op) const {
  const auto found =
      std::ranges::lower_bound(ops, op, {}, [](const auto &entry) { return entry.first; });
  return found != ops.end() && found->first == op ? &found->second : nullptr;
}

std::optional<text::Offset> Positions::findName(const void *key) const {
  const auto found = names.find(key);
  return found == names.end() ? std::nullopt : std::optional<text::Offset>(found->second);
}

Positions::Near Positions::opsNear(text::Offset offset) const {
  Near near;
  std::uint32_t latestBegin = 0;
  std::uint32_t latestEnd = 0;
  for (const auto &[op, written] : ops) {
    if (written.end > latestEnd && written.end <= offset) {
      near.lastEnded = op;
      latestEnd = written.end;
    } else if (offset - written.begin < written.end - written.begin &&
               written.begin >= latestBegin) {
      near.around = op;
      latestBegin = written.begin;
    }
  }
  return near;
}

text::Offset Positions::endOf(mlir::Operation *op) const {
  for (; op; op = op->getParentOp())
    if (const OpText *written = find(op))
      return written->end;
  return 0;
}

void Positions::replace(text::Span old, std::size_t newSize, const Positions &added) {
  const auto growth = static_cast<std::uint32_t>(newSize - old.size());
  const auto start = static_cast<std::uint32_t>(old.begin);
  const auto shifted = [](OpText text, std::uint32_t head, std::uint32_t end) {
    return OpText{text.begin + head, text.nameBegin + head, text.nameEnd + head, text.end + end};
  };
  auto kept = ops.begin();
  for (const auto &[op, text] : ops)
    if (!old.contains(text.begin))
      *kept++ = {op, shifted(text, growth * (text.begin >= old.end), growth * (text.end > start))};
  ops.erase(kept, ops.end());
  const auto keptCount = static_cast<std::ptrdiff_t>(ops.size());
  for (const auto &[op, text] : added.ops)
    ops.emplace_back(op, shifted(text, start, start));
  std::ranges::inplace_merge(ops, ops.begin() + keptCount, {},
                             [](const auto &entry) { return entry.first; });

  for (auto name = names.begin(); name != names.end(); ++name) {
    if (old.contains(name->second))
      names.erase(name);
    else
      name->second += growth * (name->second >= old.end);
  }
  for (const auto &[key, offset] : added.names)
    names[key] = start + offset;
}

} // namespace irlens::ir
