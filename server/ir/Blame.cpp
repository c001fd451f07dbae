#include "server/ir/Blame.h"

#include "server/ir/ChunkIr.h"

namespace irlens::ir {
namespace {

/// The first error in `span`, or else the unknown dialect for which an error was excused.
const Problem *gravest(llvm::ArrayRef<Problem> problems, text::Span span = {0, SIZE_MAX}) {
  const Problem *unknown = nullptr;
  for (const Problem &problem : problems) {
    const bool isInside = span.touches(problem.span.begin);
    if (problem.level == Problem::Level::error && isInside)
      return &problem;
    const bool isNearer = !unknown || (isInside && !span.touches(unknown->span.begin));
    if (problem.kind == Problem::Kind::optToolFailed ||
        (problem.kind == Problem::Kind::unknownDialect && isNearer))
      unknown = &problem;
  }
  return unknown;
}

/// A broken alias that `unit` names, or that only its definition `user` does.
text::AliasRef brokenAliasOf(Aliases &aliases, const text::Unit &unit, text::AliasRef user = {}) {
  for (const Aliases::Use &use : aliases.usedBy(unit)) {
    const text::AliasRef used = use.alias->definition;
    if (!use.alias->value &&
        (!user || (used.rank() < user.rank() && llvm::is_contained(user.names(), used->name))))
      return used;
  }
  return {};
}

/// Only the first of a chain of broken aliases has a problem.
Problem blameAlias(const text::Source &source, Aliases &aliases, text::AliasRef alias) {
  // Every function of a file may lead down the same chain.
  constexpr int longestChain = 100;
  for (int steps = 0; steps < longestChain; ++steps) {
    const text::AliasRef earlier = brokenAliasOf(aliases, *alias.piece->unit, alias);
    if (!earlier)
      break;
    alias = earlier;
  }
  const text::Unit &unit = *alias.piece->unit;
  const text::Span span{alias->head, alias.isLast() ? SIZE_MAX : alias.span().end};
  const auto problems = aliases.problems.find(unit.id);
  const Problem *problem =
      problems == aliases.problems.end() ? nullptr : gravest(problems->second, span);
  return UnitText(source, unit)
      .toDocument(problem ? *problem
                          : Problem{.span = alias->nameSpan(),
                                    .message = std::string(alias.nameToken()) + " cannot be read"});
}

} // namespace

std::optional<Problem> blame(Snapshot &snapshot, const text::Unit &unit) {
  Units &units = static_cast<ChunkIr &>(snapshot.program(*unit.chunk)).resident;
  if (unit.kind == text::UnitKind::alias) {
    units.aliases.define(&unit);
    const text::Piece &run = unit.first();
    return blameAlias(snapshot.source, units.aliases,
                      {&run, static_cast<std::uint32_t>(run.definitions.size() - 1)});
  }
  const UnitIr &parsed = units.advance(unit, UnitIr::Stage::linked);
  const auto *failed = llvm::find_if_not(parsed.outcomes, std::mem_fn(&UnitIr::Outcome::passed));
  if (failed == parsed.outcomes.end())
    return std::nullopt;
  if (!hasError(failed->problems) && failed == parsed.outcomes.begin())
    if (const text::AliasRef alias = brokenAliasOf(units.aliases, unit))
      return blameAlias(snapshot.source, units.aliases, alias);
  const Problem *problem = gravest(failed->problems);
  return parsed.text.toDocument(
      problem ? *problem : Problem{.span = parsed.text.head(), .message = "MLIR cannot read this"});
}

} // namespace irlens::ir
