/// What can be fixed in a unit, and the edits that do it.
#pragma once

#include "protocol/Fixes.h"
#include "server/features/fixes/FixType.h"
#include "server/text/Edit.h"

namespace irlens {
class Coverage;
} // namespace irlens

namespace irlens::fixes {

/// In the order of the analyses that declare them.
std::vector<const FixType *> fixTypes(llvm::function_ref<bool(const FixType &)> isWanted);
/// The fix keeps a program as it is but for what it wastes, which inlining does not.
inline bool isSafe(const FixType &type) { return type.titleOfAll != nullptr; }
bool anyCascades(llvm::ArrayRef<const FixType *> types);

/// The fixes of these types for the ops that start in `selection`, in text order. `coverage` hears
/// of the analyses that MLIR did not survive.
std::vector<Fix> findFixes(Snapshot &snapshot, passes::ParsedUnit &unit,
                           llvm::ArrayRef<const FixType *> types, text::Span selection,
                           Coverage *coverage = nullptr);

struct AppliedFixes {
  std::vector<text::Edit> edits;
  /// How many ops they merge, remove, hoist or inline.
  std::uint32_t fixed = 0;
};

/// Edits after which the unit parses and verifies; none if there are no such. Of several fixes,
/// those that would break it are left out. With `cascade`, ops that only removed ops use go too.
/// An inlining must be the only fix.
AppliedFixes applyFixes(Snapshot &snapshot, passes::ParsedUnit &unit, llvm::ArrayRef<Fix> fixes,
                        bool cascade);

std::vector<protocol::TextEdit> toTextEdits(const View &view, llvm::ArrayRef<text::Edit> edits);

} // namespace irlens::fixes
