#pragma once

#include "server/ipc/Fallback.h"
#include "server/ir/EditableUnit.h"
#include "server/ir/UnitParser.h"

namespace irlens::ir {

/// Follows the edits of one chunk's units, so that each is spliced if it can be. Parsing the whole
/// unit is the only fallback.
class EditedUnits {
public:
  EditedUnits(ParseSite &site, Aliases &aliases, UnitParser &parser, bool keepPositions)
      : site(site), aliases(aliases), parser(parser), keepPositions(keepPositions) {}

  /// Before an edit that starts in `unit`. `parsed` is null if it is not resident. True if the edit
  /// is followed, which holds only if the unit still starts where it did. `isUpToDate`: the chunk's
  /// IR has taken in all earlier edits.
  bool willEdit(const text::Unit &unit, UnitIr *parsed, text::Span replaced, std::size_t newSize,
                bool isUpToDate);
  /// After any edit, for each unit that it changed.
  void didEdit(std::uint64_t id, bool isResident, bool wasFollowed);
  /// Takes the ops of an outdated unit that is in no module, if a splice may use them.
  void shelve(UnitIr &unit);
  /// Something other than their text has changed.
  void forget(std::uint64_t id) { edited.erase(id); }
  /// The same for the units of a module, and for those whose IR is of an earlier text.
  void forgetAllIn(std::uint64_t scope);
  void forgetUnspliced();

  /// As `UnitParser::parse`. False, with nothing done, if the unit has not been edited.
  bool parse(UnitIr &unit);
  /// Null unless the unit's resident ops are those that edits are spliced into.
  const EditableUnit *spliced(std::uint64_t id) const;

private:
  struct Entry {
    std::unique_ptr<EditableUnit> editable;
    /// Why there is none.
    Fallback cause = Fallback::outsideBody;
    /// Its positions took a parse, which counts against the next splice.
    bool wasParsedAgain = false;
  };

  EditableUnit *find(std::uint64_t id) const;
  Entry makeEntry(UnitIr &unit, bool isUpToDate) const;
  std::optional<Fallback> trySplice(UnitIr &unit, EditableUnit &editable);

  ParseSite &site;
  Aliases &aliases;
  UnitParser &parser;
  bool keepPositions;
  std::unordered_map<std::uint64_t, Entry> edited;
};

} // namespace irlens::ir
