#pragma once

#include "server/text/Source.h"

namespace irlens::text {

struct ChunkPlan;

/// Owns the chunks and units of a `Source`, and keeps their identity from one edit to the next.
class Structure {
public:
  /// Lays the pieces out anew. The pieces that were removed since the last call must still be
  /// alive. `change` is null the first time.
  void update(std::span<const std::unique_ptr<Piece>> pieces, Change *change);

  std::span<const std::unique_ptr<Chunk>> chunks() const { return chunkList; }
  const Unit *unit(std::uint64_t id) const;

  /// Records that the unit's text, and so whatever it defines, is different.
  static void note(const Unit &unit, Change &change);
  /// Records only what one of its pieces defines.
  static void noteNames(const Piece &piece, const Chunk &chunk, Change &change);
  /// As `note`, for a run of aliases that is a whole unit, but only for the definitions that
  /// differ.
  static void noteRun(const Piece &old, const Piece &now, Change &change);

private:
  struct Entry : Unit {
    mutable std::uint64_t lastSeen = 0;
  };
  using Definitions = std::vector<std::pair<NameKey, const Piece *>>;

  void fill(Chunk &chunk, ChunkPlan plan, std::span<const std::unique_ptr<Piece>> all,
            Change *change);
  void updateDefinitions(Chunk &chunk, Definitions now);

  std::vector<std::unique_ptr<Chunk>> chunkList;
  std::unordered_map<std::uint64_t, Entry> units;
  /// What each chunk's table of definitions was made from, by its id.
  std::unordered_map<std::uint64_t, Definitions> definitions;
  std::uint64_t nextId = 1;
  std::uint64_t generation = 0;
};

} // namespace irlens::text
