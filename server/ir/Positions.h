#pragma once

#include "server/text/Span.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"

#include <optional>

namespace mlir {
class AsmParserState;
} // namespace mlir

namespace irlens::ir {

/// Where the ops, values and blocks of one unit are in its text, in a fraction of the memory of
/// the parser's own record.
class Positions {
public:
  struct OpText {
    std::uint32_t begin = 0;
    std::uint32_t nameBegin = 0;
    std::uint32_t nameEnd = 0;
    std::uint32_t end = 0;
    bool operator==(const OpText &) const = default;
  };

  /// `state` describes `parsed`, which has the same structure as `roots` or is the same. Pointers
  /// count from `text`.
  Positions(llvm::ArrayRef<mlir::Operation *> roots, llvm::ArrayRef<mlir::Operation *> parsed,
            const mlir::AsmParserState &state, const char *text);
  /// `names` has blocks, and arguments as opaque pointers.
  Positions(std::vector<std::pair<mlir::Operation *, OpText>> ops,
            llvm::DenseMap<const void *, std::uint32_t> names);
  Positions() = default;
  /// For an op just as the parser made it from `text`. Nothing if its locations do not tell.
  static std::optional<Positions> fromLocations(mlir::Operation *root, std::string_view text);

  /// Follows a splice. The offsets of `added` count from the start of `old`.
  void replace(text::Span old, std::size_t newSize, const Positions &added);
  bool operator==(const Positions &) const = default;

  const OpText *find(mlir::Operation *op) const;
  /// The start of the name of a block or of a block's argument.
  std::optional<text::Offset> find(mlir::Block *block) const { return findName(block); }
  std::optional<text::Offset> find(mlir::BlockArgument argument) const {
    return findName(argument.getAsOpaquePointer());
  }
  /// The innermost op around `offset`.
  mlir::Operation *opAt(text::Offset offset) const { return opsNear(offset).around; }
  struct Near {
    mlir::Operation *around = nullptr;
    /// The last op that ends at or before the offset.
    mlir::Operation *lastEnded = nullptr;
  };
  Near opsNear(text::Offset offset) const;
  /// Of the op, or of its nearest ancestor that has text.
  text::Offset endOf(mlir::Operation *op) const;

private:
  class Reader;
  void sort();
  std::optional<text::Offset> findName(const void *key) const;

  /// Sorted by address.
  std::vector<std::pair<mlir::Operation *, OpText>> ops;
  llvm::DenseMap<const void *, std::uint32_t> names;
};

} // namespace irlens::ir
