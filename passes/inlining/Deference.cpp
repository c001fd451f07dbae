#include "passes/inlining/Deference.h"

namespace irlens::passes::inlining {

using Code = Refusal::Code;
using CallFate = CompilerInlining::CallFate;

static Refusal keptBy(CompilerInlining &compiler, const CallRecord &call) {
  const Reason *why =
      compiler.objectionTo(call.written, call.target != nullptr ? call.target->op : nullptr);
  return {.code = Code::toolDecided,
          .cause = why != nullptr ? why : compiler.unexplained(CallFate::kept)};
}

std::optional<Refusal> refusalBy(CompilerInlining &compiler, const CallRecord &call) {
  const CallFate fate = compiler.fateOf(call.written, call.parent != nullptr);
  // A dump, or a caller with errors, lets the compiler erase a function that is not dead.
  if (fate == CallFate::kept || (fate == CallFate::unknown && compiler.failure() == nullptr &&
                                 compiler.objectionTo(call.written, call.target->op) != nullptr))
    return keptBy(compiler, call);
  return std::nullopt;
}

CallRecord deferTo(CompilerInlining &compiler, CallRecord ours) {
  const auto refused = [&](const Refusal &refusal) {
    ours.round = 0;
    ours.exposed.clear();
    ours.refusal = refusal;
    return ours;
  };
  const Outcome outcome = ours.outcome();
  if (outcome == Outcome::undecided && ours.refusal.cause->code == NoAnswer::notParsed)
    return ours;
  if (const Reason *failure = compiler.failure())
    return refused({.code = Code::undecided, .cause = failure});
  const CallFate fate = compiler.fateOf(ours.written, /*isCopy=*/false);
  if (fate == CallFate::kept)
    return outcome == Outcome::kept ? ours : refused(keptBy(compiler, ours));
  if (fate == CallFate::unknown || (outcome == Outcome::removed && fate != CallFate::inlined))
    return ours;
  const bool hasBody = ours.target != nullptr && ours.target->body != nullptr;
  if (fate == CallFate::removed || !hasBody || (fate == CallFate::gone && outcome == Outcome::kept))
    return refused({.code = Code::toolRemoved, .cause = compiler.unexplained(CallFate::removed)});
  ours.round = std::max(ours.round, 1U);
  return ours;
}

CallableFate deferTo(CompilerInlining &compiler, Node &function, const CallableFate &ours) {
  using Kind = CallableFate::Kind;
  if (ours.kind == Kind::undecided || ours.kind == Kind::visible)
    return ours;
  if (const Reason *failure = compiler.failure())
    return {.kind = Kind::undecided, .other = &function, .cause = failure};
  const bool stays = compiler.sizeOf(function.op).has_value();
  if (stays == (ours.kind != Kind::moved && ours.kind != Kind::erased))
    return ours;
  return {stays ? Kind::stillUsed : Kind::erased};
}

} // namespace irlens::passes::inlining
