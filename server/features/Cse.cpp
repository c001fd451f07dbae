#include "protocol/Cse.h"
#include "passes/common/Foreign.h"
#include "passes/compat/Interfaces.h"
#include "passes/cse/Candidates.h"
#include "passes/cse/NearMisses.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/fixes/FixType.h"
#include "server/ir/foreign/Answers.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens {
namespace {

using passes::CseCandidate;
using passes::CseCause;
using passes::CseKind;

/// A function with more near misses than this would drown a report in them.
constexpr std::ptrdiff_t maxNearMissRemarks = 3;

struct Explanation {
  std::string message;
  /// What the blocker is to the op.
  const char *role = "";
  mlir::Operation *blocker = nullptr;
  std::optional<bool> safeToMerge;
  std::optional<protocol::Reason> unsafe;
};

const passes::UnitReport<CseCandidate> &ownReport(Snapshot &snapshot, passes::ParsedUnit &unit) {
  passes::Program &program = snapshot.program(unit.ops.front());
  return passes::cseReport(program, unit, [&] {
    program.units();
    const text::Span extent{snapshot.span(unit.ops.front()).begin,
                            snapshot.span(unit.ops.back()).end};
    std::vector<mlir::Operation *> ops;
    for (mlir::Operation &op : *unit.ops.front()->getBlock())
      if (extent.contains(snapshot.span(&op).begin))
        ops.push_back(&op);
    std::ranges::sort(ops, {}, [&](mlir::Operation *op) { return snapshot.span(op).begin; });
    return ops;
  });
}

const passes::UnitReport<CseCandidate> &cseReport(Snapshot &snapshot, passes::ParsedUnit &unit) {
  passes::Program &program = snapshot.program(unit.ops.front());
  const ir::CseVerdict verdict = ir::cseVerdictOn(program, unit);
  if (!verdict.erased && !verdict.failure)
    return ownReport(snapshot, unit);
  struct Deferred : passes::UnitReport<CseCandidate> {};
  return unit.caches.get<Deferred>(passes::DependsOn::program(program), [&](Deferred &report) {
    if (verdict.failure)
      report.stepFailure = *verdict.failure;
    else
      report.items = passes::deferTo(*verdict.erased, unit, ownReport(snapshot, unit).items);
  });
}

std::string explainWrite(const passes::WriteVerdict &verdict) {
  const std::string write = "the " + kindOf(verdict.blamed) + " between them";
  if (verdict.harmless)
    return "--cse stops at " + write +
           ". Every write there provably touches other memory, so merging them would be safe.";
  if (compat::hasUnknownEffects(verdict.blamed) && !passes::isForeign(verdict.blamed))
    return write + " does not declare its effects, so --cse assumes that it writes.";
  return write + " may write that memory.";
}

std::string explainEffects(mlir::Operation *op) {
  if (!op->isRegistered())
    return kindOf(op) + " is not registered, so --cse assumes that it has side effects.";
  if (op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>())
    return "the ops inside " + kindOf(op) + " have side effects or read memory.";
  if (compat::hasUnknownEffects(op) && passes::isForeign(op))
    return kindOf(op) + " may have side effects.";
  if (compat::hasUnknownEffects(op))
    return kindOf(op) + " does not declare its effects, so --cse assumes that it has some.";
  return kindOf(op) + " has side effects.";
}

Explanation explainCause(Snapshot &snapshot, const CseCandidate &candidate) {
  const std::string op = nameOf(snapshot, candidate.op);
  std::string twin = candidate.existing ? nameOf(snapshot, candidate.existing) : "";
  // A printer gives the same names in regions that are side by side.
  if (twin == op && twin.starts_with('%'))
    twin.insert(0, "the other ");
  const auto replaced = [&](const std::string &why) {
    return op + " duplicates " + twin + why + ", so --cse merges them.";
  };
  const auto kept = [&](const std::string &why) {
    // Two equal reads need not give the same value.
    const char *likeness =
        passes::isRead(candidate.op) ? " reads the same memory as " : " is the same as ";
    return op + likeness + twin + ", but " + why;
  };
  switch (candidate.cause) {
  case CseCause::unused:
    return {op + " is never used, and declares no effect that must stay, so --cse erases it."};
  case CseCause::pure:
    return {replaced(", and " + kindOf(candidate.op) + " is declared pure")};
  case CseCause::swappedOperands:
    return {replaced(" up to operand order, and " + kindOf(candidate.op) + " is commutative")};
  case CseCause::sameRead:
    return {replaced(", and nothing writes memory between the two reads")};
  case CseCause::interveningWrite: {
    const auto verdict = passes::judgeWrites(snapshot.program(candidate.op), candidate);
    return {kept(explainWrite(verdict)), "--cse stops here", verdict.blamed, verdict.harmless};
  }
  case CseCause::differentBlock:
    return {kept("--cse merges reads only within one block.")};
  case CseCause::notDominated:
    return {kept(twin + " does not dominate it, so is not available here.")};
  case CseCause::isolatedRegion:
    return {kept("it is inside " + kindOf(candidate.blocker) + ", which is isolated from above."),
            "the isolated op"};
  case CseCause::unregisteredParent:
    return {kept("it is inside " + kindOf(candidate.blocker) +
                 ", which is not registered and so may be isolated from above."),
            "the unregistered op"};
  case CseCause::sideEffects:
    return {kept(explainEffects(candidate.op))};
  case CseCause::attributeDiffers:
    return {op + " differs from " + twin + " only in the " +
            (candidate.isDiscardable ? "discardable " : "") + "attribute '" +
            candidate.attribute.str() + "', which stops --cse."};
  case CseCause::usedBeforeDef:
    return {kept(candidate.blocker
                     ? "in this graph region --cse has already visited " +
                           nameOf(snapshot, candidate.blocker) +
                           ", which keeps using it. Only uses that are still to be visited move."
                     : "only once --cse has merged operands that are defined after them."),
            "the use that stays"};
  case CseCause::multiBlock:
    return {kept("--cse does not compare ops with a region of several blocks.")};
  case CseCause::toolDecided:
    if (candidate.kind == CseKind::blocked)
      return {kept("your compiler's CSE keeps both, and does not say why.")};
    return {"Your compiler's CSE erases " + op +
            (candidate.kind == CseKind::dead ? ", which is never used."
                                             : " as a duplicate, and does not say why.")};
  }
  llvm_unreachable("every cause is explained");
}

protocol::Reason explainHazard(Snapshot &snapshot, const passes::CseHazard &hazard) {
  using Kind = passes::CseHazard::Kind;
  const auto reason = [&](const std::string &why) {
    return snapshot.reason(
        {hazard.kind,
         std::string("That may change the program, so there is no fix: ") +
             (hazard.inherited ? "they are equal only once their operands are merged, and " : "") +
             why + ".",
         hazard.cause});
  };
  const std::string cause = kindOf(hazard.cause);
  switch (hazard.kind) {
  case Kind::elidedData:
    return reason("--cse merges the constants only because their data is elided");
  case Kind::hiddenEffects:
    return reason(cause + " may have effects that it does not declare");
  case Kind::hiddenWrite:
    return reason("the " + cause + " between the reads may write without saying so");
  case Kind::mayNotEnd:
    return reason("the loop at " + cause + " may never end");
  case Kind::none:
    break;
  }
  llvm_unreachable("only a hazard is explained");
}

Explanation explain(Snapshot &snapshot, const CseCandidate &candidate) {
  Explanation explanation = explainCause(snapshot, candidate);
  if (candidate.hazard) {
    explanation.unsafe = explainHazard(snapshot, candidate.hazard);
    explanation.message += " " + explanation.unsafe->message;
  }
  if (!explanation.blocker)
    explanation.blocker = candidate.blocker;
  return explanation;
}

protocol::CseKind wireKind(CseKind kind) {
  switch (kind) {
  case CseKind::duplicate:
    return protocol::CseKind::duplicate;
  case CseKind::dead:
    return protocol::CseKind::dead;
  case CseKind::partial:
    return protocol::CseKind::partial;
  case CseKind::blocked:
    return protocol::CseKind::blocked;
  }
  llvm_unreachable("every kind has a name");
}

protocol::CseCandidate onTheWire(Snapshot &snapshot, const CseCandidate &candidate) {
  Explanation explanation = explain(snapshot, candidate);
  protocol::CseCandidate wire{snapshot.range(candidate.op), wireKind(candidate.kind)};
  if (candidate.existing)
    wire.existing = snapshot.range(candidate.existing);
  wire.reason = {passes::ReasonCode(candidate.cause).name(), std::move(explanation.message)};
  if (explanation.blocker)
    wire.reason.range = snapshot.range(explanation.blocker);
  wire.safeToMerge = explanation.safeToMerge;
  wire.unsafe = std::move(explanation.unsafe);
  return wire;
}

protocol::CseResult cseCandidates(Snapshot &snapshot, const protocol::QueryParams &params) {
  protocol::CseResult result{snapshot.version};
  result.candidates = listItems(snapshot, params.range, cseReport, onTheWire, result.undecided,
                                passes::csePreparation);
  return result;
}

bool isErased(const CseCandidate &candidate) {
  return candidate.kind == CseKind::duplicate || candidate.kind == CseKind::dead;
}

/// Unoptimised C loads its local variables over and over, until mem2reg removes them.
bool loadsLocalVariable(mlir::Operation *op) {
  if (op->getName().getStringRef() != "llvm.load")
    return false;
  mlir::Operation *address = op->getOperand(0).getDefiningOp();
  return address && address->getName().getStringRef() == "llvm.alloca";
}

/// Whether a near miss surprises nobody, like equal constants in two branches.
bool isRoutine(const CseCandidate &miss) {
  return (miss.cause == CseCause::notDominated && miss.op->getNumOperands() == 0) ||
         (miss.cause == CseCause::attributeDiffers && miss.attribute == "predicate") ||
         loadsLocalVariable(miss.op);
}

protocol::Finding toFinding(Snapshot &snapshot, const CseCandidate &candidate) {
  Explanation explanation = explain(snapshot, candidate);
  protocol::Finding finding{.code = std::string(protocol::nameOf(wireKind(candidate.kind))),
                            .label = candidate.kind == CseKind::dead ? "dead" : "duplicate",
                            .message = std::move(explanation.message),
                            .unnecessary = isErased(candidate) && !candidate.hazard};
  if (candidate.hazard) {
    finding.label = "--cse erases it unsafely";
    if (candidate.hazard.cause != candidate.op)
      finding.links.push_back({snapshot.range(candidate.hazard.cause), "what --cse cannot see"});
  }
  if (!candidate.existing)
    return finding;
  const std::string twin = nameOf(snapshot, candidate.existing);
  if (!candidate.hazard)
    finding.label = (isErased(candidate) ? "duplicate of " : "not merged with ") + twin;
  if (mlir::Operation *blocker = explanation.blocker;
      blocker && blocker != candidate.op && blocker != candidate.existing)
    finding.links.push_back({snapshot.range(blocker), explanation.role});
  finding.links.push_back({snapshot.range(candidate.existing), twin + " is defined here"});
  return finding;
}

void reportCse(const FindingScope &scope) {
  const auto &candidates = itemsOf(scope, cseReport);
  const bool hasFewMisses = llvm::count_if(candidates, [](const CseCandidate &candidate) {
                              return !isErased(candidate) && !isRoutine(candidate);
                            }) <= maxNearMissRemarks;
  for (const CseCandidate &candidate : candidates) {
    const bool isRemark = candidate.kind != CseKind::blocked || candidate.isDiscardable ||
                          (hasFewMisses && !isRoutine(candidate));
    const auto importance = isRemark ? protocol::Importance::remark : protocol::Importance::detail;
    if (importance < scope.atLeast || !scope.wants(candidate.op))
      continue;
    protocol::Finding finding = toFinding(scope.snapshot, candidate);
    finding.importance = importance;
    scope.report(candidate.op, std::move(finding));
  }
}

template <CseKind Kind>
std::optional<passes::StepFailure> findErased(const fixes::FixScope &scope) {
  const auto &report = cseReport(scope.snapshot, scope.unit);
  for (const CseCandidate &candidate : report.items)
    if (candidate.kind == Kind && !candidate.hazard && candidate.cause != CseCause::toolDecided)
      scope.add(candidate.op, candidate.existing);
  return report.stepFailure;
}

constexpr fixes::FixType merge{"merge", fixes::Rewrite::replace,
                               [](Snapshot &snapshot, const fixes::Fix &fix) {
                                 return "Merge duplicate " + nameOf(snapshot, fix.op) + " into " +
                                        nameOf(snapshot, fix.other);
                               },
                               "Merge all duplicates", findErased<CseKind::duplicate>};

constexpr fixes::FixType removeDeadOp{"removeDeadOp",
                                      fixes::Rewrite::erase,
                                      [](Snapshot &snapshot, const fixes::Fix &fix) {
                                        return "Remove dead op " + nameOf(snapshot, fix.op);
                                      },
                                      "Remove all dead ops",
                                      findErased<CseKind::dead>,
                                      /*cascades=*/true};

} // namespace

Analysis cseAnalysis() {
  return {
      .kind = "cse",
      .title = "CSE",
      .summary = "Which ops mlir-opt --cse erases as duplicates or as dead, and what keeps it from "
                 "merging others that look the same.",
      .report = reportCse,
      .addMethods =
          [](MethodTable &methods) {
            methods.add("irlens/cseCandidates", Lane::analyser, cseCandidates);
          },
      .preparation = &passes::csePreparation,
      .hints = {{"cse"}},
      .marks = {{"dead", TokenMark::Modifier::dead}, {"duplicate", TokenMark::Modifier::duplicate}},
      .fixes = {&merge, &removeDeadOp}};
}

} // namespace irlens
