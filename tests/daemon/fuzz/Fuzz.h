#pragma once

#include <cstdio>
#include <cstdlib>

namespace irlens::fuzz {

/// libFuzzer keeps the input of a run that aborts.
inline void require(bool holds, const char *what) {
  if (holds)
    return;
  std::fprintf(stderr, "does not hold: %s\n", what);
  std::abort();
}

} // namespace irlens::fuzz
