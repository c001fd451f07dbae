#pragma once

#include "server/ir/Guard.h"
#include "server/ir/Parse.h"
#include "server/text/Source.h"

#include "llvm/ADT/StringSet.h"

namespace irlens::ir {

/// Of brackets of any kind. MLIR parses, verifies and prints by recursion.
constexpr std::size_t maxNesting = 1000;

/// A problem at `head` if the unit goes past that.
std::optional<Problem> refuseNesting(const text::Source &source, const text::Unit &unit,
                                     text::Span head);

/// What all parsing of one chunk shares.
struct ParseSite {
  const text::Source &source;
  const text::Chunk &chunk;
  mlir::MLIRContext &context;
  Guard &guard;
  DistinctAttributes distinct = DistinctAttributes();
  /// A named struct was refused a body, perhaps only because of text that is gone or comes later.
  bool sawTypeConflict = false;
  /// Parse on one thread, so that it is always the same text that gives a struct its body.
  bool keepsOrder = false;

  /// Why the unit must be kept from the parser, if it must.
  std::optional<Problem> refusal(const text::Unit &unit) const;
  std::optional<Problem> refusal(text::AliasRef alias) const;
};

/// The dialects that a parse could still load, which must not happen while other threads parse.
class UnloadedDialects {
public:
  /// With `matters` false, there seem to be none.
  UnloadedDialects(mlir::MLIRContext &context, bool matters);
  /// Errs on the side of yes. Any thread.
  bool areNamedBy(const text::Unit &unit) const;
  bool areNamedBy(text::AliasRef alias) const;

private:
  bool areNamedIn(const text::Piece &piece, std::string_view text) const;

  llvm::StringSet<> names;
  /// For each first letter, a bit for each length.
  std::array<std::uint64_t, 256> lengths{};
};

} // namespace irlens::ir
