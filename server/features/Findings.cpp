#include "server/features/Findings.h"

#include "passes/common/Assert.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/calls/WrittenLocations.h"
#include "server/features/source/SourceLocations.h"
#include "server/ir/Fingerprint.h"

#include <algorithm>

namespace irlens {

bool FindingScope::wants(mlir::Operation *op) const { return isWrittenIn(snapshot, op, selection); }

void FindingScope::report(mlir::Operation *op, protocol::Finding finding) const {
  if (finding.importance < atLeast || !wants(op))
    return;
  IRLENS_ASSERT(!finding.code.empty() && !finding.message.empty());
  finding.kind = kind;
  finding.range = snapshot.range(op);
  finding.function = enclosingSymbol(op);
  findings.push_back(std::move(finding));
}

/// Whatever ends a worker during an analysis, and is not the fault of one of its own steps, costs
/// that analysis alone. All units share the step, so that this costs one worker and not one each.
static void reportGuarded(const Analysis &analysis, const FindingScope &scope) {
  // As much time as a request has between its steps.
  constexpr std::size_t baseBytes = 2'400'000;
  const std::size_t bytes = scope.snapshot.source.size();
  std::uint64_t question = ir::mix(scope.snapshot.version, bytes);
  question = ir::mix(question, ir::mix(scope.selection.begin, scope.selection.end));
  question = ir::mix(question, static_cast<std::uint64_t>(scope.atLeast));
  const std::string name = "the " + std::string(analysis.kind) + " analysis";
  if (const std::optional<passes::StepFailure> stepFailure = scope.snapshot.guard(
          {name.c_str(), question, baseBytes + bytes}, [&] { analysis.report(scope); }))
    reportStepFailure(scope, *stepFailure);
}

text::Span selectionOf(const View &view, const protocol::FindingsParams &params) {
  if (!params.position)
    return view.selection(params.range);
  const text::Offset offset = view.offset(*params.position);
  return {offset, offset};
}

Purpose purposeOf(const View &view, text::Span selection) {
  return selection.size() == view.source.size() ? Purpose::reportDocument : Purpose::annotateRange;
}

static Purpose purposeOf(const View &view, const protocol::FindingsParams &params) {
  const text::Span range = view.selection(params.range);
  // The protocol has two ways to name one op: a position, or the range of its first character.
  if (params.position || range.size() == 1) {
    const bool wantsDetail = !params.atLeast || params.atLeast == protocol::Importance::detail;
    return wantsDetail ? Purpose::explainOp : Purpose::annotateRange;
  }
  return purposeOf(view, range);
}

std::vector<protocol::Finding>
runAnalyses(Snapshot &snapshot, const protocol::FindingsParams &params, Coverage &coverage) {
  std::vector<protocol::Finding> found;
  text::Span selection = selectionOf(snapshot, params);
  const auto atLeast = params.atLeast.value_or(protocol::Importance::detail);
  const bool wantsChains = atLeast == protocol::Importance::detail &&
                           (!params.kinds || llvm::is_contained(*params.kinds, "inlining"));
  const Purpose purpose = purposeOf(snapshot, params);
  if (params.position) {
    mlir::Operation *op = snapshot.opAt(selection.begin);
    if (!op)
      return wantsChains ? calls::findWrittenChains(snapshot, selection, purpose) : found;
    selection.begin = snapshot.span(op).begin;
    selection.end = selection.begin + 1;
  }
  std::vector<const Analysis *> wanted;
  std::vector<passes::Preparation> preparations;
  for (const Analysis &analysis : analyses()) {
    if (params.kinds && !llvm::is_contained(*params.kinds, analysis.kind))
      continue;
    wanted.push_back(&analysis);
    if (analysis.preparation)
      preparations.push_back(*analysis.preparation);
  }
  const auto report = [&](passes::Program &program, passes::ParsedUnit &unit) {
    for (const Analysis *analysis : wanted)
      reportGuarded(*analysis, {snapshot, program, unit, selection, atLeast, analysis->kind, found,
                                coverage, purpose});
  };
  snapshot.forEachUnit(selection, report, preparations);
  if (wantsChains && selection.size() > 0)
    llvm::append_range(found, calls::findWrittenChains(snapshot, selection, purpose));
  std::ranges::stable_sort(found, {},
                           [](const protocol::Finding &finding) { return finding.range.start; });
  return found;
}

protocol::FindingsResult collectFindings(Snapshot &snapshot,
                                         const protocol::FindingsParams &params) {
  Coverage coverage(snapshot, selectionOf(snapshot, params));
  return {snapshot.version, runAnalyses(snapshot, params, coverage), coverage.undecided(),
          coverage.count()};
}

static protocol::Expected<protocol::FindingsResult>
findings(Snapshot &snapshot, const protocol::FindingsParams &params) {
  if (const std::optional<protocol::Error> error = checkKinds(params.kinds))
    return *error;
  protocol::FindingsResult result = collectFindings(snapshot, params);
  addSources(snapshot, result.findings);
  const protocol::Finding *last = nullptr;
  for (protocol::Finding &finding : result.findings) {
    finding.displayName = last && last->function == finding.function
                              ? last->displayName
                              : passes::demangledName(finding.function);
    last = &finding;
  }
  return result;
}

void addFindings(MethodTable &methods) { methods.add("irlens/findings", Lane::analyser, findings); }

} // namespace irlens
