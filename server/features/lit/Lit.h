/// What other features add for a lit test.
#pragma once

#include "protocol/Fixes.h"
#include "protocol/Lit.h"
#include "server/features/MethodCall.h"

namespace irlens::lit {

/// Warnings that take no run: undefined variables, and expected errors that cannot come. `found`
/// are the text's other diagnostics.
std::vector<protocol::Diagnostic> warningsOf(const View &view,
                                             const std::vector<protocol::Diagnostic> &found);

/// The actions that write CHECK lines. They have no edit yet, since that takes running passes.
std::vector<protocol::CodeAction> checkActions(const View &view, protocol::Position position);
bool isCheckAction(const protocol::CodeAction &action);
void resolveCheckAction(MethodCall &call, const protocol::CodeAction &action);

} // namespace irlens::lit
