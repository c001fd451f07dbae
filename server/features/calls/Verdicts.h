/// The inliner as requests see it.
#pragma once

#include "passes/inlining/Inliner.h"
#include "protocol/Inlining.h"
#include "server/features/Findings.h"

namespace irlens::calls {

namespace inlining = passes::inlining;

/// Each option as `asked`, else as the client has set it, else as in `mlir-opt`.
inlining::Options optionsFor(const View &view,
                             const std::optional<protocol::InlinerOptions> &asked = std::nullopt);
inlining::Inliner inlinerFor(passes::Program &program, Purpose purpose, inlining::Options options);
/// The error for a request whose options cannot work.
std::optional<protocol::Error> checkOptions(const inlining::Options &options);

/// The ops of a function once it is inlined into, by the user's compiler if that read it.
std::uint64_t sizeAfter(const inlining::Result &decided, inlining::Node &node);
protocol::CallOutcome outcomeOf(const inlining::CallRecord &call);
/// Such as "@f is not in this dump", if the reason blames a call of a function that was not read.
std::optional<std::string> whyCalleeIsUnread(Snapshot &snapshot, const passes::Reason &reason);
/// Adds why a callee could not be read, which the inliner does not know.
passes::Reason withCause(Snapshot &snapshot, passes::Reason reason);
/// Gives up on the function around `op`, for which the inliner had this `trouble`. A callee that
/// could not be read costs only verdicts, which say so themselves.
void noteTrouble(Snapshot &snapshot, Coverage &coverage, mlir::Operation *op,
                 const passes::Reason &trouble, std::string_view kind = {});
/// The same if the call is undecided.
void noteTrouble(Snapshot &snapshot, Coverage &coverage, const inlining::CallRecord &call,
                 std::string_view kind = {});
/// Nothing for a call that is inlined.
std::optional<protocol::Reason> reasonFor(Snapshot &snapshot, const inlining::CallRecord &call);

} // namespace irlens::calls
