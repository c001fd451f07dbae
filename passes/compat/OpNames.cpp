#include "passes/compat/OpNames.h"

#include "passes/compat/Version.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::compat {

std::optional<std::string> newNameOf(std::string_view old) {
  const std::string_view bare = old.starts_with("std.") ? old.substr(4) : old;
  // An op may have been renamed twice.
  for (const Renamed &op : renamedOps)
    if (op.since <= mlirVersion && (op.old == old || op.old == bare))
      return newNameOf(op.now).value_or(std::string(op.now));
  for (const auto &[dialect, names] : movedOps)
    if (llvm::is_contained(llvm::split(names, ' '), llvm::StringRef(bare)))
      return std::string(dialect) + "." + std::string(bare);
  return std::nullopt;
}

} // namespace irlens::compat
