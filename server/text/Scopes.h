/// The ops, regions and names of one unit, told from its tokens alone, so that they are known in
/// broken functions and unknown dialects too. Offsets count from the unit's first piece.
#pragma once

#include "server/text/Lexer.h"
#include "server/text/Source.h"

namespace irlens::text {

/// An index into one of the vectors of `Scopes`.
using Id = std::uint32_t;
constexpr Id noId = UINT32_MAX;

/// One occurrence of a `%value`, `^block`, `@symbol`, `#alias` or `!alias`.
struct Name {
  enum class Role : std::uint8_t { use, result, argument, definition };

  /// With its sigil. A symbol that `sym_name` defines is a string.
  std::string_view text;
  std::uint32_t offset = 0;
  /// For a value or a block, the name that defines it, which may be this one.
  Id definition = noId;
  /// The op in whose text it stands; for a block's label and arguments, the op around the block.
  Id op = noId;
  /// The region where the name is looked up or defined. An argument that is written before its
  /// region belongs to that region.
  Id region = 0;
  TokenKind kind = TokenKind::value;
  Role role = Role::use;
  /// The length of the `#1` after `%pair`.
  std::uint8_t suffixSize = 0;
  /// The name follows `::`, so it is a member of the name before it.
  bool isMember = false;

  Span span() const { return {offset, offset + text.size()}; }
  /// For a symbol or an alias.
  NameKey key() const;
};

struct WrittenOp {
  /// As written, but without quotes. Empty if it has not been typed yet.
  std::string_view name;
  /// From the first result to the last token.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t nameOffset = 0;
  /// Where its trailing `loc` is, or 0.
  std::uint32_t location = 0;
  /// The region that it is in.
  Id region = 0;
  /// The op's results are the names from this index on that have the role of a result.
  Id firstName = 0;
  Id symbol = noId;
  bool isGeneric = false;
  bool hasRegions = false;
  /// A parenthesis follows its symbol name.
  bool hasSignature = false;

  Span span() const { return {begin, end}; }
  Span nameSpan() const { return {nameOffset, nameOffset + name.size() + (isGeneric ? 2 : 0)}; }
  /// `hw.module @adder(...)` is a function.
  bool isModule() const { return hasRegions && !hasSignature && name.ends_with("module"); }
  bool isFunction() const;
};

struct WrittenRegion {
  /// Braces included.
  Span span;
  Id op = noId;
};

/// Each vector is in text order. Points into the unit's pieces.
struct Scopes {
  std::vector<Name> names;
  std::vector<WrittenOp> ops;
  /// The first stands for the unit's own level, and has no op.
  std::vector<WrittenRegion> regions;
  /// The ops that define a symbol, sorted by its name.
  std::vector<std::pair<NameKey, Id>> symbols;

  Id parent(Id op) const { return regions[ops[op].region].op; }
  /// The name that a cursor at `offset` is on or just behind.
  Id nameAt(Offset offset) const;
  /// The innermost op whose text has `offset`.
  Id opAt(Offset offset) const;
  Id regionAt(Offset offset) const;
  /// The innermost region around `region`, or itself, that hides the values outside it.
  Id isolatedRegion(Id region) const;
};

/// Takes time in proportion to the unit, and none for a function that it has seen before. Good
/// until the next edit.
std::shared_ptr<const Scopes> scopesOf(const Source &source, const Unit &unit);

} // namespace irlens::text
