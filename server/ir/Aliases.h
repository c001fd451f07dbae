#pragma once

#include "server/ir/ParseSite.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

namespace irlens::ir {

/// The alias definitions of one chunk. Each is parsed once, when first needed, however many
/// units use it.
class Aliases {
public:
  struct Alias {
    /// Null until it is first needed.
    text::AliasRef definition;
    /// Empty if the definition is broken, or uses one that is.
    AliasValue value;
    std::uint64_t fingerprint = 0;
    /// The symbols that the alias names, itself or through other aliases.
    llvm::SmallVector<text::NameKey, 0> symbols;
    /// While it is being resolved, the length of the longest chain of such aliases from it.
    std::uint32_t level = 0;
  };
  struct Use {
    const Alias *alias;
    /// The alias is defined after the unit, which is allowed for locations.
    bool isLater;
  };

  explicit Aliases(ParseSite &site) : site(site) {}

  /// The aliases that each unit names and may use. Good until the next `forget`.
  std::vector<std::vector<Use>> usedBy(llvm::ArrayRef<const text::Unit *> units);
  std::vector<Use> usedBy(const text::Unit &unit) { return std::move(usedBy(&unit).front()); }
  /// The same for some of the names in a unit, each given once.
  std::vector<Use> named(llvm::ArrayRef<text::NameKey> names, const text::Unit &unit);
  /// Parses all that these units define, if it is not yet.
  void define(llvm::ArrayRef<const text::Unit *> units);

  /// Drops the unit's aliases. One whose text is the same will get the same value again.
  void forget(std::uint64_t unitId);
  /// Extends `names` by the aliases that are defined through them, and gives all units that use
  /// any.
  std::vector<const text::Unit *> usersOf(llvm::DenseSet<text::NameKey> &names) const;

  /// By the id of the definition's unit.
  std::map<std::uint64_t, std::vector<Problem>> problems;

private:
  struct Job {
    Alias *alias;
    llvm::SmallVector<Alias *, 2> uses;
    /// The definition names a later alias, which a batch might happen to define.
    bool looksAhead = false;
  };

  void addUses(llvm::ArrayRef<text::NameKey> names, const text::Unit &unit, std::vector<Use> &uses,
               std::vector<Job> &jobs);
  /// The first definition of a name. If it is not yet parsed, it is added to `jobs`.
  Alias *find(text::NameKey name, std::vector<Job> &jobs);
  Alias &add(text::AliasRef definition, std::vector<Job> &jobs);
  void resolve(std::vector<Job> jobs);
  bool prepare(const Job &job);
  void parseLevel(llvm::ArrayRef<const Job *> level);
  bool readPlainly(const Job &job);
  std::vector<Problem> parse(llvm::ArrayRef<const Job *> jobs);
  void report(const Alias &alias, std::vector<Problem> found);

  ParseSite &site;
  /// By the id of their unit.
  llvm::DenseMap<std::uint64_t, std::vector<Alias>> runs;
};

/// Gives a parse those of the aliases that come before its body, or those that come after.
void defineAliases(ParseInput &input, llvm::ArrayRef<Aliases::Use> uses, bool later);

} // namespace irlens::ir
