#pragma once

#include "server/features/fixes/Excerpt.h"
#include "server/ir/Snapshot.h"
#include "server/text/Edit.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::fixes {

/// The `%value` and `^block` names that a unit has.
class Names {
public:
  Names(Snapshot &snapshot, llvm::ArrayRef<mlir::Operation *> ops);

  /// Regions that do not enclose each other may each define the same name.
  unsigned definitions(llvm::StringRef name) const { return counts.lookup(name); }
  void release(llvm::StringRef name) { --counts[name]; }
  /// Takes `name` if it is free, and else one like it.
  std::string claim(llvm::StringRef name);

private:
  llvm::StringMap<unsigned> counts;
  /// The next number to try after each stem.
  llvm::StringMap<unsigned> numbers;
};

/// Turns changes to one unit's IR into the smallest edits of its text. The IR stays as it is.
class Rewriter {
public:
  Rewriter(Snapshot &snapshot, passes::ParsedUnit &unit);

  /// Its comments stay.
  void erase(mlir::Operation *op) { erased.insert(op); }
  bool isErased(mlir::Operation *op) const { return erased.contains(op); }
  bool isInsideErased(mlir::Operation *op) const;

  /// Of all uses. `to` is not itself replaced.
  void replace(mlir::Value from, mlir::Value to) { replacements[from] = to; }
  /// With a value that only the new text will have.
  void replace(mlir::Value from, std::string name) { spellings[from] = std::move(name); }
  mlir::Value resolve(mlir::Value value) const;

  /// Ops that go before the same target keep the order of the calls. A second move is ignored.
  void moveBefore(mlir::Operation *op, mlir::Operation *target) { moves.insert({op, target}); }
  /// The text of a new op, which had `oldIndent` where it comes from. They keep their order too.
  void insertBefore(mlir::Operation *target, llvm::StringRef op, llvm::StringRef oldIndent);
  /// Any other edit. One inside a moved op goes with it.
  void edit(text::Span span, std::string text) { edits.push_back({span, std::move(text)}); }

  /// In text order, with no two touching. Call once.
  std::vector<text::Edit> finish();

  const Excerpt &excerpt() const { return lines; }
  Names &names();

private:
  void renameIfAmbiguous(mlir::Value value);
  void avoidClashes();
  std::string spell(mlir::Value value);
  void respellOperands(mlir::Operation *user);
  void remove(text::Span span, bool keepComments);
  void move(mlir::Operation *op, mlir::Operation *target, std::span<const text::Edit> inner);

  Snapshot &snapshot;
  passes::ParsedUnit &unit;
  Excerpt lines;
  std::optional<Names> knownNames;

  llvm::SetVector<mlir::Operation *> erased;
  llvm::MapVector<mlir::Value, mlir::Value> replacements;
  /// How to write each value that gets another name.
  llvm::MapVector<mlir::Value, std::string> spellings;
  llvm::MapVector<mlir::Operation *, mlir::Operation *> moves;
  std::vector<text::Edit> edits;
};

/// A use such as `%pair#1` as `%pair` and 1. Without a number it means 0.
std::pair<llvm::StringRef, unsigned> splitUse(llvm::StringRef use);

/// Sorts them, and joins those that touch. Where they overlap, they must only delete.
void normalise(std::vector<text::Edit> &edits);

} // namespace irlens::fixes
