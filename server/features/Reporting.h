/// For features that select ops and report on them.
#pragma once

#include "passes/common/Names.h"
#include "passes/common/UnitReport.h"
#include "server/features/Findings.h"

#include "mlir/IR/Operation.h"
#include "mlir/IR/SymbolTable.h"

#include <algorithm>

namespace irlens {

/// Such as `arith.addi`.
inline std::string kindOf(mlir::Operation *op) { return op->getName().getStringRef().str(); }

/// The name of an op's results in the text, such as `%sum`, or else its kind.
inline std::string writtenNameOf(Snapshot &snapshot, mlir::Operation *op) {
  const std::string name = op->getNumResults() == 0 ? "" : snapshot.name(op->getResult(0));
  return name.empty() ? kindOf(op) : name.substr(0, name.find('#'));
}

/// Such as `line 7`.
inline std::string lineOf(Snapshot &snapshot, mlir::Operation *op) {
  return "line " + std::to_string(snapshot.range(op).start.line + 1);
}

/// What a message calls a value: `'acc'` for the memory of a variable of the source, `'acc' (%7)`
/// for one of its values, or else as it is written. Empty if it has no name.
std::string nameOf(Snapshot &snapshot, mlir::Value value);
/// What a message calls an op: as its result, or else by its kind.
std::string nameOf(Snapshot &snapshot, mlir::Operation *op);

/// What a message calls a function, or an op at module level that has no name.
inline std::string mentionOf(mlir::Operation *op) {
  const auto name = op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
  return name ? passes::mention(name) : "this module";
}

/// The name of the function around `op`; empty at module level.
inline std::string enclosingSymbol(mlir::Operation *op) {
  for (; op && !op->hasTrait<mlir::OpTrait::SymbolTable>(); op = op->getParentOp())
    if (auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(op))
      return symbol.getName().str();
  return {};
}

/// Whether `op` has text of its own, which starts in `selection`.
inline bool isWrittenIn(Snapshot &snapshot, mlir::Operation *op, text::Span selection) {
  return snapshot.isWritten(op) && selection.contains(snapshot.span(op).begin);
}

template <typename Item>
using ReportOf = const passes::UnitReport<Item> &(*)(Snapshot &, passes::ParsedUnit &);

/// The items whose ops start in `range`, in text order. Sets `undecided` to the functions
/// there that have no answer.
template <typename Item, typename Wire>
std::vector<Wire> listItems(Snapshot &snapshot, const std::optional<protocol::Range> &range,
                            ReportOf<Item> reportOf, Wire (*toWire)(Snapshot &, const Item &),
                            std::vector<protocol::Undecided> &undecided,
                            llvm::ArrayRef<passes::Preparation> preparations = {}) {
  std::vector<Wire> list;
  const text::Span selection = snapshot.selection(range);
  Coverage coverage(snapshot, selection);
  const auto addUnit = [&](passes::Program &, passes::ParsedUnit &unit) {
    const passes::UnitReport<Item> &report = reportOf(snapshot, unit);
    coverage.giveUp(unit, report.stepFailure);
    for (const Item &item : report.items)
      if (isWrittenIn(snapshot, item.op, selection))
        list.push_back(toWire(snapshot, item));
  };
  snapshot.forEachUnit(selection, addUnit, preparations);
  undecided = coverage.undecided();
  std::ranges::sort(list, {}, &Wire::range);
  return list;
}

inline void reportStepFailure(const FindingScope &scope, const passes::StepFailure &stepFailure) {
  scope.coverage.giveUp(scope.unit, stepFailure, scope.kind);
  scope.report(scope.unit.ops.front(), {.code = passes::ReasonCode(codeOf(stepFailure)).name(),
                                        .importance = protocol::Importance::warning,
                                        .label = "not analysed",
                                        .message = stepFailure.message});
}

/// The items of the scope's unit. If MLIR did not survive it, reports that instead.
template <typename Item>
const std::vector<Item> &itemsOf(const FindingScope &scope, ReportOf<Item> reportOf) {
  const passes::UnitReport<Item> &report = reportOf(scope.snapshot, scope.unit);
  if (report.stepFailure)
    reportStepFailure(scope, *report.stepFailure);
  return report.items;
}

} // namespace irlens
