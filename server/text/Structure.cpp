#include "server/text/Structure.h"

#include "server/text/UnitPlanner.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

namespace irlens::text {

std::vector<const Piece *> Chunk::definers(NameKey name) const {
  std::vector<const Piece *> found;
  for (auto [entry, end] = definitions.equal_range(name); entry != end; ++entry)
    found.push_back(entry->second);
  std::ranges::sort(found, {}, &Piece::index);
  return found;
}

struct AliasTable : boost::unordered_flat_map<NameKey, AliasRef> {
  explicit AliasTable(const Chunk &chunk) {
    std::size_t count = 0;
    for (const Unit *unit : chunk.units)
      count += unit->first().definitions.size();
    reserve(count);
    for (const Unit *unit : chunk.units)
      forEachAlias(unit->first(), [&](AliasRef alias) { try_emplace(alias->name, alias); });
  }
};

AliasRef Chunk::alias(NameKey name) const {
  if (!aliases)
    aliases = std::make_shared<AliasTable>(*this);
  const auto found = aliases->find(name);
  return found == aliases->end() ? AliasRef() : found->second;
}

bool Chunk::isDump() const { return marker && marker->shape.isBanner; }

const Unit *Structure::unit(std::uint64_t id) const {
  const auto found = units.find(id);
  return found == units.end() ? nullptr : &found->second;
}

void Structure::note(const Unit &unit, Change &change) {
  change.units.push_back({unit.chunk->id, unit.id});
  for (const Piece *piece : unit.pieces)
    noteNames(*piece, *unit.chunk, change);
}

void Structure::noteNames(const Piece &piece, const Chunk &chunk, Change &change) {
  if (piece.shape.defines != 0)
    change.symbols.push_back({chunk.id, piece.shape.defines});
  for (const AliasDefinition &definition : piece.definitions)
    change.aliases.push_back({chunk.id, definition.name});
}

void Structure::noteRun(const Piece &old, const Piece &now, Change &change) {
  const auto areAlike = [&](std::uint32_t inOld, std::uint32_t inNow) {
    const AliasRef left{&old, inOld};
    const AliasRef right{&now, inNow};
    // A comment makes no difference to an alias's users, as long as it is valid UTF-8.
    return left.text() == right.text() ||
           (left.tokens() == right.tokens() && isAscii(left.text()) && isAscii(right.text()));
  };
  std::uint32_t first = 0;
  auto oldEnd = static_cast<std::uint32_t>(old.definitions.size());
  auto nowEnd = static_cast<std::uint32_t>(now.definitions.size());
  while (first < std::min(oldEnd, nowEnd) && areAlike(first, first))
    ++first;
  for (; first < std::min(oldEnd, nowEnd) && areAlike(oldEnd - 1, nowEnd - 1); --nowEnd)
    --oldEnd;
  const Chunk &chunk = *old.unit->chunk;
  change.units.push_back({chunk.id, old.unit->id});
  for (const auto &[piece, end] : {std::pair(&old, oldEnd), std::pair(&now, nowEnd)})
    for (std::uint32_t number = first; number < end; ++number)
      change.aliases.push_back({chunk.id, piece->definitions[number].name});
}

void Structure::fill(Chunk &chunk, ChunkPlan plan, std::span<const std::unique_ptr<Piece>> all,
                     Change *change) {
  chunk.units.clear();
  chunk.aliases.reset();
  for (const UnitPlan &planned : plan.units) {
    const Unit *parent = planned.parent ? chunk.units[*planned.parent] : nullptr;
    const auto *old = static_cast<const Entry *>(planned.pieces[0]->unit);
    const bool survives = old && old->pieces[0] == planned.pieces[0] && old->kind == planned.kind &&
                          old->parent == parent && old->chunk == &chunk;
    if (survives && std::ranges::equal(old->pieces, planned.pieces)) {
      old->lastSeen = generation;
      chunk.units.push_back(old);
      continue;
    }
    if (survives)
      note(*old, *change);
    const std::uint64_t id = survives ? old->id : nextId++;
    Entry &entry = units[id];
    entry = {{planned.kind, {planned.pieces.begin(), planned.pieces.end()}, parent, &chunk, id},
             generation};
    chunk.units.push_back(&entry);
    for (const Piece *piece : entry.pieces)
      all[piece->index]->unit = &entry;
    if (change)
      note(entry, *change);
  }
  updateDefinitions(chunk, std::move(plan.definitions));
}

/// Updates the table in place, since an edit changes a few definitions among very many.
void Structure::updateDefinitions(Chunk &chunk, Definitions now) {
  Definitions &was = definitions[chunk.id];
  auto [gone, added] = std::ranges::mismatch(was, now);
  const auto [goneEnd, addedEnd] = std::mismatch(was.rbegin(), std::make_reverse_iterator(gone),
                                                 now.rbegin(), std::make_reverse_iterator(added));
  for (; gone != goneEnd.base(); ++gone) {
    auto entry = chunk.definitions.equal_range(gone->first).first;
    while (entry->second != gone->second)
      ++entry;
    chunk.definitions.erase(entry);
  }
  if (was.empty())
    chunk.definitions.reserve(now.size());
  chunk.definitions.insert(added, addedEnd.base());
  was = std::move(now);
}

void Structure::update(std::span<const std::unique_ptr<Piece>> pieces, Change *change) {
  ++generation;
  if (!change)
    units.reserve(pieces.size());
  std::unordered_map<const Piece *, std::unique_ptr<Chunk>> oldChunks;
  std::vector<const Unit *> oldUnits;
  for (std::unique_ptr<Chunk> &chunk : chunkList) {
    oldUnits.insert(oldUnits.end(), chunk->units.begin(), chunk->units.end());
    oldChunks[chunk->marker] = std::move(chunk);
  }
  chunkList.clear();

  const auto isMarker = [](const auto &piece) { return piece->shape.kind == PieceKind::marker; };
  const Piece *marker = nullptr;
  for (auto begin = pieces.begin(); true; marker = begin->get()) {
    const auto end = std::find_if(marker ? begin + 1 : begin, pieces.end(), isMarker);
    std::unique_ptr<Chunk> &chunk = chunkList.emplace_back(std::move(oldChunks[marker]));
    if (!chunk)
      chunk = std::make_unique<Chunk>(Chunk{.id = nextId++, .marker = marker});
    fill(*chunk, planChunk({begin, end}, end != pieces.end() && (*end)->shape.isBanner), pieces,
         change);
    if (end == pieces.end())
      break;
    begin = end;
  }

  for (const Unit *unit : oldUnits) {
    if (static_cast<const Entry *>(unit)->lastSeen != generation) {
      note(*unit, *change);
      // A chunk goes with its marker.
      if (unit->pieces[0] == unit->chunk->marker)
        definitions.erase(unit->chunk->id);
      units.erase(std::uint64_t{unit->id});
    }
  }
}

} // namespace irlens::text
