#include "server/features/Coverage.h"

#include "passes/common/Assert.h"
#include "passes/common/Clip.h"
#include "passes/common/Functions.h"
#include "passes/common/Names.h"
#include "passes/common/UnitReport.h"
#include "server/features/errors/Clarifier.h"
#include "server/features/pipeline/Chunks.h"
#include "server/ir/Blame.h"
#include "server/text/Functions.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens {
namespace {

using mlir::Operation;

/// Of an unregistered op, the same is asked as of text: a name or a type that says so.
bool isFunctionWithBody(Operation *op) {
  const auto hasOps = [](mlir::Region &region) { return !region.getOps().empty(); };
  if (llvm::none_of(op->getRegions(), hasOps) || !passes::isFunctionLike(op))
    return false;
  const llvm::StringRef name = op->getName().getStringRef();
  return passes::isDefined(op) || name.ends_with("func") || name.ends_with("function") ||
         op->getAttr("function_type") || op->getAttr("module_type");
}

llvm::ArrayRef<Operation *> functionsOf(passes::ParsedUnit &unit) {
  struct Functions {
    llvm::SmallVector<Operation *, 1> ops;
  };
  const auto collect = [&](Functions &found) {
    for (Operation *root : unit.ops)
      root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
        if (isFunctionWithBody(op))
          found.ops.push_back(op);
      });
  };
  return unit.caches.get<Functions>(passes::DependsOn::owner(), collect).ops;
}

text::WrittenFunction asWritten(Snapshot &snapshot, Operation *function) {
  const auto name = llvm::dyn_cast_if_present<mlir::StringAttr>(
      function->getAttr(mlir::SymbolTable::getSymbolAttrName()));
  return {name ? name.str() : "", snapshot.span(function)};
}

std::string subjectOf(const std::optional<std::string> &name) {
  if (!name)
    return "This code";
  return name->empty() ? "This function" : passes::mention(*name);
}

} // namespace

Gap gapOfError(const protocol::Range &range, std::string_view message) {
  constexpr std::size_t longestQuote = 160;
  return {passes::NoAnswer::notParsed,
          "line " + std::to_string(range.start.line + 1) + " has an error (" +
              passes::clip(message.substr(0, message.find('\n')), longestQuote) + ")",
          range};
}

Gap gapOf(Snapshot &snapshot, const text::Unit &unit) {
  using Kind = ir::Problem::Kind;
  const ir::Problem blamed =
      ir::blame(snapshot, unit)
          .value_or(ir::Problem{.span = snapshot.source.span(unit), .message = "it is not closed"});
  // As its diagnostic has it.
  const ir::Problem problem = errors::Clarifier(snapshot.source).clarify(blamed).back();
  const protocol::Range range = snapshot.range(problem.span);
  // The rest of the warning is advice.
  const llvm::StringRef clause = llvm::StringRef(problem.message).split(';').first;
  switch (problem.kind) {
  case Kind::unknownDialect:
    return {passes::NoAnswer::unknownDialect, clause.split(", so ").first.str(), range};
  case Kind::optToolFailed:
    return {passes::NoAnswer::optToolFailed, problem.message, range};
  case Kind::deadline:
    return {passes::NoAnswer::deadline, problem.message, range};
  case Kind::crashed:
  case Kind::memory:
    return {passes::NoAnswer::crashed, problem.message, range};
  default:
    return gapOfError(range, problem.message);
  }
}

bool Coverage::isSelected(text::Span function) const {
  return pipeline::overlaps(function, selection);
}

std::vector<text::WrittenFunction> Coverage::functionsIn(const text::Unit &unit) {
  passes::ParsedUnit *parsed = snapshot.parsed(unit);
  if (!parsed)
    return text::functionsIn(snapshot.source, unit);
  std::vector<text::WrittenFunction> found;
  for (Operation *function : functionsOf(*parsed))
    found.push_back(asWritten(snapshot, function));
  return found;
}

