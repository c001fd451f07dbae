#include "server/features/fixes/Fixes.h"

#include "passes/common/Assert.h"
#include "passes/cse/Hazards.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/fixes/InlineCall.h"
#include "server/features/fixes/Rewriter.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens::fixes {
namespace {

using mlir::Operation;

/// Each attempt parses the unit, so a unit in which most fixes fail gets only some of the others.
constexpr unsigned maxAttempts = 100;

/// Follows the removals up the chains of ops that they leave without a use.
std::uint32_t eraseOrphans(Snapshot &snapshot, Rewriter &rewriter, llvm::ArrayRef<Fix> fixes) {
  const auto countUses = [](Operation *op) { return llvm::range_size(op->getUses()); };
  llvm::DenseMap<Operation *, std::size_t> uses;
  const auto usesOf = [&](Operation *op) -> std::size_t & {
    const auto [entry, isNew] = uses.try_emplace(op);
    return isNew ? entry->second = countUses(op) : entry->second;
  };
  std::vector<Operation *> pending;
  for (const Fix &fix : fixes) {
    if (fix.type->rewrite == Rewrite::replace)
      usesOf(fix.other) += countUses(fix.op);
    if (fix.type->rewrite != Rewrite::moveBefore)
      pending.push_back(fix.op);
  }
  std::uint32_t orphans = 0;
  while (!pending.empty()) {
    Operation *root = pending.back();
    pending.pop_back();
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
      if (op != root && rewriter.isErased(op))
        return mlir::WalkResult::skip();
      for (const mlir::Value operand : op->getOperands()) {
        Operation *source = rewriter.resolve(operand).getDefiningOp();
        if (!source || --usesOf(source) != 0 || rewriter.isInsideErased(source) ||
            !snapshot.isWritten(source) || !mlir::wouldOpBeTriviallyDead(source) ||
            passes::hazardOfErasing(source))
          continue;
        rewriter.erase(source);
        pending.push_back(source);
        ++orphans;
      }
      return mlir::WalkResult::advance();
    });
  }
  return orphans;
}

/// Once hoisted, a `cir.alloca` is initialised many times, so it is no longer constant.
void dropConstantMark(Snapshot &snapshot, Rewriter &rewriter, Operation *op) {
  if (op->getName().getStringRef() != "cir.alloca" || !op->hasAttr("constant"))
    return;
  std::vector<text::Token> tokens;
  rewriter.excerpt().forEachToken(snapshot.span(op), [&](const text::Token &token) {
    if (token.kind != text::TokenKind::comment)
      tokens.push_back(token);
  });
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    const text::Token &previous = tokens[at - 1];
    // The custom syntax says `const`.
    if (!tokens[at].isWord("const") &&
        (text::unquote(tokens[at].text) != "constant" || !(previous.is('{') || previous.is(','))))
      continue;
    const std::size_t last = at + (tokens[at + 1].is('=') && at + 3 < tokens.size() ? 2 : 0);
    if (previous.is(','))
      rewriter.edit({previous.offset, tokens[last].span().end}, "");
    else
      rewriter.edit({tokens[at].offset, tokens[last + (tokens[last + 1].is(',') ? 2 : 1)].offset},
                    "");
    return;
  }
}

void hoist(Snapshot &snapshot, Rewriter &rewriter, Operation *op, Operation *target) {
  for (const mlir::Value size : op->getOperands()) {
    Operation *constant = rewriter.resolve(size).getDefiningOp();
    const bool isAvailable =
        constant->getBlock() == target->getBlock()
            ? constant->isBeforeInBlock(target)
            : !target->getParentRegion()->isAncestor(constant->getParentRegion());
    if (!isAvailable)
      rewriter.moveBefore(constant, target);
  }
  dropConstantMark(snapshot, rewriter, op);
  rewriter.moveBefore(op, target);
}

