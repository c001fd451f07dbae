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

mlir::Operation *Positions::opAt(text::Offset offset) const {
  const std::pair<mlir::Operation *, OpText> *innermost = nullptr;
  for (const auto &entry : ops)
    if (entry.second.begin <= offset && offset < entry.second.end &&
        (!innermost || entry.second.begin > innermost->second.begin))
      innermost = &entry;
  return innermost ? innermost->first : nullptr;
}

} // namespace irlens::ir
