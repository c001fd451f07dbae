#pragma once

#include "passes/common/Program.h"

namespace irlens::passes {

/// For a `Reason`.
inline const char *codeOf(const Casualty &casualty) {
  return casualty.cause == Casualty::Cause::deadline ? "deadline" : "crashed";
}

/// What an analysis of one unit found.
template <typename Item>
struct UnitReport {
  std::vector<Item> items;
  /// If set, MLIR did not survive the unit, and there are no items.
  std::optional<Casualty> casualty;
};

template <typename Item>
struct CachedReport {
  std::optional<UnitReport<Item>> report;
  std::uint64_t revision = 0;
  bool readOtherUnits = false;
};

/// Runs `analyse` as a guarded step, unless the unit still holds its result. An analysis that sets
/// its argument has read other units, and runs again after any edit.
template <typename Item>
const UnitReport<Item> &
cachedReport(Program &program, ParsedUnit &unit, const char *stepName,
             llvm::function_ref<std::vector<Item>(bool &readOtherUnits)> analyse) {
  auto &cached = unit.caches.get<CachedReport<Item>>();
  if (cached.report && (!cached.readOtherUnits || cached.revision == program.revision()))
    return *cached.report;
  cached = {UnitReport<Item>(), program.revision()};
  cached.report->casualty = program.guard({stepName, unit.fingerprint, unit.textBytes}, [&] {
    cached.report->items = analyse(cached.readOtherUnits);
  });
  return *cached.report;
}

} // namespace irlens::passes
