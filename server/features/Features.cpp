#include "server/features/Features.h"

#include "server/features/Findings.h"

namespace irlens {

MethodTable makeMethodTable() {
  MethodTable methods;
  // The text and its errors
  addDiagnostics(methods);
  addFindings(methods);

  // Navigation and display

  // Calls

  // Redundant ops and fixes

  // Memory

  // Pipelines and tools

  return methods;
}

std::span<const FindingSource> findingSources() {
  static const std::vector<FindingSource> sources = {
      // Calls

      // Redundant ops and fixes

      // Memory

  };
  return sources;
}

} // namespace irlens
