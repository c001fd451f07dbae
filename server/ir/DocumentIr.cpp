#include "server/ir/DocumentIr.h"

#include "server/log/Latest.h"

namespace irlens::ir {

std::shared_ptr<mlir::MLIRContext> DocumentIr::makeContext() const {
  auto context =
      std::make_shared<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  // Whatever nobody asks to hear would go to stderr.
  context->getDiagEngine().registerHandler([](mlir::Diagnostic &) {});
  return context;
}

ChunkIr &DocumentIr::create(const text::Chunk &chunk, std::shared_ptr<mlir::MLIRContext> context) {
  auto &created = chunks[chunk.id];
  created = std::make_unique<ChunkIr>(source, chunk, std::move(context), guard, keepPositions);
  byImplicitModule[created->resident.tree.implicitModule()] = created.get();
  return *created;
}

void DocumentIr::discard(std::uint64_t chunkId) {
  byImplicitModule.erase(chunks.at(chunkId)->resident.tree.implicitModule());
  chunks.erase(chunkId);
}

ChunkIr &DocumentIr::chunk(const text::Chunk &chunk) {
  if (const auto found = chunks.find(chunk.id); found != chunks.end())
    return *found->second;
  if (!sharedContext)
    sharedContext = makeContext();
  return create(chunk, sharedContext);
}

ChunkIr &DocumentIr::chunkOf(mlir::Operation *op) {
  while (mlir::Operation *parent = op->getParentOp())
    op = parent;
  return *byImplicitModule.lookup(op);
}

void DocumentIr::willEdit(text::Span replaced, std::size_t newSize) {
  follower.reset();
  const text::Unit &unit = *source.pieceAt(replaced.begin).unit;
  if (const auto found = chunks.find(unit.chunk->id);
      found != chunks.end() &&
      found->second->resident.willEdit(unit, replaced, newSize, /*isUpToDate=*/edits.empty()))
    follower = {unit.id, source.start(unit.first())};
}

void DocumentIr::note(const text::Change &change) {
  // An edit inside a unit may leave it as it was, as a `}` typed before its last one does.
  if (const text::Unit *followed = follower ? source.unit(follower->first) : nullptr;
      followed && llvm::none_of(change.units, [&](const auto &changed) {
        const auto &[chunk, unit] = changed;
        return unit == followed->id;
      }))
    chunks.at(followed->chunk->id)->resident.didEdit(followed->id, /*wasFollowed=*/false);
  for (const auto &[chunk, unit] : change.units) {
    if (const auto found = chunks.find(chunk); found != chunks.end()) {
      const text::Unit *alive = source.unit(unit);
      found->second->resident.didEdit(
          unit, alive && follower == std::pair(unit, source.start(alive->first())));
    }
    edits[chunk].units.push_back(unit);
    edits[chunk].layoutChanged |= change.layoutChanged;
  }
  for (const auto &[chunk, name] : change.aliases)
    edits[chunk].aliases.insert(name);
  for (const auto &[chunk, name] : change.symbols)
    edits[chunk].symbols.insert(name);
}

bool DocumentIr::isSuspect() const {
  return llvm::any_of(chunks, [](const auto &entry) { return entry.second->needsNewContext(); });
}

std::size_t DocumentIr::unitsHeld() const {
  std::size_t count = 0;
  for (const auto &[id, chunk] : chunks)
    count += chunk->resident.size();
  return count;
}

void DocumentIr::update() {
  for (const auto &chunk : source.chunks()) {
    auto edited = edits.extract(chunk->id);
    const auto found = chunks.find(chunk->id);
    if (found == chunks.end())
      continue;
    if (edited && found->second->isDump != chunk->isDump()) {
      discard(chunk->id);
      continue;
    }
    if (edited)
      found->second->update(std::move(edited.mapped()));
    if (found->second->needsNewContext()) {
      discard(chunk->id);
      if (sharedContext.use_count() == 1)
        sharedContext.reset();
      create(*chunk, makeContext()).settleTypeConflicts();
    }
  }
  // What is left are the edits of chunks that are gone.
  for (const auto &[chunkId, unused] : std::exchange(edits, {}))
    if (chunks.contains(chunkId))
      discard(chunkId);
}

std::vector<Problem> DocumentIr::problems(Snapshot::Checkpoint checkpoint) {
  std::vector<Problem> all;
  std::size_t units = 0;
  for (const text::Chunk *each : logs::latestChunks(source)) {
    ChunkIr &ir = chunk(*each);
    if (!ir.finish(checkpoint))
      return {};
    std::vector<Problem> found = ir.resident.problems();
    ir.resident.foreign.review(found);
    llvm::append_range(all, found);
    units += each->units.size();
  }
  const std::uint64_t parsed =
      guard.status.parsedUnits - std::exchange(parsedBefore, guard.status.parsedUnits);
  if (std::exchange(hasReported, true))
    guard.status.reusedUnits += units - std::min<std::uint64_t>(units, parsed);
  std::ranges::sort(all, {},
                    [](const Problem &problem) { return std::tie(problem.span, problem.message); });
  return all;
}

} // namespace irlens::ir
