#include "server/features/Features.h"

#include "server/features/Findings.h"

namespace irlens {

MethodTable makeMethodTable() {
  MethodTable methods;
  // The text and its errors
  addDiagnostics(methods);
  addFindings(methods);

  // Navigation and display
  addHover(methods);
  addInlayHints(methods);
  addSemanticTokens(methods);
  addNavigation(methods);
  addRename(methods);
  addOutline(methods);
  addFolding(methods);
  addDocumentLinks(methods);
  addCompletion(methods);
  addBytecode(methods);

  // Calls
  addCallGraph(methods);
  addInlineHistory(methods);
  addCallHierarchy(methods);
  addCodeLens(methods);

  // Redundant ops and fixes
  addCse(methods);
  addAllocas(methods);
  addFixAll(methods);
  addCodeActions(methods);

  // Memory
  addNextAccess(methods);

  // Pipelines and tools
  addPipelines(methods);

  return methods;
}

std::span<const FindingSource> findingSources() {
  static const std::vector<FindingSource> sources = {
      // Calls
      {protocol::FindingKind::inlining, reportInlining},
      {protocol::FindingKind::callGraph, reportCallGraph},

      // Redundant ops and fixes
      {protocol::FindingKind::cse, reportCse},
      {protocol::FindingKind::alloca, reportAllocas},

      // Memory
      {protocol::FindingKind::nextAccess, reportNextAccess},
  };
  return sources;
}

} // namespace irlens
