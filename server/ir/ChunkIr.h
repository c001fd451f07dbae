#pragma once

#include "server/ir/Snapshot.h"
#include "server/ir/Units.h"

namespace irlens::ir {

/// Some of the first `units`, all of one chunk: few enough that a request which is waiting is not
/// held up, and that they stay in the processor's cache.
llvm::ArrayRef<const text::Unit *> firstBatch(llvm::ArrayRef<const text::Unit *> units);

/// One chunk, as the analyses and the diagnostics see it.
class ChunkIr : public passes::Program {
public:
  ChunkIr(const text::Source &source, const text::Chunk &chunk,
          std::shared_ptr<mlir::MLIRContext> context, Guard &guard, bool keepPositions);

  mlir::MLIRContext &context() override { return site.context; }
  mlir::Operation *root() override;
  std::uint64_t revision() const override { return currentRevision; }
  std::vector<passes::ParsedUnit *> units() override;
  passes::ParsedUnit *unitOf(mlir::Operation *op) override;
  passes::SymbolLookup lookup(mlir::Operation *from, mlir::SymbolRefAttr name) override;
  passes::Mentions mentions(mlir::Operation *symbol) override;
  std::optional<passes::StepFailure> guard(const passes::Step &step,
                                           llvm::function_ref<void()> work) override;
  void returnFreedMemory() override;
  passes::Caches &caches() override { return analyses; }

  void update(ChunkEdits edits);
  /// Null unless the unit holds ops and has no errors.
  passes::ParsedUnit *sound(const text::Unit &unit);
  /// Takes every unit through every stage. False if the checkpoint stopped that.
  bool finish(Snapshot::Checkpoint checkpoint);
  /// The same for the given units.
  bool load(std::vector<const text::Unit *> units, Snapshot::Checkpoint checkpoint);

  /// A named struct keeps its first body for the life of its context. After an edit, a clash
  /// with that body may be with text that is gone, and only a new context can tell.
  bool needsNewContext() const { return site.sawTypeConflict && !site.keepsOrder; }
  /// For a chunk that is new, in a context of its own: finds the clashes that its text has.
  void settleTypeConflicts();
  /// What was assumed when its units were checked.
  const bool isDump;

private:
  std::shared_ptr<mlir::MLIRContext> ownedContext;
  ParseSite site;

public:
  Units resident;

private:
  passes::Caches analyses;
  std::uint64_t currentRevision;
  bool wasLoaded = false;
  std::optional<const text::Unit *> rootUnit;
  /// The units that `finish` has yet to see to; absent before its first call.
  std::optional<std::vector<std::uint64_t>> unfinished;
};

} // namespace irlens::ir
