#pragma once

#include "server/text/Scopes.h"

#include <map>
#include <optional>

namespace irlens::text {

/// A unit's scopes at its place in the text.
struct UnitIndex {
  const Unit &unit;
  Offset base;
  std::shared_ptr<const Scopes> scopes;
};

struct OpRef {
  const UnitIndex *index = nullptr;
  Id id = noId;

  explicit operator bool() const { return id != noId; }
  const WrittenOp &operator*() const { return index->scopes->ops[id]; }
  const WrittenOp *operator->() const { return &**this; }
  Span span() const { return (*this)->span().shifted(index->base); }
  Span nameSpan() const { return (*this)->nameSpan().shifted(index->base); }
  auto operator<=>(const OpRef &) const = default;
};

struct NameRef {
  const UnitIndex *index = nullptr;
  Id id = noId;

  explicit operator bool() const { return id != noId; }
  const Name *operator->() const { return &index->scopes->names[id]; }
  Span span() const { return (*this)->span().shifted(index->base); }
  OpRef op() const { return {index, (*this)->op}; }
  bool isInnerSymbol() const {
    return (*this)->kind == TokenKind::symbol && (*this)->role == Name::Role::definition &&
           op()->symbol != id;
  }
  bool operator==(const NameRef &) const = default;
};

/// Follows names through a whole text. A navigator and its results are valid until the next edit.
class Navigator {
public:
  explicit Navigator(const Source &source) : source(source) {}
  /// Only for the definition of the name at `cursor`, or for the op named there. In a huge
  /// function, the lines around the cursor mostly tell, so the rest need not be scanned.
  Navigator(const Source &source, Offset cursor);

  const UnitIndex &index(const Unit &unit);
  const UnitIndex &indexAt(Offset offset);
  NameRef nameAt(Offset offset);
  /// The op whose name a cursor at `offset` is on.
  OpRef opNamedAt(Offset offset);

  NameRef definition(NameRef name);
  /// The definition and all uses, in text order.
  std::vector<NameRef> occurrences(NameRef name);

  /// The op or module directly around `op`; none at the top of a chunk.
  OpRef parent(OpRef op);
  /// The symbol that is defined directly inside `table`, or at the top of `chunk` if that is none.
  NameRef member(const Chunk &chunk, OpRef table, NameKey symbol);
  /// The inner symbol, as CIRCT's `sym @name` defines one, at any depth inside `module`.
  static NameRef innerSymbol(OpRef module, NameKey symbol);
  NameRef alias(const Chunk &chunk, NameKey name);
  /// The whole definition that starts with this name.
  Span aliasSpan(NameRef defined) const;

  const Source &source;

private:
  bool isSettled(Offset cursor);
  OpRef moduleAround(const Unit &unit);
  NameRef memberAmong(const std::vector<const Piece *> &pieces, OpRef table, NameKey symbol);
  NameRef lookUpSymbol(NameRef use);
  std::vector<const Unit *> unitsNaming(NameRef name);

  std::unordered_map<const Unit *, UnitIndex> indexes;
  std::map<std::tuple<const Chunk *, OpRef, NameKey>, NameRef> members;
};

} // namespace irlens::text
