#include "server/features/calls/Verdicts.h"

#include "passes/common/Names.h"
#include "passes/inlining/CompilerInlining.h"
#include "passes/inlining/Legality.h"
#include "passes/inlining/ProgramBudget.h"
#include "server/ir/foreign/Answers.h"

namespace irlens::calls {

inlining::Options optionsFor(const View &view,
                             const std::optional<protocol::InlinerOptions> &asked) {
  inlining::Options options;
  for (const auto &given : {view.client.settings.inliner, asked}) {
    if (!given)
      continue;
    // MLIR's threshold is unsigned, and its largest value, -1, means that there is none.
    if (given->threshold && *given->threshold >= 0 && *given->threshold < UINT32_MAX)
      options.threshold = static_cast<std::uint32_t>(*given->threshold);
    else if (given->threshold)
      options.threshold.reset();
    options.maxIterations = given->maxIterations.value_or(options.maxIterations);
    options.defaultPipeline = given->defaultPipeline.value_or(options.defaultPipeline);
    options.budget = given->budget.value_or(options.budget);
  }
  return options;
}

inlining::Inliner inlinerFor(passes::Program &program, Purpose purpose, inlining::Options options) {
  if (purpose == Purpose::reportDocument)
    options = inlining::forWholeProgram(program, std::move(options));
  return {program, ir::withCompiler(program, std::move(options))};
}

std::optional<protocol::Error> checkOptions(const inlining::Options &options) {
  if (const std::optional<std::string> problem = inlining::checkPipeline(options.defaultPipeline))
    return protocol::Error{protocol::ErrorCode::invalidParams, "defaultPipeline: " + *problem};
  return std::nullopt;
}

std::uint64_t sizeAfter(const inlining::Result &decided, inlining::Node &node) {
  const auto &compiler = decided.options.compiler;
  return (compiler ? compiler->sizeOf(node.op) : std::nullopt)
      .value_or(decided.functionOf.lookup(&node)->size);
}

protocol::CallOutcome outcomeOf(const inlining::CallRecord &call) {
  switch (call.outcome()) {
  case inlining::Outcome::inlined:
    return protocol::CallOutcome::inlined;
  case inlining::Outcome::kept:
    return protocol::CallOutcome::kept;
  case inlining::Outcome::removed:
    return protocol::CallOutcome::removed;
  case inlining::Outcome::undecided:
    break;
  }
  return protocol::CallOutcome::undecided;
}

std::optional<std::string> whyCalleeIsUnread(Snapshot &snapshot, const passes::Reason &reason) {
  const mlir::SymbolRefAttr name = inlining::calleeNameOf(reason.blamed);
  if (reason.code != passes::NoAnswer::notParsed || !name)
    return std::nullopt;
  const text::Chunk &chunk =
      *snapshot.source.pieceAt(snapshot.span(reason.blamed).begin).unit->chunk;
  const llvm::StringRef callee = name.getLeafReference().getValue();
  const std::vector<const text::Piece *> definers = chunk.definers(text::nameKey('@', callee));
  const auto unread = std::ranges::find_if(definers, [&](const text::Piece *definer) {
    return snapshot.parsed(*definer->unit) == nullptr;
  });
  std::string why = chunk.isDump() ? "is not in this dump" : "could not be read";
  if (unread != definers.end()) {
    const Gap gap = gapOf(snapshot, *(*unread)->unit);
    why = gap.code == passes::NoAnswer::notParsed ? "has errors" : "could not be read: " + gap.why;
  }
  return passes::mention(callee) + " " + why;
}

passes::Reason withCause(Snapshot &snapshot, passes::Reason reason) {
  if (const std::optional<std::string> why = whyCalleeIsUnread(snapshot, reason))
    reason.message += " " + *why + ".";
  return reason;
}

void noteTrouble(Snapshot &snapshot, Coverage &coverage, mlir::Operation *op,
                 const passes::Reason &trouble, std::string_view kind) {
  if (trouble.code == passes::NoAnswer::notParsed)
    return;
  const text::Offset start = snapshot.span(op).begin;
  coverage.giveUp({start, start + 1},
                  {trouble.code, trouble.message, snapshot.reason(trouble).range}, kind);
}

void noteTrouble(Snapshot &snapshot, Coverage &coverage, const inlining::CallRecord &call,
                 std::string_view kind) {
  if (call.outcome() == inlining::Outcome::undecided)
    noteTrouble(snapshot, coverage, call.written, call.reason(), kind);
}

std::optional<protocol::Reason> reasonFor(Snapshot &snapshot, const inlining::CallRecord &call) {
  return call.round != 0 ? std::nullopt
                         : std::optional(snapshot.reason(withCause(snapshot, call.reason())));
}

} // namespace irlens::calls
