/// Which ops of a unit some edits have touched.
#pragma once

#include "server/ir/Positions.h"
#include "server/text/Lexer.h"

namespace irlens::ir {

/// How a unit's text differs from the one that its IR was made from. Offsets are in the unit.
struct Difference {
  text::Offset begin = 0;
  std::string removed;
  std::size_t addedSize = 0;

  bool empty() const { return removed.empty() && addedSize == 0; }
  text::Span oldSpan() const { return {begin, begin + removed.size()}; }
  /// For an offset at or behind the end of `oldSpan`.
  text::Offset toNew(text::Offset old) const { return old + addedSize - removed.size(); }
  /// `span` must reach the end of `oldSpan` if it reaches into it.
  std::string oldText(std::string_view now, text::Span span) const;

  /// Takes in an edit that is about to be made to `now`.
  void add(std::string_view now, text::Span replaced, std::size_t newSize);
  /// Leaves out what is the same at both ends.
  void narrow(std::string_view now);
};

/// Consecutive ops of one block, perhaps none, whose text takes in a `Difference`.
class EditedRun {
public:
  /// Nothing unless the difference is within one block below `root`.
  static std::optional<EditedRun> find(mlir::Operation *root, const Positions &positions,
                                       const Difference &difference, std::string_view now);
  /// Makes this the op around it. False, with nothing done, if that is the root.
  bool widen();

  mlir::Block *block = nullptr;
  mlir::Block::iterator first;
  mlir::Block::iterator end;
  /// In the old text, from before the first op to the token behind the last. In the new text, the
  /// run starts with a token that the op before it treats as it did the old one, and that starts a
  /// line; and the token behind it is the same.
  text::Span oldSpan;
  text::Span newSpan() const { return {oldSpan.begin, difference->toNew(oldSpan.end)}; }
  auto ops() const { return llvm::make_range(first, end); }

private:
  struct Place;
  EditedRun(mlir::Operation *root, const Positions &positions, const Difference &difference,
            std::string_view now);

  text::Token oldToken(text::Offset from) const;
  Place placeOf(text::Offset offset) const;
  void startWith(mlir::Operation *op);
  void endWith(mlir::Operation *op);
  mlir::Operation *writtenAt(mlir::Block::iterator at) const;
  bool startsWell() const;
  bool endsWell() const;
  bool settle();

  mlir::Operation *root;
  const Positions *positions;
  const Difference *difference;
  std::string_view now;
  /// The whole lines of the old text that have the difference, and where they start.
  text::Offset linesStart;
  std::string oldLines;
};

} // namespace irlens::ir
