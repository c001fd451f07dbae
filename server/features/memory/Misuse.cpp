/// The warnings about misused memory.

#include "passes/misuse/Misuse.h"
#include "passes/nextaccess/NextAccess.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"

namespace irlens {
namespace {

using passes::misuse::Fault;
using passes::misuse::Misuse;

/// Such as `on line 7`, or `on line 7 in @helper` for an op in another function than `from`.
std::string placeOf(Snapshot &snapshot, mlir::Operation *op, mlir::Operation *from) {
  const std::string function = enclosingSymbol(op);
  return "on " + lineOf(snapshot, op) +
         (function == enclosingSymbol(from) ? "" : " in " + passes::mention(function));
}

protocol::Finding findingOf(Snapshot &snapshot, const Misuse &misuse) {
  std::string name = misuse.value ? nameOf(snapshot, misuse.value) : "";
  if (name.empty())
    name = "memory";
  const auto place = [&](mlir::Operation *op) { return placeOf(snapshot, op, misuse.op); };
  const bool isInCallee = misuse.use != misuse.op;
  const std::string subject = isInCallee ? "This call" : "This " + kindOf(misuse.op);
  const std::string there = isInCallee ? ", " + place(misuse.use) + "," : "";

  protocol::Finding finding{passes::ReasonCode(misuse.fault).name(), protocol::Importance::warning};
  const char *useRole = "used here";
  switch (misuse.fault) {
  case Fault::useAfterFree:
    finding.label = "use after free";
    finding.message =
        subject + " uses " + name + there + " after it was freed " + place(misuse.free);
    break;
  case Fault::doubleFree:
    finding.label = "double free";
    finding.message =
        subject + " frees " + name + there + " after it was freed " + place(misuse.free);
    useRole = "freed again here";
    break;
  case Fault::uninitialisedRead:
    finding.label = "reads unwritten memory";
    finding.message = subject + " reads " + name + there + " where nothing has written it";
    useRole = "read here";
    break;
  case Fault::leak:
    finding.label = "leak";
    finding.message =
        (name == "memory" ? "Memory that this call allocates" : name) + " is never freed";
    useRole = "the function returns here";
    break;
  }
  finding.message += misuse.dependsOnInputs ? ", for some inputs." : ".";
  if (misuse.free)
    finding.links.push_back({snapshot.range(misuse.free), "freed here"});
  if (misuse.allocation && misuse.allocation != misuse.op)
    finding.links.push_back({snapshot.range(misuse.allocation), "allocated here"});
  if (isInCallee)
    finding.links.push_back({snapshot.range(misuse.use), useRole});
  return finding;
}

void reportMisuse(const FindingScope &scope) {
  const passes::misuse::UnitMisuse report = passes::misuse::findMisuse(scope.program, scope.unit);
  if (report.stepFailure)
    reportStepFailure(scope, *report.stepFailure);
  for (mlir::Operation *function : report.overBudget)
    scope.coverage.giveUp(scope.snapshot.span(function),
                          {passes::NoAnswer::overBudget, "its loops take too long to follow"},
                          scope.kind);
  for (const Misuse &misuse : report.found)
    if (scope.wants(misuse.op))
      scope.report(misuse.op, findingOf(scope.snapshot, misuse));
}

} // namespace

Analysis misuseAnalysis() {
  return {.kind = "memory",
          .title = "Memory",
          .summary = "Uses after free, double frees, leaks, and reads of memory that nothing has "
                     "written, where they are certain.",
          .report = reportMisuse,
          .preparation = &passes::accessPreparation,
          .hints = {{"memory"}},
          .suitsChecker = true};
}

} // namespace irlens
