/// The inliner as requests see it.
#pragma once

#include "passes/inlining/Inliner.h"
#include "protocol/Inlining.h"
#include "server/ir/Snapshot.h"

namespace irlens::calls {

namespace inlining = passes::inlining;

/// Each option as `asked`, else as the client has set it, else as in `mlir-opt`.
inlining::Options optionsFor(const View &view,
                             const std::optional<protocol::InlinerOptions> &asked = std::nullopt);
/// For a request about the functions of `program` that start in `selection`.
inlining::Inliner inlinerFor(const View &view, passes::Program &program, text::Span selection,
                             inlining::Options options);
/// The error for a request whose options cannot work.
std::optional<protocol::Error> checkOptions(const inlining::Options &options);

protocol::CallOutcome outcomeOf(const inlining::Call &call);
/// Nothing for a call that is inlined.
std::optional<protocol::Reason> reasonFor(Snapshot &snapshot, const inlining::Call &call);

} // namespace irlens::calls
