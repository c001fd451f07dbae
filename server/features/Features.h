/// Every feature is one file in this folder, with its entry points here.
#pragma once

#include "server/features/Analysis.h"
#include "server/features/MethodTable.h"

namespace irlens {

MethodTable makeMethodTable();

// Analyses
Analysis inliningAnalysis();
Analysis callGraphAnalysis();
Analysis cseAnalysis();
Analysis allocaAnalysis();
Analysis bufferizationAnalysis();
Analysis loopInvariantAnalysis();
Analysis nextAccessAnalysis();
Analysis misuseAnalysis();
Analysis lifetimeAnalysis();

// The text and its errors
void addDiagnostics(MethodTable &methods);
void addFindings(MethodTable &methods);

// Navigation and display
void addHover(MethodTable &methods);
void addInlayHints(MethodTable &methods);
void addSemanticTokens(MethodTable &methods);
void addNavigation(MethodTable &methods);
void addRename(MethodTable &methods);
void addOutline(MethodTable &methods);
void addFolding(MethodTable &methods);
void addDocumentLinks(MethodTable &methods);
void addCompletion(MethodTable &methods);
void addFormatting(MethodTable &methods);
void addBytecode(MethodTable &methods);
void addLlvmImport(MethodTable &methods);

// Source lines
void addOpsOnLine(MethodTable &methods);
void addExplain(MethodTable &methods);

// Calls
void addCallGraph(MethodTable &methods);
void addInlineHistory(MethodTable &methods);
void addCallHierarchy(MethodTable &methods);
void addCodeLens(MethodTable &methods);

// Fixes
void addFixAll(MethodTable &methods);
void addCodeActions(MethodTable &methods);

// Pipelines and tools
void addPipelines(MethodTable &methods);
void addLogs(MethodTable &methods);
void addLitTests(MethodTable &methods);

} // namespace irlens