void Coverage::add(const text::WrittenFunction &function, const Gap &gap, std::string_view kind) {
  IRLENS_ASSERT(!gap.why.empty());
  if (!isSelected(function.span))
    return;
  Entry &entry =
      entries.try_emplace(function.span.begin, Entry{function.name, function.span}).first->second;
  const bool isNewKind = !kind.empty() && !llvm::is_contained(entry.kinds, kind);
  if (isNewKind)
    entry.kinds.emplace_back(kind);
  if (entry.gaps.empty() ||
      (isNewKind && std::ranges::find(entry.gaps, gap.why, &Gap::why) == entry.gaps.end()))
    entry.gaps.push_back(gap);
}

void Coverage::giveUp(text::Span span, const Gap &gap, std::string_view kind) {
  for (const text::Unit *unit : snapshot.source.unitsIn(span)) {
    std::vector<text::WrittenFunction> functions = functionsIn(*unit);
    // Ops outside any function must not be lost in silence either.
    if (functions.empty() && unit->first().shape.hasResults)
      functions.push_back({std::nullopt, snapshot.source.span(*unit)});
    for (const text::WrittenFunction &function : functions)
      if (pipeline::overlaps(function.span, span))
        add(function, gap, kind);
  }
}

void Coverage::giveUp(passes::ParsedUnit &unit,
                      const std::optional<passes::StepFailure> &stepFailure,
                      std::string_view kind) {
  if (!stepFailure)
    return;
  const Gap gap{passes::codeOf(*stepFailure), stepFailure->message};
  for (Operation *function : functionsOf(unit))
    add(asWritten(snapshot, function), gap, kind);
  if (functionsOf(unit).empty())
    add({std::nullopt, {snapshot.span(unit.ops.front()).begin, snapshot.span(unit.ops.back()).end}},
        gap, kind);
}

void Coverage::giveUpUnregistered(passes::ParsedUnit &unit, std::string_view kind) {
  for (Operation *function : functionsOf(unit))
    if (!function->isRegistered())
      add(asWritten(snapshot, function),
          {passes::NoAnswer::unknownDialect,
           "dialect '" + function->getName().getDialectNamespace().str() +
               "' is not loaded, so MLIR does not know it for a function",
           snapshot.range(snapshot.nameSpan(function))},
          kind);
}

void Coverage::giveUpUnread(std::string_view kind) {
  for (const text::Unit *unit : snapshot.source.unitsIn(selection)) {
    // A request that was cancelled has left units unparsed.
    if (unit->kind == text::UnitKind::ops && !snapshot.checkpoint(1, 1))
      return;
    if (snapshot.parsed(*unit))
      continue;
    const std::vector<text::WrittenFunction> functions = functionsIn(*unit);
    if (functions.empty())
      continue;
    const Gap gap = gapOf(snapshot, *unit);
    for (const text::WrittenFunction &function : functions)
      add(function, gap, kind);
  }
}

std::vector<protocol::Undecided> Coverage::givenUp() const {
  std::vector<protocol::Undecided> list;
  for (const Entry &entry : llvm::make_second_range(entries)) {
    const auto whyOf = [](const Gap &gap) { return llvm::StringRef(gap.why).rtrim('.'); };
    std::string message = subjectOf(entry.name) + " was not analysed";
    if (!entry.kinds.empty())
      message += " for " + llvm::join(entry.kinds, ", ");
    message += ": " + llvm::join(llvm::map_range(entry.gaps, whyOf), "; ") + ".";
    list.push_back(
        {{entry.gaps.front().code.name(), std::move(message), snapshot.range(entry.span)},
         entry.name,
         entry.gaps.front().cause});
  }
  return list;
}

std::vector<protocol::Undecided> Coverage::undecided() {
  giveUpUnread();
  return givenUp();
}

protocol::FunctionCount Coverage::count() {
  protocol::FunctionCount count;
  for (const text::Unit *unit : snapshot.source.unitsIn(selection)) {
    if (unit->kind == text::UnitKind::ops && !snapshot.checkpoint(1, 1))
      break;
    for (const text::WrittenFunction &function : functionsIn(*unit)) {
      if (!function.name || !isSelected(function.span))
        continue;
      ++count.total;
      count.analysed += entries.contains(function.span.begin) ? 0 : 1;
    }
  }
  return count;
}

} // namespace irlens
