#include "server/ir/Definitions.h"

#include "server/text/Lexer.h"

namespace irlens::ir {

static text::NameKey keyOf(std::string_view name) { return text::nameKey(name[0], name.substr(1)); }

llvm::SmallVector<ResultGroup, 1> resultGroups(mlir::Operation *op, std::string_view list) {
  llvm::SmallVector<ResultGroup, 1> groups;
  text::Lexer lexer(list);
  unsigned first = 0;
  for (text::Token name = lexer.nextCode(); name.kind == text::TokenKind::value;
       name = lexer.nextCode()) {
    unsigned count = 1;
    if (lexer.nextCode().is(':')) {
      const llvm::StringRef number = lexer.nextCode().text;
      number.getAsInteger(number.starts_with("0x") ? 0 : 10, count);
      lexer.nextCode();
    }
    groups.push_back({name.text, op->getResults().slice(first, count)});
    first += count;
  }
  return groups;
}

mlir::Value Definitions::Entry::value(unsigned number) const {
  const auto first = llvm::cast<mlir::Value>(target);
  if (number == 0)
    return first;
  return first.getDefiningOp()->getResult(llvm::cast<mlir::OpResult>(first).getResultNumber() +
                                          number);
}

void Definitions::replace(text::Span old, std::size_t newSize,
                          llvm::ArrayRef<mlir::Operation *> ops, const Positions &positions,
                          std::string_view text) {
  const auto growth = static_cast<std::uint32_t>(newSize - old.size());
  auto kept = entries.begin();
  for (const Entry &entry : entries)
    if (!old.contains(entry.offset))
      (*kept++ = entry).offset += entry.offset >= old.end ? growth : 0;
  entries.erase(kept, entries.end());

  const auto oldCount = static_cast<std::ptrdiff_t>(entries.size());
  const auto add = [&](text::Offset at, mlir::Region *region, auto target, std::size_t count = 1) {
    entries.push_back({keyOf(text::Lexer(text, at).next().text), region, target,
                       static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(count)});
  };
  const auto addNamesOf = [&](mlir::Operation *op) {
    if (const Positions::OpText *written = op->getNumResults() > 0 ? positions.find(op) : nullptr)
      for (const auto &[name, values] :
           resultGroups(op, text.substr(written->begin, written->nameBegin - written->begin)))
        add(name.data() - text.data(), op->getParentRegion(), mlir::Value(values[0]),
            values.size());
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        if (const std::optional<text::Offset> at = positions.find(&block))
          add(*at, &region, &block);
        for (const mlir::BlockArgument argument : block.getArguments())
          if (const std::optional<text::Offset> at = positions.find(argument))
            add(*at, &region, mlir::Value(argument));
      }
    }
  };
  for (mlir::Operation *op : ops)
    op->walk(addNamesOf);
  const auto isBefore = [](const Entry &left, const Entry &right) {
    return std::tie(left.key, left.region) < std::tie(right.key, right.region);
  };
  std::sort(entries.begin() + oldCount, entries.end(), isBefore);
  std::inplace_merge(entries.begin(), entries.begin() + oldCount, entries.end(), isBefore);
}

llvm::ArrayRef<Definitions::Entry> Definitions::all(std::string_view name) const {
  const auto found = std::ranges::equal_range(entries, keyOf(name), {}, &Entry::key);
  return {found.data(), found.size()};
}

const Definitions::Entry *Definitions::find(std::string_view name, mlir::Region *region) const {
  const llvm::ArrayRef<Entry> named = all(name);
  const Entry *found = std::ranges::lower_bound(named, region, {}, &Entry::region);
  return found != named.end() && found->region == region ? found : nullptr;
}

} // namespace irlens::ir
