#include "server/features/Features.h"

namespace irlens {

std::span<const Analysis> analyses() {
  static const std::array all = {
      inliningAnalysis(), callGraphAnalysis(),     cseAnalysis(),
      allocaAnalysis(),   nextAccessAnalysis(),    misuseAnalysis(),
      lifetimeAnalysis(), bufferizationAnalysis(), loopInvariantAnalysis(),
  };
  return all;
}

MethodTable makeMethodTable() {
  MethodTable methods;
  for (const Analysis &analysis : analyses())
    if (analysis.addMethods)
      analysis.addMethods(methods);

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
  addFormatting(methods);
  addBytecode(methods);
  addLlvmImport(methods);

  // Source lines
  addOpsOnLine(methods);
  addExplain(methods);

  // Calls
  addCallGraph(methods);
  addInlineHistory(methods);
  addCallHierarchy(methods);
  addCodeLens(methods);

  // Fixes
  addFixAll(methods);
  addCodeActions(methods);

  // Pipelines and tools
  addPipelines(methods);
  addLogs(methods);
  addLitTests(methods);

  return methods;
}

} // namespace irlens
