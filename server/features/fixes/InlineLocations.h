#pragma once

#include "server/features/fixes/Excerpt.h"
#include "server/ir/Snapshot.h"
#include "server/text/Edit.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::fixes {

/// Whether the copied ops can be given locations that LLVM accepts as the caller's debug info.
bool canRelocate(mlir::Operation *call, mlir::Operation *caller, mlir::Operation *callee);

/// Gives the ops of an inlined body `callsite` locations.
class Relocation {
public:
  /// `callerText` and `calleeText` hold those functions, and must outlive this.
  Relocation(Snapshot &snapshot, mlir::Operation *call, mlir::Operation *caller,
             const Excerpt &callerText, mlir::Operation *callee, const Excerpt &calleeText);

  /// Replaces the location at the end of the callee's `op`, or adds one.
  text::Edit relocate(mlir::Operation *op);
  /// An argument becomes a phi, which has a location too. Nothing if none is written.
  std::optional<text::Edit> relocate(mlir::BlockArgument argument);
  /// Defines the aliases that those edits use, if they use any. It is below the caller.
  std::optional<text::Edit> definitions() const;

private:
  /// The `loc(...)` of some text, each by the offset at which it ends.
  using Written = llvm::DenseMap<text::Offset, text::Span>;
  static Written findLocations(const Excerpt &lines, text::Span span);
  text::Edit atSite(text::Span old, mlir::Location location);
  std::string name(const std::string &location);

  Snapshot &snapshot;
  const Excerpt &calleeText;
  const text::Unit &callerUnit;
  Written written;
  /// What the copy is inlined at, without `loc()`. Empty if locations stay as they are.
  std::string site;

  llvm::StringMap<std::string> aliases;
  unsigned lastNumber = 0;
  std::string aliasLines;
  /// The lowest alias that the new ones use.
  text::AliasRef lowest;
};

/// The `loop_annotation` of `op` without what ties it to its function; empty if nothing does.
std::string detachedLoopAnnotation(mlir::Operation *op);

} // namespace irlens::fixes
