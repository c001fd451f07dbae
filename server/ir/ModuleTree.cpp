#include "server/ir/ModuleTree.h"

#include "mlir/IR/SymbolTable.h"

namespace irlens::ir {

mlir::StringAttr symbolName(mlir::Operation *op) {
  return op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
}

ModuleTree::ModuleTree(mlir::MLIRContext &context)
    : top(mlir::ModuleOp::create(mlir::UnknownLoc::get(&context))) {
  scopes[0].body = top->getBody();
}

void ModuleTree::insert(UnitIr &unit) {
  if (unit.ops.empty())
    return;
  Scope &scope = scopes.at(unit.scope);
  const auto place = scope.units.insert(&unit).first;
  unit.place = place;
  const auto next = std::next(place);
  const auto before =
      next == scope.units.end() ? scope.body->end() : (*next)->ops[0]->getIterator();
  for (mlir::Operation *op : unit.ops) {
    scope.body->getOperations().insert(before, op);
    owners[op] = &unit;
    if (const mlir::StringAttr name = symbolName(op))
      scope.symbols[name].push_back(op);
  }
  if (unit.unit.kind == text::UnitKind::module)
    scopes[unit.id].body = &unit.ops[0]->getRegion(0).front();
}

void ModuleTree::remove(UnitIr &unit) {
  scopes.erase(unit.id);
  if (!unit.place)
    return;
  Scope &scope = scopes.at(unit.scope);
  scope.units.erase(*unit.place);
  for (mlir::Operation *op : unit.ops) {
    owners.erase(op);
    if (const mlir::StringAttr name = symbolName(op))
      llvm::erase(scope.symbols[name], op);
    op->remove();
  }
  unit.place.reset();
}

void ModuleTree::erase(UnitIr &unit) {
  remove(unit);
  for (mlir::Operation *op : unit.ops)
    op->dropAllReferences();
  for (mlir::Operation *op : std::exchange(unit.ops, {}))
    op->erase();
}

std::optional<std::uint64_t> ModuleTree::scopeOf(mlir::Operation *op) const {
  if (op == implicitModule())
    return 0;
  const UnitIr *unit = owners.lookup(op);
  return unit && unit->unit.kind == text::UnitKind::module ? std::optional(unit->id) : std::nullopt;
}

UnitIr *ModuleTree::unitOf(mlir::Operation *op) const {
  for (; op; op = op->getParentOp())
    if (UnitIr *unit = owners.lookup(op))
      return unit;
  return nullptr;
}

mlir::Operation *ModuleTree::symbol(std::uint64_t scope, mlir::StringAttr name) const {
  const auto &symbols = scopes.at(scope).symbols;
  const auto found = symbols.find(name);
  if (found == symbols.end() || found->second.empty())
    return nullptr;
  return *std::ranges::min_element(found->second, InTextOrder(),
                                   [&](mlir::Operation *op) { return owners.lookup(op); });
}

mlir::Operation *ModuleTree::symbol(mlir::Operation *table, mlir::StringAttr name) const {
  const auto [entry, isNew] = unitOf(table)->innerSymbols.try_emplace(table);
  if (isNew && table->getNumRegions() > 0)
    for (mlir::Operation &op : table->getRegion(0).getOps())
      if (const mlir::StringAttr found = symbolName(&op))
        entry->second.try_emplace(found, &op);
  return entry->second.lookup(name);
}

std::vector<UnitIr *> ModuleTree::unitsIn(std::uint64_t scope) const {
  const auto found = scopes.find(scope);
  if (found == scopes.end())
    return {};
  return {found->second.units.begin(), found->second.units.end()};
}

} // namespace irlens::ir
