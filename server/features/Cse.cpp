#include "protocol/Cse.h"
#include "passes/cse/Candidates.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens {
namespace {

using passes::CseCandidate;
using passes::CseCause;
using passes::CseKind;

/// A function with more near misses than this would drown a report in them.
constexpr std::ptrdiff_t maxNearMissRemarks = 3;

struct Explanation {
  const char *code;
  std::string message;
  /// What the blocker is to the op.
  const char *role = "";
};

std::string explainWrite(const CseCandidate &miss) {
  const std::string write = kindOf(miss.blocker);
  if (miss.harmless)
    return "--cse stops at the " + write +
           " between them. Every write there provably touches other memory, so merging them would "
           "be safe.";
  if (mlir::hasUnknownEffects(miss.blocker) && miss.blocker->getNumRegions() == 0)
    return "the " + write + " between them does not declare its effects, so it may write anything.";
  return "the " + write + " between them may write that memory.";
}

std::string explainEffects(mlir::Operation *op) {
  if (!op->isRegistered())
    return kindOf(op) + " is not registered, so --cse assumes that it has side effects.";
  if (op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>())
    return "the ops inside " + kindOf(op) + " have side effects or read memory.";
  if (mlir::hasUnknownEffects(op))
    return kindOf(op) + " does not declare its effects, so --cse assumes that it has some.";
  return kindOf(op) + " has side effects.";
}

Explanation explain(Snapshot &snapshot, const CseCandidate &candidate) {
  const std::string op = nameOf(snapshot, candidate.op);
  const std::string twin = candidate.existing ? nameOf(snapshot, candidate.existing) : "";
  const auto replaced = [&](const std::string &why) {
    return op + " duplicates " + twin + why + ", so --cse merges them.";
  };
  const auto kept = [&](const std::string &why) {
    return op + " is the same as " + twin + ", but " + why;
  };
  switch (candidate.cause) {
  case CseCause::unused:
    return {"unused", op + " is never used, and has no effect that must stay, so --cse erases it."};
  case CseCause::pure:
    return {"pure", replaced(", and " + kindOf(candidate.op) + " is declared pure")};
  case CseCause::swappedOperands:
    return {"swappedOperands",
            replaced(" up to operand order, and " + kindOf(candidate.op) + " is commutative")};
  case CseCause::sameRead:
    return {"sameRead", replaced(", and nothing writes memory between the two reads")};
  case CseCause::interveningWrite:
    return {"interveningWrite", kept(explainWrite(candidate)), "the write between them"};
  case CseCause::differentBlock:
    return {"differentBlock", kept("--cse merges reads only within one block.")};
  case CseCause::notDominated:
    return {"notDominated", kept("that does not dominate it, so its value is not available here.")};
  case CseCause::isolatedRegion:
    return {"isolatedRegion",
            kept("it is inside " + kindOf(candidate.blocker) + ", which is isolated from above."),
            "the isolated op"};
  case CseCause::unregisteredParent:
    return {"unregisteredParent",
            kept("it is inside " + kindOf(candidate.blocker) +
                 ", which is not registered and so may be isolated from above."),
            "the unregistered op"};
  case CseCause::sideEffects:
    return {"sideEffects", kept(explainEffects(candidate.op))};
  case CseCause::attributeDiffers:
    return {"attributeDiffers", op + " differs from " + twin + " only in the " +
                                    (candidate.harmless ? "discardable " : "") + "attribute '" +
                                    candidate.attribute.str() + "', which stops --cse."};
  case CseCause::usedBeforeDef:
    return {"usedBeforeDef",
            kept(candidate.blocker
                     ? "in this graph region --cse has already visited " +
                           nameOf(snapshot, candidate.blocker) +
                           ", which keeps using it. Only uses that are still to be visited move."
                     : "only once --cse has merged operands that are defined after them."),
            "the use that stays"};
  case CseCause::multiBlock:
    return {"multiBlock", kept("--cse does not compare ops with a region of several blocks.")};
  }
  llvm_unreachable("every cause is explained");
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
  wire.reason = {explanation.code, std::move(explanation.message)};
  if (candidate.blocker)
    wire.reason.range = snapshot.range(candidate.blocker);
  if (candidate.cause == CseCause::interveningWrite)
    wire.safeToMerge = candidate.harmless;
  return wire;
}

protocol::CseResult cseCandidates(Snapshot &snapshot, const protocol::QueryParams &params) {
  protocol::CseResult result{snapshot.version};
  result.candidates =
      listItems(snapshot, params.range, passes::cseReport, onTheWire, result.undecided);
  return result;
}

bool isErased(const CseCandidate &candidate) {
  return candidate.kind == CseKind::duplicate || candidate.kind == CseKind::dead;
}

/// Equal constants in two branches, and ops that an attribute gives another meaning, surprise
/// nobody.
bool isRoutine(const CseCandidate &miss) {
  return (miss.cause == CseCause::notDominated && miss.op->getNumOperands() == 0) ||
         (miss.cause == CseCause::attributeDiffers && miss.attribute == "predicate");
}

protocol::Finding toFinding(Snapshot &snapshot, const CseCandidate &candidate) {
  Explanation explanation = explain(snapshot, candidate);
  protocol::Finding finding{.kind = protocol::FindingKind::cse,
                            .code = std::string(protocol::nameOf(wireKind(candidate.kind))),
                            .label = "dead",
                            .message = std::move(explanation.message),
                            .unnecessary = isErased(candidate)};
  if (!candidate.existing)
    return finding;
  const std::string twin = nameOf(snapshot, candidate.existing);
  finding.label = (isErased(candidate) ? "duplicate of " : "not merged with ") + twin;
  if (candidate.blocker &&
      !llvm::is_contained({candidate.op, candidate.existing}, candidate.blocker))
    finding.links.push_back({snapshot.range(candidate.blocker), explanation.role});
  finding.links.push_back({snapshot.range(candidate.existing), twin + " is defined here"});
  return finding;
}

} // namespace

void addCse(MethodTable &methods) {
  methods.add("irlens/cseCandidates", Lane::analyser, cseCandidates);
}

void reportCse(const FindingScope &scope) {
  const auto &candidates = itemsOf(scope, protocol::FindingKind::cse, passes::cseReport);
  const bool hasFewMisses = llvm::count_if(candidates, [](const CseCandidate &candidate) {
                              return !isErased(candidate) && !isRoutine(candidate);
                            }) <= maxNearMissRemarks;
  for (const CseCandidate &candidate : candidates) {
    const bool isRemark = candidate.kind != CseKind::blocked ||
                          (candidate.cause == CseCause::attributeDiffers && candidate.harmless) ||
                          (hasFewMisses && !isRoutine(candidate));
    const auto importance = isRemark ? protocol::Importance::remark : protocol::Importance::detail;
    if (importance < scope.atLeast || !scope.wants(candidate.op))
      continue;
    protocol::Finding finding = toFinding(scope.snapshot, candidate);
    finding.importance = importance;
    scope.report(candidate.op, std::move(finding));
  }
}

} // namespace irlens
