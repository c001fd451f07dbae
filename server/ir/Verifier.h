#pragma once

#include "server/ir/ModuleTree.h"
#include "server/ir/Suspects.h"
#include "server/ir/TemporaryMoves.h"

namespace irlens::ir {

/// What verifying a unit needs to know of the others.
class UnitLookup {
public:
  virtual ~UnitLookup() = default;
  virtual const Positions &positions(UnitIr &unit) = 0;
  /// As `SymbolTable::lookupSymbolIn`; `notParsed` if the symbol's unit fails `stage`.
  virtual passes::SymbolLookup find(mlir::Operation *table, mlir::StringAttr name,
                                    UnitIr::Stage stage) = 0;
  /// As `SymbolTable::lookupNearestSymbolFrom`.
  passes::SymbolLookup findFrom(mlir::Operation *from, mlir::SymbolRefAttr name,
                                UnitIr::Stage stage);
};

/// The checks that MLIR makes on a whole module, made one unit at a time. An op that names a
/// symbol whose unit is broken gets no error.
class Verifier {
public:
  Verifier(const ModuleTree &tree, UnitLookup &otherUnits) : tree(tree), otherUnits(otherUnits) {}

  /// The ops' own verifiers. Of a module, which must still be empty, just its header. With
  /// `suspects`, and the unit's `dominance`, the other ops are known to pass.
  std::vector<Problem> verifyOps(UnitIr &unit, const Suspects *suspects,
                                 const mlir::DominanceInfo *dominance);
  /// A quick look that gives no reasons. Any thread, after `anticipate`.
  static bool isFlawless(UnitIr &unit);
  void anticipate(const UnitIr &unit, TemporaryMoves &moves);
  /// What the module's symbol table would check: unique names and valid references.
  std::vector<Problem> verifySymbols(UnitIr &unit, const Suspects *suspects);
  /// Attributes such as `transform.with_named_sequence`, which look at all that a module holds. The
  /// problems are in the document's offsets.
  std::vector<Problem> verifyContents(UnitIr &module);
  static bool inspectsContents(mlir::Operation *module);

  /// `verifyOps` has left out an error, and so has not seen all ops.
  bool hasExcused = false;

private:
  struct Failure {
    std::vector<Problem> problems;
    /// The op with the first error.
    mlir::Operation *op = nullptr;
  };
  Failure run(llvm::ArrayRef<mlir::Operation *> roots,
              llvm::function_ref<mlir::LogicalResult()> check);
  /// Nothing unless that is what verifying the whole unit gives.
  std::optional<Failure> verifySuspects(UnitIr &unit, const Suspects &suspects,
                                        const mlir::DominanceInfo &dominance);
  std::vector<Problem> verifyLaunches(UnitIr &unit);
  bool namesBrokenSymbol(mlir::Operation *op, UnitIr::Stage stage);
  text::Span spanOf(mlir::Operation *op);

  const ModuleTree &tree;
  UnitLookup &otherUnits;
};

} // namespace irlens::ir
