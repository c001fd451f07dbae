#pragma once

#include "server/ir/ParseSite.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

namespace irlens::ir {

/// The alias definitions of one chunk. Each is parsed once, when first needed, however many
/// units use it.
class Aliases {
public:
  struct Alias {
    /// Empty if the definition is broken, or uses one that is.
    AliasValue value;
    std::uint64_t fingerprint = 0;
    /// Those that it names, itself or through other aliases.
    std::vector<text::NameKey> symbols;
    std::vector<Problem> problems;
  };
  struct Use {
    const text::Piece *definition;
    const Alias *alias;
    /// It is defined after the unit, which is allowed for locations.
    bool isLater;
  };

  explicit Aliases(ParseSite &site) : site(site) {}

  /// The aliases that `unit` names and may use. Good until the next `forget`.
  std::vector<Use> usedBy(const text::Unit &unit);
  /// Parses the definitions that are not yet.
  void resolve(llvm::ArrayRef<const text::Unit *> units);

  void forget(std::uint64_t unitId);
  /// Extends `names` by the aliases that are defined through them, and gives all units that use
  /// any.
  std::vector<const text::Unit *> usersOf(llvm::DenseSet<text::NameKey> &names) const;
  /// The definitions that have problems.
  const std::set<std::uint64_t> &troubled() const { return withProblems; }
  const Alias &get(std::uint64_t unitId) const { return parsed.at(unitId); }

private:
  const text::Piece *definitionOf(text::NameKey name) const;
  std::vector<const text::Piece *> definitionsUsedBy(const text::Unit &unit) const;
  std::size_t parseBatch(llvm::ArrayRef<const text::Unit *> units);
  void finish(const text::Unit &unit, AliasValue value, std::vector<Problem> problems);

  ParseSite &site;
  std::unordered_map<std::uint64_t, Alias> parsed;
  std::set<std::uint64_t> withProblems;
};

} // namespace irlens::ir
