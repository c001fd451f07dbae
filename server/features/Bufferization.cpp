#include "passes/bufferization/Bufferization.h"
#include "passes/common/OpFacts.h"
#include "passes/memory/Size.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

namespace irlens {
namespace {

namespace bufferization = passes::bufferization;
using bufferization::Cause;
using bufferization::Decision;
using bufferization::NoDecisions;
using bufferization::Verdict;
using protocol::Importance;

bufferization::Options optionsFor(const View &view) {
  using protocol::BufferizationHeuristic;
  const auto given = view.client.settings.bufferization.value_or(protocol::BufferizationOptions());
  bufferization::Options options;
  options.functionBoundaries = given.functionBoundaries.value_or(options.functionBoundaries);
  options.allowUnknownOps = given.allowUnknownOps.value_or(options.allowUnknownOps);
  options.allowReturnAllocsFromLoops =
      given.allowReturnAllocsFromLoops.value_or(options.allowReturnAllocsFromLoops);
  options.checkParallelRegions = given.checkParallelRegions.value_or(options.checkParallelRegions);
  if (given.heuristic == BufferizationHeuristic::topDown)
    options.heuristic = bufferization::Heuristic::topDown;
  else if (given.heuristic == BufferizationHeuristic::bottomUpFromTerminators)
    options.heuristic = bufferization::Heuristic::bottomUpFromTerminators;
  return options;
}

/// Words one decision.
class Describer {
public:
  Describer(const FindingScope &scope, const bufferization::Options &options,
            const Decision &decision)
      : scope(scope), snapshot(scope.snapshot), options(options), decision(decision),
        tensor(nameOfValue(decision.tensor)) {}

  protocol::Finding describe() {
    const std::string size = sizeOf(decision.view ? decision.view : decision.tensor);
    const std::string subject = kindOf(decision.op);
    const bool isPart = decision.view && llvm::isa<mlir::SubsetExtractionOpInterface>(decision.op);
    const std::string object = (isPart ? "a part of " : "") + tensor;
    if (decision.verdict == Verdict::inPlace) {
      finding.code = "inPlace";
      finding.label = "in place";
      finding.message = subject + inPlace();
    } else if (decision.cause == Cause::newTensor) {
      finding.code = "allocation";
      finding.label = "new buffer" + size;
      finding.message = tensor + " gets a new buffer" + size + ".";
    } else if (decision.verdict == Verdict::allocation) {
      finding.code = "allocation";
      finding.label = "new buffer" + size;
      finding.message = subject + " gets a new buffer" + size + " in place of " + object +
                        ", because " + why() + ". The old contents are not copied.";
    } else {
      finding.code = "copy";
      finding.label = "copies " + object + size;
      finding.message = subject + " " + finding.label + ", because " + why() + ".";
    }
    return std::move(finding);
  }

private:
  std::string nameOfValue(mlir::Value value) const {
    const std::string name = irlens::nameOf(snapshot, value);
    return name.empty() ? "a tensor" : name;
  }

  /// Such as " (32 KiB)"; empty if the size is not fixed.
  std::string sizeOf(mlir::Value value) const {
    const std::optional<std::uint64_t> bytes = passes::memory::sizeOf(scope.program, value).bytes();
    return bytes ? " (" + byteCount(*bytes) + ")" : "";
  }

  std::string placeOf(mlir::Operation *op) const {
    return kindOf(op) + " on " + lineOf(snapshot, op);
  }

  void link(mlir::Operation *op, std::string role) {
    finding.links.push_back({snapshot.range(op), std::move(role)});
  }

  std::string inPlace() const {
    if (decision.cause == Cause::viewed)
      return " uses the buffer of " + tensor + ", with no copy.";
    if (!decision.inserted)
      return " writes " + tensor + " in place.";
    return " writes " + tensor + " in place. " + nameOfValue(decision.inserted) +
           sizeOf(decision.inserted) + " is not computed there, so its contents are moved in.";
  }

  std::string conflict() {
    const bool writesHere = decision.write == decision.op;
    link(decision.read, "this reads the old contents");
    if (!writesHere)
      link(decision.write, "this would overwrite them");
    const std::string written =
        "it is written " + (writesHere ? "here" : "by " + placeOf(decision.write)) + " and ";
    if (decision.read == decision.write)
      return written + "the same op needs the old contents, in another operand or iteration";
    const std::string reader = decision.read == decision.op ? "this op" : placeOf(decision.read);
    if (decision.read->isAncestor(decision.write) || decision.write->isAncestor(decision.read))
      return written + "also read by " + reader;
    // Only a loop can bring a read after a write that stands below it.
    const bool isAbove = snapshot.span(decision.read).begin < snapshot.span(decision.write).begin;
    return written + (isAbove ? "may be read again by " : "read later by ") + reader;
  }

