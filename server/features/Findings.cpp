#include "server/features/Findings.h"

#include "server/features/Features.h"
#include "server/features/Reporting.h"

#include <algorithm>

namespace irlens {

bool FindingScope::wants(mlir::Operation *op) const { return isWrittenIn(snapshot, op, selection); }

void FindingScope::report(mlir::Operation *op, protocol::Finding finding) const {
  if (finding.importance < atLeast || !wants(op))
    return;
  finding.kind = kind;
  finding.range = snapshot.range(op);
  finding.function = enclosingSymbol(op);
  findings.push_back(std::move(finding));
}

protocol::FindingsResult collectFindings(Snapshot &snapshot,
                                         const protocol::FindingsParams &params) {
  if (const auto collect = snapshot.caches().get<OtherFindings>().collect)
    return collect(params);
  protocol::FindingsResult result{snapshot.version, {}};
  text::Span selection = snapshot.selection(params.range);
  if (params.position) {
    mlir::Operation *op = snapshot.opAt(snapshot.offset(*params.position));
    if (!op)
      return result;
    selection.begin = snapshot.span(op).begin;
    selection.end = selection.begin + 1;
  }
  const auto atLeast = params.atLeast.value_or(protocol::Importance::detail);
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
      analysis->report(
          {snapshot, program, unit, selection, atLeast, analysis->kind, result.findings});
  };
  snapshot.forEachUnit(selection, report, preparations);
  std::ranges::stable_sort(result.findings, {},
                           [](const protocol::Finding &finding) { return finding.range.start; });
  return result;
}

static protocol::Expected<protocol::FindingsResult>
findings(Snapshot &snapshot, const protocol::FindingsParams &params) {
  if (const std::optional<protocol::Error> error = checkKinds(params.kinds))
    return *error;
  return collectFindings(snapshot, params);
}

void addFindings(MethodTable &methods) { methods.add("irlens/findings", Lane::analyser, findings); }

} // namespace irlens
