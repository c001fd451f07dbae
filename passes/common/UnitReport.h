#pragma once

#include "passes/common/Program.h"
#include "passes/common/Reason.h"

namespace irlens::passes {

inline NoAnswer codeOf(const StepFailure &stepFailure) {
  return stepFailure.cause == StepFailure::Cause::deadline ? NoAnswer::deadline : NoAnswer::crashed;
}

/// What an analysis of one unit found.
template <typename Item>
struct UnitReport {
  std::vector<Item> items;
  /// If set, MLIR did not survive the unit, and there are no items.
  std::optional<StepFailure> stepFailure;
};

/// Runs `analyse` as a guarded step, unless the unit still holds its result. An analysis that sets
/// its argument has read other units, and runs again after any edit.
template <typename Item>
const UnitReport<Item> &
cachedReport(Program &program, ParsedUnit &unit, const char *stepName,
             llvm::function_ref<std::vector<Item>(bool &readOtherUnits)> analyse) {
  using Report = UnitReport<Item>;
  for (const DependsOn &now : {DependsOn::owner(), DependsOn::program(program)})
    if (const Report *known = unit.caches.find<Report>(now))
      return *known;
  Report report;
  bool readOtherUnits = false;
  report.stepFailure = program.guard({stepName, unit.fingerprint, unit.textBytes},
                                     [&] { report.items = analyse(readOtherUnits); });
  return unit.caches.set(readOtherUnits ? DependsOn::program(program) : DependsOn::owner(),
                         std::move(report));
}

} // namespace irlens::passes
