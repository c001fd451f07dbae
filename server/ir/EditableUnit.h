#pragma once

#include "server/ir/Definitions.h"
#include "server/ir/Distinct.h"
#include "server/ir/EditedRun.h"
#include "server/ir/Suspects.h"

#include "mlir/IR/OwningOpRef.h"

namespace irlens::ir {

/// What is kept of a function that is being edited: the IR of the last text that parsed, and all
/// that it takes to replace some of its ops.
struct EditableUnit {
  /// Call for the root, and for each op that is put into it.
  void noteKindsIn(mlir::Operation *top) {
    top->walk([this](mlir::Operation *op) {
      if (!kinds.insert(op->getName()).second)
        return;
      hasUnregisteredOp |= !op->isRegistered();
      suspectsSuffice &= Suspects::sufficeFor(op->getName());
    });
  }

  mlir::Operation *root = nullptr;
  /// From an edit until the text parses again, the root and its positions are here and not in a
  /// `UnitIr`.
  mlir::OwningOpRef<mlir::Operation *> shelved;
  Positions positions;

  /// The id of the module around it.
  std::uint64_t scope = 0;
  /// These describe the text that the IR was made from.
  std::size_t textSize = 0;
  std::uint64_t fingerprint = 0;
  Definitions definitions;
  std::vector<DistinctAttributes::Use> distinctUses;
  /// These may still have what an edit has removed.
  std::vector<text::NameKey> symbols;
  std::optional<bool> hasBlockTag;
  llvm::DenseSet<mlir::OperationName> kinds;
  bool hasUnregisteredOp = false;
  bool suspectsSuffice = true;

  Difference difference;

  /// How the unit differs from the last time that it passed a stage.
  struct SincePassing {
    /// The symbols that it named then, each with a hash of what it was checked against.
    std::vector<std::pair<text::NameKey, std::uint64_t>> against;
    Suspects suspects;
  };
  /// For the stages `verified` and `linked`. Without it, the whole unit has to be checked.
  std::array<std::optional<SincePassing>, 2> sincePassing;
  mlir::DominanceInfo dominance;
  /// The line number for the locations of the next new ops, which no other op may share.
  unsigned nextLine = 1U << 30;
};

} // namespace irlens::ir
