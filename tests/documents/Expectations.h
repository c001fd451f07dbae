#pragma once

#include "tests/documents/Documents.h"

namespace irlens::test {

inline Json diagnosticsOf(const std::string &text) {
  const std::string uri = sharedClient().open(text);
  Json diagnostics = sharedClient().diagnostics(uri);
  sharedClient().close(uri);
  return diagnostics;
}

struct Expectation {
  std::string message;
  int severity = errorSeverity;
};

/// There is one diagnostic at each marked range, and no other.
inline void checkDiagnostics(const std::string &markedText,
                             const std::vector<Expectation> &expected) {
  const Marked marked(markedText);
  const Json diagnostics = diagnosticsOf(marked.text);
  INFO(diagnostics.dump(1));
  REQUIRE(diagnostics.size() == expected.size());
  for (std::size_t index = 0; index < expected.size(); ++index) {
    CHECK(diagnostics[index]["range"].get<Range>() == marked.ranges.at(index));
    CHECK(diagnostics[index]["severity"] == expected[index].severity);
    CHECK(contains(diagnostics[index]["message"].get<std::string>(), expected[index].message));
  }
}

} // namespace irlens::test