AppliedFixes rewrite(Snapshot &snapshot, passes::ParsedUnit &unit, llvm::ArrayRef<Fix> fixes,
                     bool cascade) {
  Rewriter rewriter(snapshot, unit);
  for (const Fix &fix : fixes) {
    if (fix.type->rewrite == Rewrite::inlineCall)
      inlineCall(snapshot, rewriter, fix.op, fix.other);
    else if (fix.type->rewrite != Rewrite::moveBefore)
      rewriter.erase(fix.op);
    if (fix.type->rewrite == Rewrite::replace)
      for (const auto [from, to] : llvm::zip(fix.op->getResults(), fix.other->getResults()))
        rewriter.replace(from, to);
  }
  std::uint32_t fixed = cascade ? eraseOrphans(snapshot, rewriter, fixes) : 0;
  for (const Fix &fix : fixes) {
    const bool isHoist = fix.type->rewrite == Rewrite::moveBefore;
    if (isHoist && rewriter.isInsideErased(fix.op))
      continue;
    if (isHoist)
      hoist(snapshot, rewriter, fix.op, fix.other);
    ++fixed;
  }
  return {rewriter.finish(), fixed};
}

/// Editors ask for the same actions at each move of the cursor, so a unit keeps its verdicts.
bool verifiesAfter(Snapshot &snapshot, passes::ParsedUnit &unit, llvm::ArrayRef<text::Edit> edits) {
  struct Verdicts {
    std::unordered_map<std::uint64_t, bool> byEdits;
  };
  const text::Offset start = snapshot.span(unit.ops.front()).begin;
  llvm::hash_code key(0);
  for (const text::Edit &edit : edits)
    key = llvm::hash_combine(key, edit.span.begin - start, edit.span.size(), edit.text);
  const auto [verdict, isNew] =
      unit.caches.get<Verdicts>(passes::DependsOn::owner()).byEdits.try_emplace(key);
  if (isNew)
    verdict->second = snapshot.verifiesAfter(edits, unit.ops.front(), nullptr);
  return verdict->second;
}

const Analysis &analysisOf(const FixType &type) {
  return *llvm::find_if(analyses(), [&](const Analysis &analysis) {
    return llvm::is_contained(analysis.fixes, &type);
  });
}

protocol::Expected<protocol::FixAllResult> fixAll(Snapshot &snapshot,
                                                  const protocol::FixAllParams &params) {
  if (const std::optional<protocol::Error> error = checkKinds(params.kinds))
    return *error;
  const std::vector<const FixType *> types = fixTypes([&](const FixType &type) {
    return isSafe(type) &&
           (!params.kinds || llvm::is_contained(*params.kinds, analysisOf(type).kind));
  });
  std::vector<passes::Preparation> preparations;
  for (const Analysis &analysis : analyses())
    if (analysis.preparation && std::ranges::find_first_of(types, analysis.fixes) != types.end())
      preparations.push_back(*analysis.preparation);
  const text::Span selection = snapshot.selection(params.range);
  AppliedFixes all;
  Coverage coverage(snapshot, selection);
  const auto fixUnit = [&](passes::Program &, passes::ParsedUnit &unit) {
    // An op that is left without a use may be anywhere in the unit.
    const bool cascade = anyCascades(types) &&
                         selection.begin <= snapshot.span(unit.ops.front()).begin &&
                         snapshot.span(unit.ops.back()).end <= selection.end;
    AppliedFixes outcome =
        applyFixes(snapshot, unit, findFixes(snapshot, unit, types, selection, &coverage), cascade);
    std::ranges::move(outcome.edits, std::back_inserter(all.edits));
    all.fixed += outcome.fixed;
  };
  snapshot.forEachUnit(selection, fixUnit, preparations);
  normalise(all.edits);
  return protocol::FixAllResult{snapshot.version, toTextEdits(snapshot, all.edits), all.fixed,
                                coverage.undecided()};
}

} // namespace

std::vector<const FixType *> fixTypes(llvm::function_ref<bool(const FixType &)> isWanted) {
  std::vector<const FixType *> types;
  for (const Analysis &analysis : analyses())
    for (const FixType *type : analysis.fixes)
      if (isWanted(*type))
        types.push_back(type);
  return types;
}

