#pragma once

#include "server/ir/UnitIr.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace irlens::ir {

/// Puts the ops of the parsed units into their modules, in text order, so that they see the same
/// parents and siblings as after a parse of the whole text. Keeps the modules' symbol tables.
class ModuleTree {
public:
  explicit ModuleTree(mlir::MLIRContext &context);

  /// The unit's own module must be in the tree.
  void insert(UnitIr &unit);
  /// Leaves its ops in no block.
  void remove(UnitIr &unit);
  /// Destroys its ops. A module must be empty.
  void erase(UnitIr &unit);

  /// The module around the units that are in no other.
  mlir::Operation *implicitModule() const { return top.get(); }
  /// The id of the module unit that `op` is, 0 for the implicit module, or nothing.
  std::optional<std::uint64_t> scopeOf(mlir::Operation *op) const;
  /// The unit around `op`; null for the implicit module.
  UnitIr *unitOf(mlir::Operation *op) const;
  /// The first op with this name among the parsed units of a module.
  mlir::Operation *symbol(std::uint64_t scope, mlir::StringAttr name) const;
  /// The same, for a symbol table inside a unit.
  mlir::Operation *symbol(mlir::Operation *table, mlir::StringAttr name) const;
  std::vector<UnitIr *> unitsIn(std::uint64_t scope) const;

private:
  struct Scope {
    mlir::Block *body = nullptr;
    Siblings units;
    llvm::DenseMap<mlir::StringAttr, llvm::SmallVector<mlir::Operation *, 1>> symbols;
  };

  mlir::OwningOpRef<mlir::ModuleOp> top;
  std::unordered_map<std::uint64_t, Scope> scopes;
  llvm::DenseMap<mlir::Operation *, UnitIr *> owners;
};

/// The name under which a symbol table holds `op`, if it has one.
mlir::StringAttr symbolName(mlir::Operation *op);

} // namespace irlens::ir
