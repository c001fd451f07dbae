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
  };

  /// `state` describes `parsed`, which has the same structure as `roots` or is the same. Pointers
  /// count from `text`.
  Positions(llvm::ArrayRef<mlir::Operation *> roots, llvm::ArrayRef<mlir::Operation *> parsed,
            const mlir::AsmParserState &state, const char *text);
  /// `names` has blocks, and arguments as opaque pointers.
  Positions(std::vector<std::pair<mlir::Operation *, OpText>> ops,
            llvm::DenseMap<const void *, std::uint32_t> names);
  Positions() = default;

  const OpText *find(mlir::Operation *op) const;
  /// The start of the name of a block or of a block's argument.
  std::optional<text::Offset> find(mlir::Block *block) const { return findName(block); }
  std::optional<text::Offset> find(mlir::BlockArgument argument) const {
    return findName(argument.getAsOpaquePointer());
  }
  /// The innermost op around `offset`.
  mlir::Operation *opAt(text::Offset offset) const;

private:
  std::optional<text::Offset> findName(const void *key) const;

  /// Sorted by address.
  std::vector<std::pair<mlir::Operation *, OpText>> ops;
  llvm::DenseMap<const void *, std::uint32_t> names;
};

} // namespace irlens::ir
