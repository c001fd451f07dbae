#include "server/ir/EditedUnits.h"

#include "server/ir/Fingerprint.h"
#include "server/ir/PositionsFromText.h"
#include "server/ir/Splice.h"
#include "server/platform/Search.h"
#include "server/text/HiddenCode.h"

namespace irlens::ir {

using Stage = UnitIr::Stage;

EditedUnits::Entry EditedUnits::makeEntry(UnitIr &unit, bool isUpToDate) const {
  if (unit.foreign)
    return {nullptr, Fallback::foreign};
  if (!unit.passed(Stage::parsed) ||
      llvm::any_of(unit.outcome(Stage::parsed).problems, [](const Problem &problem) {
        return problem.kind != Problem::Kind::unknownDialect;
      }))
    return {nullptr, Fallback::hadErrors};
  if (unit.ops.size() != 1 || unit.ops[0]->getNumRegions() == 0)
    return {nullptr, Fallback::outsideBody};
  const bool verifies = unit.reached(Stage::verified) && unit.outcome(Stage::verified).isFlawless();
  if (!verifies && !namesKeepToScopes(unit.ops[0]))
    return {nullptr, Fallback::hadErrors};
  if (unit.unit.pieces.size() != 1)
    return {nullptr, Fallback::nested};
  const std::string_view text = unit.unit.first().text;
  if (text::mayHideCode(text))
    return {nullptr, Fallback::laterText};
  const bool needsParse =
      !unit.positions && !(unit.positions = positionsFromText(unit.ops[0], text));
  if (needsParse && !isUpToDate)
    return {nullptr, Fallback::firstEdit};
  // The text after the edit may not parse for many keys to come.
  const Positions &positions = parser.positions(unit);
  auto editable = std::make_unique<EditableUnit>();
  editable->root = unit.ops[0];
  editable->scope = unit.scope;
  editable->textSize = text.size();
  editable->definitions.replace({}, 0, unit.ops, positions, text);
  editable->noteKindsIn(editable->root);
  editable->distinctUses = site.distinct.usesIn(unit.id);
  return {.editable = std::move(editable), .wasParsedAgain = needsParse};
}

bool EditedUnits::willEdit(const text::Unit &unit, UnitIr *parsed, text::Span replaced,
                           std::size_t newSize, bool isUpToDate) {
  const text::Piece &piece = unit.first();
  const text::Offset start = site.source.start(piece);
  if (unit.kind != text::UnitKind::ops || replaced.begin <= start + piece.head ||
      replaced.end >= start + piece.text.size())
    return false;
  if (parsed && !edited.contains(unit.id))
    edited[unit.id] = makeEntry(*parsed, isUpToDate);
  EditableUnit *editable = find(unit.id);
  replaced = {replaced.begin - start, replaced.end - start};
  if (!editable || replaced.end >= editable->difference.toNew(editable->textSize))
    return false;
  editable->difference.add(piece.text, replaced, newSize);
  return true;
}

void EditedUnits::didEdit(std::uint64_t id, bool isResident, bool wasFollowed) {
  const text::Unit *unit = site.source.unit(id);
  if (!unit || unit->kind != text::UnitKind::ops) {
    edited.erase(id);
    return;
  }
  const EditableUnit *editable = find(id);
  if (!editable) {
    if (isResident)
      edited.try_emplace(id);
    return;
  }
  // While a brace is not closed, the unit takes in what follows it.
  if (!wasFollowed || unit->first().text.size() < editable->difference.toNew(editable->textSize))
    edited[id] = {nullptr, wasFollowed ? Fallback::structure : Fallback::outsideBody};
}

void EditedUnits::shelve(UnitIr &unit) {
  EditableUnit *editable = find(unit.id);
  if (!editable || editable->shelved)
    return;
  editable->shelved = unit.ops.pop_back_val();
  editable->positions = std::move(*unit.positions);
  editable->fingerprint = unit.fingerprint;
  editable->symbols = unit.symbols;
  editable->hasBlockTag = unit.hasBlockTag;
  std::vector<std::pair<text::NameKey, std::uint64_t>> against;
  against.reserve(unit.symbols.size());
  for (const text::NameKey symbol : unit.symbols)
    against.emplace_back(symbol, 0);
  for (const Stage stage : {Stage::verified, Stage::linked}) {
    if (!unit.reached(stage) || !unit.outcome(stage).isFlawless())
      break;
    for (const auto [both, hash] : llvm::zip(against, unit.outcome(stage).against))
      both.second = mix(both.second, hash);
    editable->sincePassing[static_cast<std::size_t>(stage) - 1] = {against};
  }
}

void EditedUnits::forgetAllIn(std::uint64_t scope) {
  std::erase_if(edited, [&](const auto &entry) {
    return entry.second.editable && entry.second.editable->scope == scope;
  });
}

void EditedUnits::forgetUnspliced() {
  std::erase_if(edited, [](const auto &entry) {
    const EditableUnit *editable = entry.second.editable.get();
    return editable && (editable->shelved || !editable->difference.empty());
  });
}

EditableUnit *EditedUnits::find(std::uint64_t id) const {
  const auto found = edited.find(id);
  return found == edited.end() ? nullptr : found->second.editable.get();
}

const EditableUnit *EditedUnits::spliced(std::uint64_t id) const {
  const EditableUnit *editable = find(id);
  return editable && !editable->shelved ? editable : nullptr;
}

std::optional<Fallback> EditedUnits::trySplice(UnitIr &unit, EditableUnit &editable) {
  const text::Piece &piece = unit.unit.first();
  const Difference &difference = editable.difference;
  const std::string_view added =
      std::string_view(piece.text).substr(difference.begin, difference.addedSize);
  const bool isAscii = text::isAscii(added) && text::isAscii(difference.removed);
  if (isAscii ? refuseNesting(site.source, unit.unit, {}) : site.refusal(unit.unit))
    return Fallback::hadErrors;
  // Hashing a whole function would cost more than the splice. A step that fails under this
  // fingerprint is tried once more by the next worker, which has the true one.
  unit.fingerprint = mix(mix(editable.fingerprint, fingerprintOf(added)),
                         mix(difference.begin, difference.removed.size()));
  std::variant<std::vector<Problem>, Fallback> result = Fallback::hadErrors;
  site.guard.run({"parsing an edit", unit.fingerprint, piece.text.size()},
                 [&] { result = splice(site, aliases, unit.unit, editable); });
  if (const Fallback *cause = std::get_if<Fallback>(&result))
    return *cause;

  UnitIr::Outcome &outcome = unit.outcomes.emplace_back();
  outcome.problems = std::get<std::vector<Problem>>(std::move(result));
  outcome.passed = outcome.problems.empty();
  if (keepPositions) {
    UnitParser::summarise(unit, aliases.usedBy(unit.unit));
  } else {
    // The symbols that new aliases name come last.
    const auto rest = std::ranges::is_sorted_until(editable.symbols);
    std::sort(rest, editable.symbols.end());
    std::inplace_merge(editable.symbols.begin(), rest, editable.symbols.end());
    editable.symbols.erase(llvm::unique(editable.symbols), editable.symbols.end());
    std::ranges::set_union(editable.symbols, piece.symbols, std::back_inserter(unit.symbols));
  }
  if (outcome.passed) {
    unit.ops.push_back(editable.shelved.release());
    unit.positions = std::move(editable.positions);
    unit.hasBlockTag = editable.hasBlockTag;
    for (const DistinctAttributes::Use &use : editable.distinctUses)
      site.distinct.record(unit.id, use);
  }
  parser.conclude(unit);
  return std::nullopt;
}

bool EditedUnits::parse(UnitIr &unit) {
  const auto found = edited.find(unit.id);
  if (found == edited.end())
    return false;
  EditableUnit *editable = found->second.editable.get();
  const std::optional<Fallback> cause = editable ? trySplice(unit, *editable) : found->second.cause;
  StatusPage &status = site.guard.status;
  const bool wasParsedAgain = std::exchange(found->second.wasParsedAgain, false);
  if (!cause) {
    ++status.parsedUnits;
    ++(wasParsedAgain ? status.fallbacks[static_cast<std::size_t>(Fallback::firstEdit)]
                      : status.splices);
    return true;
  }
  ++status.fallbacks[static_cast<std::size_t>(*cause)];
  // The next edit needs the positions, which locations of the text's own do not give.
  const bool hasLocations =
      platform::findBytes(unit.unit.first().text, " loc(") != std::string_view::npos;
  parser.parse(&unit, keepPositions || hasLocations || cause == Fallback::firstEdit);
  // The old ops are kept until there are new ones that the next edit can be spliced into.
  if (!editable ||
      (unit.passed(Stage::parsed) && (unit.ops.size() != 1 || namesKeepToScopes(unit.ops[0]))))
    edited.erase(found);
  return true;
}

} // namespace irlens::ir
