/// What can be fixed in a unit, and the edits that do it.
#pragma once

#include "protocol/Fixes.h"
#include "server/ir/Snapshot.h"
#include "server/text/Edit.h"

namespace irlens {
class Coverage;
} // namespace irlens

namespace irlens::fixes {

using protocol::FixKind;

struct Fix {
  FixKind kind = FixKind::merge;
  mlir::Operation *op = nullptr;
  /// The op that replaces a duplicate, the one that an alloca goes before, or a callee.
  mlir::Operation *other = nullptr;
};

/// The fixes that keep a program as it is but for what it wastes, which inlining does not.
constexpr std::array safeKinds = {FixKind::merge, FixKind::removeDeadOp, FixKind::removeDeadStore,
                                  FixKind::hoist};

/// The fixes of these kinds for the ops that start in `selection`, in text order. `coverage` hears
/// of the analyses that MLIR did not survive.
std::vector<Fix> findFixes(Snapshot &snapshot, passes::ParsedUnit &unit,
                           llvm::ArrayRef<FixKind> kinds, text::Span selection,
                           Coverage *coverage = nullptr);

struct Outcome {
  std::vector<text::Edit> edits;
  /// How many ops they merge, remove, hoist or inline.
  std::uint32_t fixed = 0;
};

/// Edits after which the unit parses and verifies; none if there are no such. Of several fixes,
/// those that would break it are left out. With `cascade`, ops that only removed ops use go too.
/// An inlining must be the only fix.
Outcome applyFixes(Snapshot &snapshot, passes::ParsedUnit &unit, llvm::ArrayRef<Fix> fixes,
                   bool cascade);

std::vector<protocol::TextEdit> toTextEdits(const View &view, llvm::ArrayRef<text::Edit> edits);

} // namespace irlens::fixes
