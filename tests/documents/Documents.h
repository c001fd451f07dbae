#pragma once

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {

constexpr int errorSeverity = 1;

/// Whether MLIR would reject the text that has these diagnostics. Nothing if an unknown dialect
/// leaves that open.
inline std::optional<bool> isRejected(const Json &diagnostics) {
  std::optional<bool> verdict = false;
  for (const Json &diagnostic : diagnostics) {
    if (diagnostic["code"] == "unknownDialect")
      verdict.reset();
    else if (diagnostic["severity"] == errorSeverity)
      return true;
  }
  return verdict;
}

inline bool mlirRejects(const std::string &text) {
  // mlir-opt cannot split at the very first byte.
  return runMlirOpt({"--split-input-file", "--allow-unregistered-dialect",
                     "--mlir-disable-threading", "--emit-bytecode", "-o", "/dev/null"},
                    "\n" + text)
             .status != 0;
}

/// A counter of `irlens/status`, over all documents.
inline std::int64_t counter(LspClient &client, const char *name) {
  return client.request("irlens/status").at(name).get<std::int64_t>();
}

} // namespace irlens::test
