#pragma once

#include "passes/common/Program.h"
#include "server/ir/Positions.h"
#include "server/ir/UnitText.h"

#include <set>

namespace irlens::ir {

/// What a unit can observe of the definitions of one symbol name, at one stage.
struct Signature {
  std::uint64_t hash = 0;
  /// There are definitions, and each has errors.
  bool allBroken = false;
  /// Of their whole texts, for the steps that read them.
  std::uint64_t fingerprint = 0;
};

struct ForeignUnit;
struct UnitIr;
struct InTextOrder {
  bool operator()(const UnitIr *left, const UnitIr *right) const;
};
/// The parsed units of one module.
using Siblings = std::set<UnitIr *, InTextOrder>;

/// What is known of a unit that has been parsed, or that failed to. Spans are in its `text`.
struct UnitIr {
  enum class Stage : std::uint8_t {
    parsed,
    /// MLIR's verifier has run on it.
    verified,
    /// Its use of other units' symbols has been checked too.
    linked,
  };

  UnitIr(const text::Source &source, const text::Unit &unit)
      : unit(unit), id(unit.id), scope(unit.parent ? unit.parent->id : 0), text(source, unit) {}

  /// Dangles from the edit that makes this stale until it is dropped.
  const text::Unit &unit;
  std::uint64_t id;
  /// The id of the module around it, or 0.
  std::uint64_t scope;
  UnitText text;
  std::uint64_t fingerprint = 0;
  /// The symbols that the unit names, itself or through aliases, and after a splice perhaps some
  /// that it no longer does. Sorted.
  std::vector<text::NameKey> symbols;
  /// Whether the text has `llvm.blocktag`, once that has been looked for.
  std::optional<bool> hasBlockTag;

  /// Owned. A module that does not parse has a stand-in, to hold the units inside it.
  llvm::SmallVector<mlir::Operation *, 1> ops;
  std::optional<Siblings::iterator> place;
  std::optional<Positions> positions;
  /// The symbol tables among its ops, as far as they have been asked about.
  llvm::DenseMap<mlir::Operation *, llvm::DenseMap<mlir::StringAttr, mlir::Operation *>>
      innerSymbols;
  /// The ops that the last stage has to check, once they have been looked for.
  std::optional<std::vector<mlir::Operation *>> symbolUsers;

  /// Set if the user's compiler has read the unit, and our parser and verifier have no say.
  std::shared_ptr<ForeignUnit> foreign;

  struct Outcome {
    bool passed = false;
    std::vector<Problem> problems;
    /// For each of `symbols`, the hash of the signature that it was checked against.
    std::vector<std::uint64_t> against;
    /// The verifier stopped at an op that names a broken symbol.
    bool wasExcused = false;

    bool isFlawless() const { return passed && problems.empty() && !wasExcused; }
  };
  /// One for each stage that has run. A stage passes only if those before it did.
  llvm::SmallVector<Outcome, 3> outcomes;
  /// Once it is linked without errors.
  std::unique_ptr<passes::ParsedUnit> sound;

  bool reached(Stage stage) const { return outcomes.size() > static_cast<std::size_t>(stage); }
  const Outcome &outcome(Stage stage) const { return outcomes[static_cast<std::size_t>(stage)]; }
  bool passed(Stage stage) const { return reached(stage) && outcome(stage).passed; }
};

inline bool InTextOrder::operator()(const UnitIr *left, const UnitIr *right) const {
  return left->unit.first().index < right->unit.first().index;
}

} // namespace irlens::ir
