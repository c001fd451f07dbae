/// A text as the diff sees it: its ops, with nothing of the names, aliases and locations that a
/// printer chooses. Read from the tokens, so no dialect is needed.
#pragma once

#include "server/diff/Aliases.h"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace irlens::diff {

using RowId = std::uint32_t;
constexpr RowId noRow = UINT32_MAX;

/// The `slot`th value that a row defines, or a label's block.
struct Operand {
  RowId row = noRow;
  std::uint32_t slot = 0;
};

/// An op, a block's label, or a resource section. The rows in its regions follow it.
struct Row {
  /// With its dialect, even where that is not written. Empty unless the row is an op.
  std::string_view name;
  /// The symbol that it defines, as written.
  std::string_view symbol;
  /// Regions included. Empty for the module around a chunk that writes none.
  text::Span span;
  /// From the brace that opens its first region to the one that closes its last, if it has any.
  text::Span regions;
  /// Its trailing `loc(...)`, if any.
  std::string_view location;
  /// Of its own tokens, in which all values look alike.
  Hash shape = 0;
  NameHash names;
  std::vector<Operand> operands;
  /// Its `distinct` attributes, numbered in the order in which the table has them first.
  std::vector<std::uint32_t> distincts;
  /// How many values and blocks it defines.
  std::uint32_t slots = 0;
  RowId parent = noRow;
  /// One past the last row inside it.
  RowId end = 0;
  /// The innermost row around it that defines a symbol, or else its chunk's module.
  RowId scope = noRow;
  /// Which of its parent's regions it is in.
  std::uint32_t region = 0;
  /// From 1.
  std::uint32_t line = 0;
  bool isGeneric = false;
  const AliasDefinitions *aliases = nullptr;
};

struct Fingerprint {
  Hash rows = 0;
  NameHash names;

  /// The diff finds no change between the two tables.
  bool matches(const Fingerprint &other) const {
    return rows == other.rows && names.agreeWith(other.names);
  }
};

/// Points into its text, which must be under 4 GB.
class OpTable {
public:
  /// Reads a whole file.
  static OpTable read(std::string_view text);

  explicit OpTable(std::string_view text) : text(text) {}
  /// Says which line an offset is on, so that the next chunk may start anywhere.
  void setLine(text::Offset offset, std::uint32_t number) {
    counted = offset;
    line = number;
  }
  /// Adds a module, written or not, and its ops. `code` is the parts of the text that hold them,
  /// in order, and behind those of earlier chunks.
  void addChunk(std::span<const text::Span> code, std::shared_ptr<const AliasDefinitions> aliases);

  /// The tokens of a row, without those of the rows inside it.
  std::vector<text::Token> ownTokens(RowId id) const;
  /// A row on one line, without its regions and locations.
  std::string describe(RowId id) const;
  /// The name of the symbol that a row defines or is in.
  std::string functionOf(RowId id) const;
  /// The row that starts on a line, or else the innermost op around it.
  RowId rowAt(std::uint32_t wanted) const;
  Fingerprint fingerprint() const;

  std::string_view text;
  std::vector<Row> rows;

private:
  class Reader;
  std::uint32_t lineAt(text::Offset offset);

  std::vector<std::shared_ptr<const AliasDefinitions>> aliasTables;
  /// The names that had their dialect left out.
  std::unordered_map<Hash, std::unique_ptr<std::string>> fullNames;
  /// The start and end of each text that a chunk leaves out, such as a module's functions.
  std::map<text::Offset, text::Offset> gaps;
  std::uint32_t distinctCount = 0;
  std::uint32_t line = 1;
  text::Offset counted = 0;
};

} // namespace irlens::diff
