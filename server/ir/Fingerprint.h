/// Hashes that are the same in every process.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"

#include <array>

namespace irlens::ir {

inline std::uint64_t fingerprintOf(llvm::StringRef text) { return llvm::xxh3_64bits(text); }

inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const std::array<std::uint64_t, 2> both{first, second};
  return fingerprintOf({reinterpret_cast<const char *>(both.data()), sizeof(both)});
}

} // namespace irlens::ir
