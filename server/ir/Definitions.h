#pragma once

#include "server/ir/Positions.h"
#include "server/text/Piece.h"

namespace irlens::ir {

/// One name in an op's list of results, such as `%pair:2`.
struct ResultGroup {
  std::string_view name;
  mlir::ResultRange values;
};
/// `list` is the op's text before its name.
llvm::SmallVector<ResultGroup, 1> resultGroups(mlir::Operation *op, std::string_view list);

/// What the `%names` and `^names` in the text of one unit stand for.
class Definitions {
public:
  struct Entry {
    text::NameKey key = 0;
    mlir::Region *region = nullptr;
    /// A block, or the first of the name's values.
    llvm::PointerUnion<mlir::Block *, mlir::Value> target;
    /// Where the name is defined.
    std::uint32_t offset = 0;
    std::uint32_t valueCount = 1;

    mlir::Value value(unsigned number = 0) const;
  };

  /// Drops the names in `old`, moves those behind it, and adds the names that `ops` define.
  /// `positions` and `text` are those after the change.
  void replace(text::Span old, std::size_t newSize, llvm::ArrayRef<mlir::Operation *> ops,
               const Positions &positions, std::string_view text);

  /// `name` has its sigil.
  llvm::ArrayRef<Entry> all(std::string_view name) const;
  const Entry *find(std::string_view name, mlir::Region *region) const;

private:
  /// Sorted by key and region.
  std::vector<Entry> entries;
};

} // namespace irlens::ir