  std::string notWritable() {
    mlir::Value origin = decision.readOnly;
    const std::string name = nameOfValue(origin);
    if (const std::optional<text::Span> span = snapshot.span(origin))
      finding.links.push_back({snapshot.range(*span), name + " is not writable"});
    const std::string start = origin == decision.tensor
                                  ? "it is not writable: "
                                  : "it shares the buffer of " + name + ", which is not writable: ";
    mlir::Operation *owner = origin.getDefiningOp();
    if (!owner)
      owner = origin.getParentBlock()->getParentOp();
    if (passes::isConstant(owner))
      return start + "it is a constant";
    if (!options.functionBoundaries &&
        llvm::isa<mlir::FunctionOpInterface, mlir::CallOpInterface>(owner))
      return start + "function boundaries are not bufferized";
    if (llvm::isa<mlir::FunctionOpInterface>(owner))
      return start + "the argument is marked bufferization.writable = false";
    if (kindOf(owner) == "bufferization.to_tensor")
      return start + "its bufferization.to_tensor is not marked writable";
    return start + "it comes from " + kindOf(owner);
  }

  /// Completes "because".
  std::string why() {
    switch (decision.cause) {
    case Cause::conflict:
      return conflict();
    case Cause::notWritable:
      return notWritable();
    case Cause::parallel:
      link(decision.parallel, "the parallel region");
      return "the threads of " + kindOf(decision.parallel) + " would all write to the one buffer";
    case Cause::yielded:
      link(decision.op->getParentOp(), "the loop");
      return "the loop may pass on only its own argument or a new buffer";
    default:
      return "MLIR's analysis finds a conflict, and does not say with what";
    }
  }

  const FindingScope &scope;
  Snapshot &snapshot;
  const bufferization::Options &options;
  const Decision &decision;
  const std::string tensor;
  protocol::Finding finding;
};

/// An implicit terminator has no text to stand on.
mlir::Operation *writtenOp(Snapshot &snapshot, mlir::Operation *op) {
  return snapshot.isWritten(op) ? op : op->getParentOp();
}

void reportObstacle(const FindingScope &scope, mlir::Operation *function,
                    const NoDecisions &obstacle) {
  Snapshot &snapshot = scope.snapshot;
  const auto giveUp = [&](passes::NoAnswer code, const std::string &why) {
    scope.coverage.giveUp(snapshot.span(function), {code, why, snapshot.range(obstacle.op)},
                          scope.kind);
  };
  protocol::Finding finding{
      .code = "notBufferizable", .importance = Importance::detail, .label = "does not bufferize"};
  std::string why;
  switch (obstacle.kind) {
  case NoDecisions::Kind::overBudget:
    return giveUp(passes::NoAnswer::overBudget,
                  "so many ops share one buffer that MLIR's analysis would take too long");
  case NoDecisions::Kind::calleeUndecided:
    return giveUp(passes::NoAnswer::overBudget, "it calls a function that was not analysed");
  case NoDecisions::Kind::calleeNotParsed:
    return giveUp(passes::NoAnswer::notParsed, "it calls a function that MLIR cannot read");
  case NoDecisions::Kind::refused:
    finding.importance = Importance::remark;
    why = obstacle.message.empty() ? "MLIR's analysis fails" : obstacle.message;
    break;
  case NoDecisions::Kind::callee:
    why = "it calls a function that does not";
    break;
  case NoDecisions::Kind::unknownOp:
    why = "the tensors of " + kindOf(obstacle.op) + " must be lowered by another pass first";
    break;
  }
  // IR with no destinations, such as StableHLO or Triton, is not meant for this pass.
  if (finding.importance == Importance::detail &&
      !bufferization::hasDestinations(scope.unit, function))
    return;
  finding.message = mentionOf(function) + " does not bufferize: " + why + ".";
  mlir::Operation *blamed = writtenOp(snapshot, obstacle.op);
  scope.report(blamed, finding);
  if (scope.purpose != Purpose::explainOp)
    return;
  finding.links.push_back({snapshot.range(blamed), "bufferization stops here"});
  if (mlir::Operation *op = snapshot.opAt(scope.selection.begin);
      op && op != blamed && function->isAncestor(op) && bufferization::hasDestination(op))
    scope.report(op, std::move(finding));
}

void reportBufferization(const FindingScope &scope) {
  if (scope.atLeast == Importance::warning)
    return;
  const bufferization::Options options = optionsFor(scope.snapshot);
  // A hover on an op without tensors need not wait for the analysis.
  if (scope.purpose == Purpose::explainOp)
    if (mlir::Operation *op = scope.snapshot.opAt(scope.selection.begin);
        !op || !bufferization::hasTensors(op))
      return;
  for (mlir::Operation *function : bufferization::tensorFunctions(scope.unit)) {
    const bufferization::FunctionResult &result =
        bufferization::resultOf(scope.program, function, options);
    if (result.stepFailure)
      reportStepFailure(scope, *result.stepFailure);
    if (result.obstacle)
      reportObstacle(scope, function, *result.obstacle);
    for (const Decision &decision : result.decisions) {
      const Importance importance =
          decision.verdict == Verdict::copy ? Importance::remark : Importance::detail;
      if (importance < scope.atLeast || !scope.wants(decision.op))
        continue;
      protocol::Finding finding = Describer(scope, options, decision).describe();
      finding.importance = importance;
      scope.report(decision.op, std::move(finding));
    }
  }
}

} // namespace

Analysis bufferizationAnalysis() {
  return {.kind = "bufferization",
          .title = "Bufferization",
          .summary = "Which tensors --one-shot-bufferize copies and why, and which it writes in "
                     "place.",
          .report = reportBufferization,
          .hints = {{"bufferization", /*isOnByDefault=*/false}}};
}

} // namespace irlens
