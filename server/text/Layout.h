/// Chunks, modules and units: how the pieces of a text fit together.
#pragma once

#include "server/text/AliasRef.h"

#include <unordered_map>

namespace irlens::text {

struct AliasTable;
struct Chunk;

enum class UnitKind : std::uint8_t {
  /// A split marker, white space and comments, or what a log has between its dumps.
  trivia,
  alias,
  metadata,
  /// A module's header and its closing brace. The ops between them are units of their own.
  module,
  /// One op, or all the ops of a module that may share SSA values.
  ops,
};

/// What is parsed at one time. It lasts for as long as it has the same pieces in the same module.
struct Unit {
  UnitKind kind = UnitKind::ops;
  /// In text order. Not adjacent in a module, or among ops that share SSA values.
  std::vector<const Piece *> pieces;
  /// The module around it, or null at the top of its chunk.
  const Unit *parent = nullptr;
  const Chunk *chunk = nullptr;
  /// Never reused within a `Source`.
  std::uint64_t id = 0;

  const Piece &first() const { return *pieces.front(); }
};

/// The text between two split markers.
struct Chunk {
  /// Never reused within a `Source`.
  std::uint64_t id = 0;
  /// The marker that opens it; null for the first chunk.
  const Piece *marker = nullptr;
  /// Ordered by first piece, those inside modules included.
  std::vector<const Unit *> units;
  /// The pieces that start an op with a symbol name, directly in any module.
  std::unordered_multimap<NameKey, const Piece *> definitions;
  /// Built when first needed.
  mutable std::shared_ptr<const AliasTable> aliases;

  /// The `definitions` with this name, in text order.
  std::vector<const Piece *> definers(NameKey name) const;
  /// The first definition of an alias, if there is one.
  AliasRef alias(NameKey name) const;
  /// The chunk follows an "IR Dump" banner, so it may be one op cut out of a larger module.
  bool isDump() const;
};

} // namespace irlens::text
