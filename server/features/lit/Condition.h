/// The conditions after `REQUIRES:`, `UNSUPPORTED:` and `XFAIL:`.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace irlens::lit {

/// Most features come from lit's configuration, which is a program that irlens does not run.
enum class Truth : std::uint8_t { no, unknown, yes };

/// Nothing if `text` is no condition. `isOwnBuild` is that of `Script`.
std::optional<Truth> evaluate(llvm::StringRef text, bool isOwnBuild);

} // namespace irlens::lit
