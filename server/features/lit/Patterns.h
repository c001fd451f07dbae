/// CHECK lines for printed IR.
#pragma once

#include "server/features/lit/Lines.h"

#include "llvm/ADT/StringRef.h"

namespace irlens::lit {

struct CheckLine {
  /// Such as `-NEXT`, or empty.
  std::string suffix;
  std::string pattern;
  bool operator==(const CheckLine &) const = default;
};

/// The lines for an alias, the head of a module, or an op in a module.
struct CheckBlock {
  /// The symbol that it defines, if any.
  std::string name;
  std::vector<CheckLine> lines;
  bool operator==(const CheckBlock &) const = default;
};

/// In the order of `output`. `located` is the same IR with its locations in `test`, which give the
/// captures their names; it may be empty. Schedules of transforms are left out.
std::vector<CheckBlock> patternsFor(llvm::StringRef output, llvm::StringRef located,
                                    const Lines &test, const std::string &testName);

} // namespace irlens::lit
