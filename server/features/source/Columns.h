/// MLIR leaves it open where columns start. Compilers count from 1, but JAX and some versions of
/// Triton pass on Python's own columns, which count from 0.
#pragma once

#include "server/text/Source.h"

#include <string_view>

namespace irlens {

inline bool isPythonPath(std::string_view file) { return file.ends_with(".py"); }

/// Whether `file` is Python, and the start of the text shows that one of these made it.
bool countsColumnsFromZero(const text::Source &source, std::string_view file);

/// 0 stays, since it also stands for no column.
inline std::uint32_t columnFromOne(std::uint32_t column, bool isFromZero) {
  return isFromZero && column != 0 && column != UINT32_MAX ? column + 1 : column;
}

} // namespace irlens
