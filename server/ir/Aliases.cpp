#include "server/ir/Aliases.h"

#include "server/ir/Fingerprint.h"
#include "server/ir/UnitText.h"
#include "server/ir/UnknownDialects.h"

#include "mlir/AsmParser/AsmParserState.h"

namespace irlens::ir {
namespace {

/// Enough to spread the cost of starting a parse, and few enough that an error wastes little.
constexpr std::size_t maxBatch = 128;

AliasValue valueIn(const mlir::AsmParserState &state, llvm::StringRef name, const char *at) {
  // A redefinition finds the entry of the first definition, which is elsewhere in the text.
  if (name.starts_with("#")) {
    const auto *found = state.getAttributeAliasDef(name.drop_front());
    return {found && found->definition.loc.Start.getPointer() == at ? found->value : nullptr, {}};
  }
  const auto *found = state.getTypeAliasDef(name.drop_front());
  return {{}, found && found->definition.loc.Start.getPointer() == at ? found->value : nullptr};
}

} // namespace

const text::Piece *Aliases::definitionOf(text::NameKey name) const {
  const text::Piece *first = nullptr;
  for (auto [entry, end] = site.chunk.definitions.equal_range(name); entry != end; ++entry)
    if (entry->second->shape.kind == text::PieceKind::alias &&
        (!first || entry->second->index < first->index))
      first = entry->second;
  return first;
}

std::vector<const text::Piece *> Aliases::definitionsUsedBy(const text::Unit &unit) const {
  const bool isAlias = unit.kind == text::UnitKind::alias;
  std::vector<const text::Piece *> definitions;
  for (const text::Piece *piece : unit.pieces)
    for (const text::NameKey name : piece->aliases)
      if (const text::Piece *found = definitionOf(name);
          found && (!isAlias || found->index < unit.first().index))
        definitions.push_back(found);
  if (unit.pieces.size() > 1) {
    std::ranges::sort(definitions, {}, &text::Piece::index);
    definitions.erase(llvm::unique(definitions), definitions.end());
  }
  return definitions;
}

std::vector<Aliases::Use> Aliases::usedBy(const text::Unit &unit) {
  const std::vector<const text::Piece *> definitions = definitionsUsedBy(unit);
  std::vector<const text::Unit *> units;
  units.reserve(definitions.size());
  for (const text::Piece *definition : definitions)
    units.push_back(definition->unit);
  resolve(units);
  std::vector<Use> uses;
  for (const text::Piece *definition : definitions) {
    const Alias &alias = parsed.at(definition->unit->id);
    const bool isLater = definition->index > unit.first().index;
    if (!isLater || !alias.value ||
        llvm::isa_and_present<mlir::LocationAttr>(alias.value.attribute))
      uses.push_back({definition, &alias, isLater});
  }
  return uses;
}

void Aliases::resolve(llvm::ArrayRef<const text::Unit *> units) {
  std::vector<const text::Unit *> missing;
  const auto add = [&](const text::Unit *unit) {
    if (parsed.try_emplace(unit->id).second)
      missing.push_back(unit);
  };
  llvm::for_each(units, add);
  for (std::size_t index = 0; index < missing.size();
       ++index) // NOLINT(modernize-loop-convert): grows
    for (const text::Piece *definition : definitionsUsedBy(*missing[index]))
      add(definition->unit);
  std::ranges::sort(missing, {}, [](const text::Unit *unit) { return unit->first().index; });
  for (llvm::ArrayRef<const text::Unit *> rest = missing; !rest.empty();)
    rest = rest.drop_front(parseBatch(rest.take_front(maxBatch)));
}

/// Settles one or more of the leading units, and says how many. What they use is either settled
/// or comes earlier among them.
std::size_t Aliases::parseBatch(llvm::ArrayRef<const text::Unit *> units) {
  std::vector<Problem> problems;
  std::vector<AliasValue> values;
  std::optional<passes::Casualty> casualty;
  {
    ParseInput input(site.context, site.distinct);
    llvm::SmallDenseSet<const text::Piece *> defined;
    passes::Step step{"parsing"};
    for (std::size_t index = 0; index < units.size(); ++index) {
      const text::Unit &unit = *units[index];
      Alias &alias = parsed.at(unit.id);
      alias.fingerprint = UnitText(site.source, unit).fingerprint();
      alias.symbols = unit.first().symbols;
      bool isBlocked = false;
      for (const text::Piece *definition : definitionsUsedBy(unit)) {
        const Alias &used = parsed.at(definition->unit->id);
        alias.fingerprint = mix(alias.fingerprint, used.fingerprint);
        llvm::append_range(alias.symbols, used.symbols);
        if (defined.contains(definition))
          continue;
        isBlocked |= !used.value;
        if (used.value && defined.insert(definition).second)
          input.define(definition->nameToken(), used.value);
      }
      std::ranges::sort(alias.symbols);
      alias.symbols.erase(llvm::unique(alias.symbols), alias.symbols.end());
      const std::optional<Problem> refusal = site.refusal(unit);
      if (index == 0 && (isBlocked || refusal)) {
        finish(unit, {}, refusal ? std::vector{*refusal} : std::vector<Problem>());
        return 1;
      }
      if (isBlocked || refusal) {
        units = units.take_front(index);
        break;
      }
      defined.insert(&unit.first());
      step.fingerprint = mix(step.fingerprint, alias.fingerprint);
    }

    std::string &text = input.startBody();
    const std::size_t bodyStart = text.size();
    std::vector<text::Offset> heads;
    for (const text::Unit *unit : units) {
      if (!heads.empty())
        text += '\n';
      heads.push_back(text.size() - bodyStart + unit->first().head);
      UnitText(site.source, *unit).appendTo(text);
    }
    input.endBody();
    step.bytes = text.size();
    casualty = site.guard.run(step, [&] {
      mlir::Block ops;
      mlir::AsmParserState state;
      problems = input.parse(ops, &state);
      for (const auto [unit, head] : llvm::zip(units, heads))
        values.push_back(valueIn(state, unit->first().nameToken(), input.body() + head));
    });
  }

  // A problem is reported from a parse of its definition alone, whatever the neighbours are.
  if (units.size() > 1 && (casualty || !problems.empty())) {
    for (const text::Unit *unit : units)
      parseBatch(unit);
  } else if (casualty) {
    finish(*units[0], {}, {toProblem(*casualty, UnitText(site.source, *units[0]).head())});
  } else {
    site.noteTypeConflicts(problems);
    for (const auto [unit, value] : llvm::zip(units, values))
      finish(*unit, value, problems);
  }
  return units.size();
}

void Aliases::finish(const text::Unit &unit, AliasValue value, std::vector<Problem> problems) {
  ++site.guard.status.parsedUnits;
  Alias &alias = parsed.at(unit.id);
  alias.value = value;
  excuseUnknownDialects(site, unit, problems);
  warnOfUnknownDialects(site, unit, problems);
  alias.problems = std::move(problems);
  if (!alias.problems.empty())
    withProblems.insert(unit.id);
}

void Aliases::forget(std::uint64_t unitId) {
  parsed.erase(unitId);
  withProblems.erase(unitId);
}

std::vector<const text::Unit *> Aliases::usersOf(llvm::DenseSet<text::NameKey> &names) const {
  std::vector<const text::Unit *> users;
  const auto usesAny = [&](const text::Piece *piece) {
    return llvm::any_of(piece->aliases, [&](text::NameKey name) { return names.contains(name); });
  };
  // An alias can use only earlier ones, so one pass in text order finds them all.
  for (const bool wantAliases : {true, false}) {
    for (const text::Unit *unit : site.chunk.units) {
      if ((unit->kind == text::UnitKind::alias) != wantAliases ||
          llvm::none_of(unit->pieces, usesAny))
        continue;
      users.push_back(unit);
      if (wantAliases)
        names.insert(unit->first().shape.defines);
    }
  }
  return users;
}

} // namespace irlens::ir
