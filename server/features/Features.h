/// Every feature is one file in this folder, with its entry points here.
#pragma once

#include "server/features/MethodTable.h"

#include <span>

namespace irlens {

struct FindingScope;
struct FindingSource;

MethodTable makeMethodTable();
std::span<const FindingSource> findingSources();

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
void addBytecode(MethodTable &methods);

// Calls
void addCallGraph(MethodTable &methods);
void addInlineHistory(MethodTable &methods);
void addCallHierarchy(MethodTable &methods);
void addCodeLens(MethodTable &methods);
void reportInlining(const FindingScope &scope);
void reportCallGraph(const FindingScope &scope);

// Redundant ops and fixes
void addCse(MethodTable &methods);
void reportCse(const FindingScope &scope);
void addAllocas(MethodTable &methods);
void reportAllocas(const FindingScope &scope);
void addFixAll(MethodTable &methods);
void addCodeActions(MethodTable &methods);

// Memory
void addNextAccess(MethodTable &methods);
void reportNextAccess(const FindingScope &scope);

// Pipelines and tools
void addPipelines(MethodTable &methods);

} // namespace irlens