bool anyCascades(llvm::ArrayRef<const FixType *> types) {
  return llvm::any_of(types, [](const FixType *type) { return type->cascades; });
}

std::vector<Fix> findFixes(Snapshot &snapshot, passes::ParsedUnit &unit,
                           llvm::ArrayRef<const FixType *> types, text::Span selection,
                           Coverage *coverage) {
  const auto isWritten = [&](Operation *op) { return snapshot.isWritten(op); };
  const auto isSelected = [&](Operation *op) { return isWrittenIn(snapshot, op, selection); };
  // At most one for each op: removing it makes the others moot.
  llvm::MapVector<Operation *, Fix> found;
  for (const FixType *type : types) {
    const auto add = [&](Operation *op, Operation *other) {
      // The text does not show what an implicit terminator uses, so that cannot be edited.
      if (isSelected(op) &&
          (type->rewrite == Rewrite::moveBefore || llvm::all_of(op->getUsers(), isWritten)))
        found.insert({op, {type, op, other}});
    };
    const std::optional<passes::StepFailure> stepFailure =
        type->find({snapshot, snapshot.program(unit.ops.front()), unit, isSelected, add});
    if (coverage && stepFailure)
      coverage->giveUp(unit, stepFailure, analysisOf(*type).kind);
  }

  std::vector<Fix> fixes;
  llvm::append_range(fixes, llvm::make_second_range(found));
  std::ranges::sort(fixes, {}, [&](const Fix &fix) { return snapshot.span(fix.op).begin; });
  return fixes;
}

AppliedFixes applyFixes(Snapshot &snapshot, passes::ParsedUnit &unit, llvm::ArrayRef<Fix> fixes,
                        bool cascade) {
  const auto attempt = [&](llvm::ArrayRef<Fix> some,
                           bool withOrphans) -> std::optional<AppliedFixes> {
    AppliedFixes outcome = rewrite(snapshot, unit, some, withOrphans);
    Operation *callee = some[0].type->rewrite == Rewrite::inlineCall ? some[0].other : nullptr;
    if (callee ? !snapshot.verifiesAfter(outcome.edits, unit.ops.front(), callee)
               : !verifiesAfter(snapshot, unit, outcome.edits))
      return std::nullopt;
    return outcome;
  };
  if (fixes.empty())
    return {};
  IRLENS_ASSERT(fixes.size() == 1 ||
                llvm::all_of(fixes, [](const Fix &fix) { return isSafe(*fix.type); }));
  if (std::optional<AppliedFixes> outcome = attempt(fixes, cascade))
    return std::move(*outcome);

  // Halving finds the few that the verifier objects to.
  AppliedFixes best;
  std::vector<Fix> accepted;
  std::vector<llvm::ArrayRef<Fix>> pending = {fixes};
  for (unsigned attempts = 0; !pending.empty() && attempts < maxAttempts; ++attempts) {
    const llvm::ArrayRef<Fix> part = pending.back();
    pending.pop_back();
    llvm::append_range(accepted, part);
    if (std::optional<AppliedFixes> outcome = attempt(accepted, /*withOrphans=*/false)) {
      best = std::move(*outcome);
      continue;
    }
    accepted.resize(accepted.size() - part.size());
    if (part.size() > 1)
      pending.insert(pending.end(),
                     {part.drop_front(part.size() / 2), part.take_front(part.size() / 2)});
  }
  return best;
}

std::vector<protocol::TextEdit> toTextEdits(const View &view, llvm::ArrayRef<text::Edit> edits) {
  // LSP forbids edits that overlap.
  IRLENS_ASSERT(std::ranges::adjacent_find(edits, [](const auto &first, const auto &second) {
                  return second.span.begin < first.span.end;
                }) == edits.end());
  std::vector<protocol::TextEdit> wire;
  for (const text::Edit &edit : edits)
    wire.push_back({view.range(edit.span), edit.text});
  return wire;
}

} // namespace irlens::fixes

void irlens::addFixAll(MethodTable &methods) {
  methods.add("irlens/fixAll", Lane::analyser, fixes::fixAll);
}
