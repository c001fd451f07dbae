#pragma once

#include "server/ir/EditedUnits.h"
#include "server/ir/Verifier.h"
#include "server/ir/foreign/ForeignUnits.h"

#include <unordered_set>

namespace irlens::ir {

/// What edits have done to one chunk since its IR was last brought up to date.
struct ChunkEdits {
  std::vector<std::uint64_t> units;
  llvm::DenseSet<text::NameKey> aliases;
  llvm::DenseSet<text::NameKey> symbols;
  bool layoutChanged = false;
};

/// The IR of one chunk's units. Takes each through the stages on demand, and after an edit takes
/// back just the stages whose input changed.
///
/// A stage reads other units only at the stage before it, so mutual recursion needs no fixpoint.
class Units : public UnitLookup {
public:
  using Stage = UnitIr::Stage;
  Units(ParseSite &site, bool keepPositions);

  /// Not for an alias definition.
  UnitIr &advance(const text::Unit &unit, Stage stage);
  /// The same on all cores. Quickest if they are all at the stage before.
  void advance(llvm::ArrayRef<const text::Unit *> batch, Stage stage);
  /// Before and after each edit of the source, as in `EditedUnits`.
  bool willEdit(const text::Unit &unit, text::Span replaced, std::size_t newSize, bool isUpToDate);
  void didEdit(std::uint64_t id, bool wasFollowed) {
    edited.didEdit(id, units.contains(id), wasFollowed);
  }
  /// Gives the ids of the units that have stages to redo.
  std::vector<std::uint64_t> update(ChunkEdits edits);

  const Positions &positions(UnitIr &unit) override { return parser.positions(unit); }
  passes::SymbolLookup find(mlir::Operation *table, mlir::StringAttr name, Stage stage) override;
  /// The units that name a symbol, themselves or through aliases, in text order.
  std::vector<const text::Unit *> usersOf(text::NameKey symbol) const;

  /// In the document's offsets. Only of the stages that have run.
  std::vector<Problem> problems();
  void noteAnalysed(const UnitIr &unit) { analysed.insert(unit.id); }
  /// Grows with each unit that is parsed, and again when an analysis first reads it.
  std::size_t size() const { return units.size() + analysed.size(); }

  Aliases aliases;
  UnitParser parser;
  ModuleTree tree;
  ForeignUnits foreign;

private:
  UnitIr &parse(const text::Unit &unit);
  void checkStructClash(const UnitIr &unit);
  void admit(UnitIr &unit);
  void parseTogether(llvm::ArrayRef<const text::Unit *> batch);
  void verifyTogether(llvm::ArrayRef<const text::Unit *> batch);
  void check(UnitIr &unit, Stage stage, bool isKnownToPass = false);
  void askCompiler(UnitIr &unit);
  std::vector<Problem> runVerifier(UnitIr &unit, Stage stage, bool &wasExcused);
  /// Null unless the unit passed the stage before some splices, against the same symbols.
  const Suspects *suspectsOf(const UnitIr &unit, Stage stage);
  /// What the stage after `seen` may rely on.
  Signature signature(text::NameKey symbol, Stage seen);

  void drop(std::uint64_t id);
  bool refreshModule(const text::Unit &unit);
  /// A signature, and the part of its hash that each module's definitions make, by the module's id.
  struct KnownSignature {
    Signature signature;
    llvm::SmallDenseMap<std::uint64_t, std::uint64_t, 2> byScope;
  };
  void recheckUsers(text::NameKey symbol, Stage stage, const KnownSignature &was);
  void willRedo(const text::Unit &unit);
  void track(const UnitIr &unit);

  ParseSite &site;
  bool keepPositions;
  std::unordered_map<std::uint64_t, UnitIr> units;
  EditedUnits edited{site, aliases, parser, keepPositions};
  /// By the stage that was seen.
  std::array<std::unordered_map<text::NameKey, KnownSignature>, 2> signatures;
  /// The units that have problems, and the modules whose attributes look at their contents.
  std::unordered_set<std::uint64_t> troubled;
  std::unordered_set<std::uint64_t> inspecting;
  /// The units that define values at module level.
  std::unordered_set<std::uint64_t> withValues;
  std::unordered_set<std::uint64_t> genericModules;
  std::unordered_set<std::uint64_t> analysed;
  /// The units that give a struct another body than an earlier unit does.
  std::unordered_set<std::uint64_t> clashing;

  /// During `update`.
  std::vector<std::uint64_t> redo;
  llvm::DenseSet<text::NameKey> changedSymbols;
};

} // namespace irlens::ir
