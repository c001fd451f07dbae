#include "server/features/Reporting.h"

#include "passes/common/Variables.h"

namespace irlens {

/// Printers name values after their variable too, as `%acc_3`, which tells them apart better.
static bool isNamedAfter(llvm::StringRef written, llvm::StringRef variable) {
  return written.consume_front("%") && written.consume_front(variable) &&
         written.ltrim("_#0123456789").empty();
}

static std::string withVariable(Snapshot &snapshot, mlir::Value value, const std::string &written) {
  mlir::Operation *owner =
      value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
  passes::ParsedUnit *unit = snapshot.program(owner).unitOf(owner);
  const passes::Variable *variable = unit ? passes::variableOf(*unit, value) : nullptr;
  if (!variable || written.empty() || isNamedAfter(written, variable->name))
    return written;
  std::string quoted = "'" + variable->name + "'";
  if (variable->relation == passes::Variable::Relation::whole)
    return quoted;
  return variable->relation == passes::Variable::Relation::part ? written + " in " + quoted
                                                                : quoted + " (" + written + ")";
}

std::string nameOf(Snapshot &snapshot, mlir::Value value) {
  return withVariable(snapshot, value, snapshot.name(value));
}

std::string nameOf(Snapshot &snapshot, mlir::Operation *op) {
  const std::string written = writtenNameOf(snapshot, op);
  return written.starts_with('%') ? withVariable(snapshot, op->getResult(0), written) : written;
}

} // namespace irlens
