/// Checks of our own invariants, for every layer. `assert` cannot serve, since MLIR's headers must
/// be compiled with `NDEBUG`, and the tests run the optimised program.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace irlens {

/// Where failures are written. Assertions are on only while this is set, as the tests set it.
inline const char *assertionLog() {
  static const char *const path = std::getenv("IRLENS_ASSERTION_LOG");
  return path;
}

/// A worker's abort alone would pass for one of MLIR's crashes, which some tests expect.
[[noreturn]] inline void failAssertion(const char *condition, const char *file, int line) {
  for (std::FILE *out : {stderr, std::fopen(assertionLog(), "a")})
    if (out) {
      std::fprintf(out, "%s:%d: assertion failed: %s\n", file, line, condition);
      std::fflush(out);
    }
  std::abort();
}

} // namespace irlens

/// The condition must have no effects, and may take as long as the work around it.
#define IRLENS_ASSERT(...)                                                                         \
  (!irlens::assertionLog() || (__VA_ARGS__)                                                        \
       ? void()                                                                                    \
       : irlens::failAssertion(#__VA_ARGS__, __FILE__, __LINE__))
