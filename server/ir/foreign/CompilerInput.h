#pragma once

#include "server/ir/foreign/DialectUse.h"
#include "server/text/Edit.h"
#include "server/text/Source.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"

namespace irlens::ir {

/// Its pieces, one after the other.
std::string textOf(const text::Unit &unit);
/// A function without its body. Nothing for other text.
std::optional<std::string> declarationOf(std::string_view text);

/// A text that a compiler can take on its own: some units of a chunk, inside their modules, with
/// the aliases that they use and declarations of the symbols that they name. It has no locations,
/// so that those in the compiler's output are places in it.
class CompilerInput {
public:
  enum class Role : std::uint8_t {
    member,
    /// These two are there because a member names them.
    declaration,
    definition,
    /// A module's header or its closing brace, or an alias.
    context,
  };
  struct Place {
    const text::Unit *unit = nullptr;
    Role role = Role::member;
    /// In the unit's text. Means nothing in a declaration.
    text::Offset offset = 0;
  };

  /// The units in `defined` keep their bodies. `edits` are of the members, and spoil the places.
  CompilerInput(const text::Source &source, const text::Chunk &chunk,
                llvm::ArrayRef<const text::Unit *> members,
                const llvm::DenseSet<const text::Unit *> &defined,
                std::span<const text::Edit> edits = {});

  /// Both count from 1. The unit is null if that is no place in the text.
  Place locate(std::uint32_t line, std::uint32_t column) const;

  std::string text;

private:
  class Builder;
  struct Part {
    std::size_t begin = 0;
    Place place;
  };
  std::vector<Part> parts;
  std::vector<std::size_t> lineStarts;
};

} // namespace irlens::ir
