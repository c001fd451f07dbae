#pragma once

#include "protocol/Position.h"
#include "server/text/Layout.h"

#include <span>

namespace irlens::text {

/// What one edit did to the units.
struct Change {
  struct Entry {
    std::uint64_t chunk = 0;
    /// A unit's id, or a `NameKey`.
    std::uint64_t key = 0;
  };
  /// Units that are gone, new, or whose text is different.
  std::vector<Entry> units;
  /// The aliases and symbols that those units defined, before the edit or after it.
  std::vector<Entry> aliases;
  std::vector<Entry> symbols;
  /// Units came or went, or their names changed.
  bool layoutChanged = false;
};

/// A document's text with its lexical index. It accepts any bytes and runs no MLIR. The front
/// and each worker hold one and apply the same edits. An edit inside a function costs that
/// function's text; it may invalidate any pointer to a piece, unit or chunk.
class Source {
public:
  explicit Source(std::string_view text);
  /// Takes pieces that another `Source` has cut.
  explicit Source(std::vector<std::unique_ptr<Piece>> pieces);
  Source(Source &&) noexcept;
  Source &operator=(Source &&) noexcept;
  ~Source();

  Change edit(Span replaced, std::string_view replacement);

  std::size_t size() const;
  std::string text() const { return text({0, size()}); }
  std::string text(Span span) const;

  /// At least one. Lines end with LF, CRLF or CR.
  std::uint32_t lineCount() const;
  /// Without its line end.
  Span line(std::uint32_t number) const;
  protocol::Position position(Offset offset, protocol::Encoding encoding) const;
  /// A position past the end of its line or of the text means that end.
  Offset offset(protocol::Position position, protocol::Encoding encoding) const;

  /// The pieces tile the text, and there is always at least one.
  std::span<const std::unique_ptr<Piece>> pieces() const;
  /// The piece with the byte at `offset`, or the last one.
  const Piece &pieceAt(Offset offset) const;
  Offset start(const Piece &piece) const;

  std::span<const std::unique_ptr<Chunk>> chunks() const;
  /// From the unit's first token to its last.
  Span span(const Unit &unit) const;
  /// Null if it is gone.
  const Unit *unit(std::uint64_t id) const;
  /// The units with a piece that overlaps `span`, in text order.
  std::vector<const Unit *> unitsIn(Span span) const;
  /// The pieces of `chunk` that name a symbol, in text order.
  std::vector<const Piece *> symbolMentions(const Chunk &chunk, NameKey symbol) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace irlens::text
