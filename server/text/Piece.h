/// The text is cut wherever something might start at module level. Where a cut falls depends only
/// on the text since the one before, so an edit re-cuts a few pieces. `Layout` then decides which
/// of the cuts are real.
#pragma once

#include "server/text/PieceMetrics.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::text {

struct Scopes;
struct Unit;

/// Stands for a name and its sigil.
using NameKey = std::uint64_t;
/// `sigil` is one of `@#!%`. `name` has no sigil or quotes.
inline NameKey nameKey(char sigil, std::string_view name) {
  return std::hash<std::string_view>()(name) ^ static_cast<unsigned char>(sigil);
}

enum class PieceKind : std::uint8_t {
  /// White space and comments at the end of a chunk.
  blank,
  /// `// -----`, or the banner of an IR dump.
  marker,
  /// A run of alias definitions. Debug info has too many for each to be a piece.
  alias,
  /// `{-# ... #-}`
  metadata,
  /// A module up to the brace that opens its body.
  moduleHeader,
  /// Starts with a closing brace whose partner is in another piece.
  close,
  /// An op such as `func.func`, which is isolated from above.
  function,
  /// Any other op, or text that is not one.
  op,
};

/// All that `Layout` reads of a piece. An edit that keeps it keeps the layout.
struct PieceShape {
  PieceKind kind = PieceKind::blank;
  bool startsLine = false;
  /// Starts in the first column, below an empty line, as whatever follows an IR dump does.
  bool followsGap = false;
  /// A marker that is the banner of an IR dump.
  bool isBanner = false;
  /// Starts with `%name =`.
  bool hasResults = false;
  bool hasValues = false;
  /// One of upstream's functions, which cannot be directly inside another.
  bool isKnownFunction = false;
  /// Of the first token's line.
  std::uint32_t indent = 0;
  /// Opening braces minus closing ones.
  std::int32_t netBraces = 0;
  /// The symbol that it seems to define, or 0.
  NameKey defines = 0;
  bool operator==(const PieceShape &) const = default;
};

/// Offsets are in the text of its piece.
struct AliasDefinition {
  NameKey name = 0;
  /// Where the white space and comments before it start, and where its name does.
  std::uint32_t begin = 0;
  std::uint32_t head = 0;
  std::uint32_t nameSize = 0;
  /// Where its part of `Piece::aliases` starts.
  std::uint32_t firstName = 0;

  Span nameSpan() const { return {head, head + nameSize}; }
  bool operator==(const AliasDefinition &) const = default;
};

/// Starts with the white space and comments before its first token, and ends with its last token.
struct Piece {
  std::string text;
  TextSize extent;
  PieceShape shape;
  /// Where in `text` the first token is.
  std::uint32_t head = 0;
  /// Where in `text` the name behind `shape.defines` is, with its sigil or quotes.
  std::uint32_t nameOffset = 0;
  std::uint32_t nameSize = 0;
  /// The deepest nesting of any kind of bracket. `patchPiece` lets a small one be a little out.
  std::uint32_t nesting = 0;
  /// Has `distinct[...]` or `dense_resource<...>`, whose identity lasts for just one parse.
  bool hasParseScopedNames = false;
  /// The symbols and the aliases that it names, each sorted and without repeats. A run lists the
  /// aliases of each of its definitions in turn.
  std::vector<NameKey> symbols;
  std::vector<NameKey> aliases;
  std::vector<AliasDefinition> definitions;
  /// Where in `text` each dialect is first named by a type or an attribute.
  std::vector<std::uint32_t> dialectUses;
  /// How many bytes past its end were read to decide where it ends.
  std::uint32_t reach = 0;
  /// The longest stretch of `text` that is inside braces and has nothing like a definition in it.
  Span plainBody;

  /// Set by `Source`.
  std::uint32_t index = 0;
  const Unit *unit = nullptr;
  mutable std::unique_ptr<PieceMetrics> metrics;
  /// Kept by `scopesOf`.
  mutable std::shared_ptr<const Scopes> scopes;

  std::string_view nameToken() const { return std::string_view(text).substr(nameOffset, nameSize); }
};

using Pieces = std::span<const std::unique_ptr<Piece>>;

} // namespace irlens::text
