#pragma once

#include "server/ir/ChunkIr.h"

namespace irlens::ir {

/// All the IR that a worker holds of its document.
class DocumentIr {
public:
  DocumentIr(const text::Source &source, const mlir::DialectRegistry &registry, Guard &guard,
             bool keepPositions)
      : registry(registry), guard(guard), source(source), keepPositions(keepPositions) {}

  /// Call these before and after each edit of the source, and `update` before the next use.
  void willEdit(text::Span replaced, std::size_t newSize);
  void note(const text::Change &change);
  void update();
  /// Some chunk cannot be trusted until the next `update`.
  bool isSuspect() const;

  /// The sum of `Units::size`.
  std::size_t unitsHeld() const;

  ChunkIr &chunk(const text::Chunk &chunk);
  ChunkIr &chunkOf(mlir::Operation *op);
  /// Empty if the checkpoint stopped it.
  std::vector<Problem> problems(Snapshot::Checkpoint checkpoint);

  const mlir::DialectRegistry &registry;
  Guard &guard;
  passes::Caches caches;

private:
  std::shared_ptr<mlir::MLIRContext> makeContext() const;
  ChunkIr &create(const text::Chunk &chunk, std::shared_ptr<mlir::MLIRContext> context);
  void discard(std::uint64_t chunkId);

  const text::Source &source;
  bool keepPositions;
  /// Loading dialects costs more than parsing a small chunk, so chunks share one by default.
  std::shared_ptr<mlir::MLIRContext> sharedContext;
  std::unordered_map<std::uint64_t, std::unique_ptr<ChunkIr>> chunks;
  llvm::DenseMap<mlir::Operation *, ChunkIr *> byImplicitModule;
  std::unordered_map<std::uint64_t, ChunkEdits> edits;
  /// The id of the unit that follows the edit that is being made, and where that unit starts.
  std::optional<std::pair<std::uint64_t, text::Offset>> follower;
  /// `parsedUnits` when problems were last reported.
  std::uint64_t parsedBefore = 0;
  bool hasReported = false;
};

} // namespace irlens::ir
