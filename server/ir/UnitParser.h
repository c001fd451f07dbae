#pragma once

#include "server/ir/Aliases.h"
#include "server/ir/UnitIr.h"

namespace irlens::ir {

/// Runs MLIR's parser on one unit at a time, with the aliases that it needs.
class UnitParser {
public:
  UnitParser(ParseSite &site, Aliases &aliases) : site(site), aliases(aliases) {}

  /// Fills in everything that comes of parsing. The ops are in no block.
  void parse(llvm::ArrayRef<UnitIr *> units, bool keepPositions);
  /// The first and the last step of that: the fingerprint and the symbols, and the problems that
  /// are ours to add or to excuse.
  static void summarise(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses);
  void conclude(UnitIr &unit);
  /// Parses again, if the positions were not kept and the text does not give them.
  const Positions &positions(UnitIr &unit);

  using MakeCompletion = llvm::function_ref<std::unique_ptr<mlir::AsmParserCodeCompleteContext>(
      const char *cursor, mlir::MLIRContext &context)>;
  /// `cursor` is in the text of the unit.
  void complete(const text::Unit &unit, text::Offset cursor, MakeCompletion makeContext);

  /// As `Snapshot::verifiesAfter`.
  bool verifiesAfter(const UnitIr &unit, std::span<const text::Edit> edits, const UnitIr *donor);

private:
  struct Ready {
    UnitIr *unit;
    llvm::ArrayRef<Aliases::Use> uses;
  };

  void compose(ParseInput &input, const text::Unit &unit, llvm::ArrayRef<Aliases::Use> uses,
               std::span<const text::Edit> edits = {}) const;
  /// False if it is not to be parsed.
  bool prepare(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses);
  /// Gives back those that have to be parsed alone.
  std::vector<Ready> parseOnAllCores(std::vector<Ready> ready, bool keepPositions);
  void parseAlone(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses, bool keepPositions);
  Positions parseAgain(const UnitIr &unit);
  /// Any thread.
  void parseOps(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses, bool keepPositions);
  void parseResources(UnitIr &unit);
  void addStandIn(UnitIr &unit);

  ParseSite &site;
  Aliases &aliases;
};

} // namespace irlens::ir
