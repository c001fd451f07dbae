#include "passes/invariants/Invariants.h"
#include "passes/common/OpFacts.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"
#include "server/ir/foreign/Answers.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

namespace irlens {
namespace {

using passes::Invariant;
using passes::StayCause;

struct CauseWording {
  /// Completes "stays:".
  std::string label;
  /// Completes "stays in the loop, because".
  std::string why;
  /// What the blamed op is to the one that stays.
  const char *role = "";
};

CauseWording causeOf(Snapshot &snapshot, const Invariant &invariant) {
  const std::string it =
      invariant.blamed == invariant.op ? "it" : "the " + kindOf(invariant.blamed) + " in it";
  const std::string operand = invariant.operand ? nameOf(snapshot, invariant.operand) : "";
  switch (invariant.cause) {
  case StayCause::reads:
    return {
        "reads memory",
        it + " reads memory, and the pass moves no read, even of memory that the loop leaves alone",
        "the read"};
  case StayCause::writes:
    return {"changes memory", it + " changes memory", "the change"};
  case StayCause::allocates:
    return {"allocates", it + " allocates memory", "the allocation"};
  case StayCause::unknownEffects:
    return {"may touch memory", it + " does not say what it does to memory", "this op"};
  case StayCause::divisor: {
    const llvm::StringRef name = invariant.blamed->getName().getStringRef();
    const bool isSigned = name.ends_with("si") || name.ends_with("s") || name.contains(".s");
    return {"may trap on " + operand,
            it + " may trap: " + operand + " may be zero" + (isSigned ? " or -1" : "") +
                ", and the loop may not run at all",
            "the division"};
  }
  case StayCause::dimension:
    return {"may trap on " + operand,
            it + " may trap: " + operand + " is not known to be a dimension of the shape",
            "the query"};
  case StayCause::mayNotEnd:
    return {"may not end",
            it + " may never end, for all that MLIR knows: its step" +
                (operand.empty() ? "" : " " + operand) + " is not the constant 1",
            "the inner loop"};
  case StayCause::notSpeculatable:
    return {"may trap",
            it + " may trap: MLIR does not know it to be safe where the loop never runs",
            "this op"};
  case StayCause::usesOpThatStays:
    return {"uses " + operand, "it uses " + operand + ", which stays", "this stays"};
  case StayCause::nested:
    return {"inside " + kindOf(invariant.blamed),
            "it is inside " + kindOf(invariant.blamed) +
                ", and the pass moves only ops that are directly in the loop",
            "the op around it"};
  case StayCause::notALoop:
  case StayCause::none:
    break;
  }
  llvm_unreachable("only an op that stays has a cause");
}

/// A remark is a first cause that one could expect the pass to overcome.
protocol::Importance importanceOf(const Invariant &invariant) {
  const bool isRemark =
      invariant.hoistedFrom
          ? !passes::isConstant(invariant.op)
          : llvm::is_contained({StayCause::reads, StayCause::divisor, StayCause::dimension},
                               invariant.cause);
  return isRemark ? protocol::Importance::remark : protocol::Importance::detail;
}

protocol::Finding findingOf(Snapshot &snapshot, const Invariant &invariant) {
  if (invariant.cause == StayCause::notALoop)
    return {.code = "notALoop",
            .importance = importanceOf(invariant),
            .label = "nothing is hoisted",
            .message = "Nothing is hoisted out of this " + kindOf(invariant.op) +
                       ", because your compiler's --loop-invariant-code-motion does not take it "
                       "for a loop."};
  protocol::Finding finding{.code = invariant.hoistedFrom ? "hoisted" : "stays",
                            .importance = importanceOf(invariant),
                            .message = nameOf(snapshot, invariant.op)};
  if (invariant.hoistedFrom) {
    const bool isOne = invariant.loopsLeft == 1;
    const std::string loops = counted(invariant.loopsLeft, "loop");
    finding.label = isOne ? "hoisted" : "hoisted out of " + loops;
    finding.message +=
        " is hoisted out of " + (isOne ? "the loop" : loops) + " by --loop-invariant-code-motion.";
    finding.links.push_back({snapshot.range(invariant.hoistedFrom), "it goes before this loop"});
  }
  if (invariant.cause == StayCause::none)
    return finding;
  const CauseWording cause = causeOf(snapshot, invariant);
  if (!invariant.hoistedFrom)
    finding.label = "stays: " + cause.label;
  finding.message += (invariant.hoistedFrom ? " It stays in the loop around that, because "
                                            : " is not hoisted out of the loop, because ") +
                     cause.why + ".";
  if (invariant.blamed != invariant.op)
    finding.links.push_back({snapshot.range(invariant.blamed), cause.role});
  if (const auto definition = invariant.operand && invariant.cause != StayCause::usesOpThatStays
                                  ? snapshot.span(invariant.operand)
                                  : std::nullopt)
    finding.links.push_back(
        {snapshot.range(*definition), nameOf(snapshot, invariant.operand) + " comes from here"});
  finding.links.push_back({snapshot.range(invariant.loop), "the loop"});
  return finding;
}

const passes::UnitReport<Invariant> &reportOf(Snapshot &snapshot, passes::ParsedUnit &unit) {
  passes::Program &program = snapshot.program(unit.ops.front());
  return passes::invariantReport(program, unit, ir::hoistVerdictOn(program, unit).loopsLeft);
}

void giveUpOnLoops(const FindingScope &scope, const std::string &failure) {
  for (mlir::Operation *root : scope.unit.ops)
    root->walk([&](mlir::LoopLikeOpInterface loop) {
      scope.coverage.giveUp(scope.snapshot.span(loop.getOperation()),
                            {passes::NoAnswer::optToolFailed, failure}, scope.kind);
    });
}

void reportInvariants(const FindingScope &scope) {
  const std::string failure = ir::hoistVerdictOn(scope.program, scope.unit).failure;
  if (!failure.empty())
    return giveUpOnLoops(scope, failure);
  for (const Invariant &invariant : itemsOf(scope, reportOf)) {
    if (invariant.cause == StayCause::notALoop && !invariant.op->isRegistered())
      scope.coverage.giveUp(
          scope.snapshot.span(invariant.op),
          {passes::NoAnswer::unknownDialect,
           "the dialect of its loop, " + kindOf(invariant.op) + ", is not loaded"},
          scope.kind);
    else if (importanceOf(invariant) >= scope.atLeast && scope.wants(invariant.op))
      scope.report(invariant.op, findingOf(scope.snapshot, invariant));
  }
}

} // namespace

Analysis loopInvariantAnalysis() {
  return {.kind = "loopInvariant",
          .title = "Loop",
          .summary = "Which ops --loop-invariant-code-motion hoists out of a loop, and why others "
                     "that look invariant stay.",
          .report = reportInvariants,
          .hints = {{"loopInvariant", /*isOnByDefault=*/false, protocol::Importance::detail}}};
}

} // namespace irlens
