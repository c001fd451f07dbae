#include "server/text/Structure.h"

#include "server/text/Planner.h"

#include <algorithm>

namespace irlens::text {

std::vector<const Piece *> Chunk::definers(NameKey name) const {
  std::vector<const Piece *> found;
  for (auto [entry, end] = definitions.equal_range(name); entry != end; ++entry)
    found.push_back(entry->second);
  std::ranges::sort(found, {}, &Piece::index);
  return found;
}

bool Chunk::isDump() const {
  return marker && marker->text.find("IR Dump", marker->head) != std::string::npos;
}

const Unit *Structure::unit(std::uint64_t id) const {
  const auto found = units.find(id);
  return found == units.end() ? nullptr : &found->second.unit;
}

void Structure::note(const Unit &unit, Change &change) {
  change.units.push_back({unit.chunk->id, unit.id});
  for (const Piece *piece : unit.pieces) {
    auto &names = piece->shape.kind == PieceKind::alias ? change.aliases : change.symbols;
    if (piece->shape.defines != 0)
      names.push_back({unit.chunk->id, piece->shape.defines});
  }
}

void Structure::fill(Chunk &chunk, ChunkPlan plan, std::span<const std::unique_ptr<Piece>> all,
                     Change *change) {
  chunk.units.clear();
  for (UnitPlan &planned : plan.units) {
    const Unit *parent = planned.parent ? chunk.units[*planned.parent] : nullptr;
    const Unit *old = planned.pieces[0]->unit;
    const bool survives = old && old->pieces[0] == planned.pieces[0] && old->kind == planned.kind &&
                          old->parent == parent && old->chunk == &chunk;
    const std::uint64_t id = survives ? old->id : nextId++;
    Entry &entry = units[id];
    entry.lastSeen = generation;
    chunk.units.push_back(&entry.unit);
    if (survives && old->pieces == planned.pieces)
      continue;
    if (survives)
      note(*old, *change);
    entry.unit = {planned.kind, std::move(planned.pieces), parent, &chunk, id};
    for (const Piece *piece : entry.unit.pieces)
      all[piece->index]->unit = &entry.unit;
    if (change)
      note(entry.unit, *change);
  }
  chunk.definitions.clear();
  chunk.definitions.reserve(plan.definitions.size());
  for (const Piece *piece : plan.definitions)
    chunk.definitions.emplace(piece->shape.defines, piece);
}

void Structure::update(std::span<const std::unique_ptr<Piece>> pieces, Change *change) {
  ++generation;
  if (!change)
    units.reserve(pieces.size());
  std::unordered_map<const Piece *, std::unique_ptr<Chunk>> oldChunks;
  for (std::unique_ptr<Chunk> &chunk : chunkList)
    oldChunks[chunk->marker] = std::move(chunk);
  chunkList.clear();

  const auto isMarker = [](const auto &piece) { return piece->shape.kind == PieceKind::marker; };
  const Piece *marker = nullptr;
  for (auto begin = pieces.begin(); true; marker = begin->get()) {
    const auto end = std::find_if(marker ? begin + 1 : begin, pieces.end(), isMarker);
    std::unique_ptr<Chunk> &chunk = chunkList.emplace_back(std::move(oldChunks[marker]));
    if (!chunk)
      chunk = std::make_unique<Chunk>(Chunk{.id = nextId++, .marker = marker});
    fill(*chunk, planChunk({begin, end}), pieces, change);
    if (end == pieces.end())
      break;
    begin = end;
  }

  if (!change)
    return;
  std::erase_if(units, [&](const auto &entry) {
    const bool isGone = entry.second.lastSeen != generation;
    if (isGone)
      note(entry.second.unit, *change);
    return isGone;
  });
}

} // namespace irlens::text
