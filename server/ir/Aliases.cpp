#include "server/ir/Aliases.h"

#include "server/ir/Fingerprint.h"
#include "server/ir/Jobs.h"
#include "server/ir/PlainLocations.h"
#include "server/ir/StructClashes.h"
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

template <typename Visit>
void forEachNameIn(text::AliasRef definition, Visit visit) {
  llvm::for_each(definition.names(), visit);
  for (const text::Piece *piece : furtherPieces(definition))
    llvm::for_each(piece->aliases, visit);
}

bool comesTooLate(const Aliases::Use &use) {
  return use.isLater && use.alias->value &&
         !llvm::isa_and_present<mlir::LocationAttr>(use.alias->value.attribute);
}

} // namespace

void defineAliases(ParseInput &input, llvm::ArrayRef<Aliases::Use> uses, bool later) {
  for (const Aliases::Use &use : uses)
    if (use.isLater == later && use.alias->value)
      input.define(use.alias->definition.nameToken(), use.alias->value);
}

Aliases::Alias &Aliases::add(text::AliasRef definition, std::vector<Job> &jobs) {
  const text::Unit &unit = *definition.piece->unit;
  std::vector<Alias> &run = runs[unit.id];
  if (run.empty()) {
    run.resize(definition.piece->definitions.size());
    ++site.guard.status.parsedUnits;
    std::vector<Problem> warnings;
    warnOfUnknownDialects(site, unit, warnings);
    if (!warnings.empty())
      problems[unit.id] = std::move(warnings);
  }
  Alias &alias = run[definition.number];
  if (!alias.definition) {
    alias.definition = definition;
    jobs.push_back({&alias});
  }
  return alias;
}

Aliases::Alias *Aliases::find(text::NameKey name, std::vector<Job> &jobs) {
  const text::AliasRef definition = site.chunk.alias(name);
  return definition ? &add(definition, jobs) : nullptr;
}

void Aliases::addUses(llvm::ArrayRef<text::NameKey> names, const text::Unit &unit,
                      std::vector<Use> &uses, std::vector<Job> &jobs) {
  for (const text::NameKey name : names)
    if (const Alias *alias = find(name, jobs))
      uses.push_back({alias, alias->definition.piece->index > unit.first().index});
}

std::vector<std::vector<Aliases::Use>> Aliases::usedBy(llvm::ArrayRef<const text::Unit *> units) {
  std::vector<Job> jobs;
  std::vector<std::vector<Use>> all(units.size());
  for (const auto [unit, uses] : llvm::zip(units, all)) {
    for (const text::Piece *piece : unit->pieces)
      addUses(piece->aliases, *unit, uses, jobs);
    if (llvm::SmallDenseSet<const Alias *> seen; unit->pieces.size() > 1)
      std::erase_if(uses, [&](const Use &use) { return !seen.insert(use.alias).second; });
  }
  resolve(std::move(jobs));
  for (std::vector<Use> &uses : all)
    std::erase_if(uses, comesTooLate);
  return all;
}

std::vector<Aliases::Use> Aliases::named(llvm::ArrayRef<text::NameKey> names,
                                         const text::Unit &unit) {
  std::vector<Job> jobs;
  std::vector<Use> uses;
  addUses(names, unit, uses, jobs);
  resolve(std::move(jobs));
  std::erase_if(uses, comesTooLate);
  return uses;
}

void Aliases::define(llvm::ArrayRef<const text::Unit *> units) {
  std::vector<Job> jobs;
  for (const text::Unit *unit : units)
    text::forEachAlias(unit->first(), [&](text::AliasRef alias) { add(alias, jobs); });
  resolve(std::move(jobs));
}

void Aliases::resolve(std::vector<Job> jobs) {
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const text::AliasRef definition = jobs[index].alias->definition;
    forEachNameIn(definition, [&](text::NameKey name) {
      Alias *used = find(name, jobs);
      if (used && used->definition.rank() < definition.rank())
        jobs[index].uses.push_back(used);
      else if (used && used != jobs[index].alias)
        jobs[index].looksAhead = true;
    });
  }

  std::vector<std::pair<std::uint64_t, const Job *>> inTextOrder;
  inTextOrder.reserve(jobs.size());
  for (const Job &job : jobs)
    inTextOrder.emplace_back(job.alias->definition.rank(), &job);
  std::ranges::sort(inTextOrder);
  std::vector<std::vector<const Job *>> levels;
  for (const auto &[index, job] : inTextOrder) {
    std::uint32_t below = 0;
    for (const Alias *used : job->uses)
      below = std::max(below, used->level);
    job->alias->level = below + 1;
    levels.resize(std::max<std::size_t>(levels.size(), below + 1));
    levels[below].push_back(job);
  }
  for (std::vector<const Job *> &level : levels) {
    std::erase_if(level, [&](const Job *job) { return !prepare(*job); });
    parseLevel(level);
  }
}

/// False if there is nothing for the parser to do.
bool Aliases::prepare(const Job &job) {
  Alias &alias = *job.alias;
  alias.level = 0;
  alias.fingerprint = fingerprintOf(alias.definition.tokens());
  for (const text::Piece *piece : furtherPieces(alias.definition))
    alias.fingerprint = mix(alias.fingerprint, fingerprintOf(piece->text));
  if (alias.definition.isLast())
    llvm::append_range(alias.symbols, alias.definition.piece->symbols);
  for (const Alias *used : job.uses) {
    alias.fingerprint = mix(alias.fingerprint, used->fingerprint);
    llvm::append_range(alias.symbols, used->symbols);
  }
  std::ranges::sort(alias.symbols);
  alias.symbols.erase(llvm::unique(alias.symbols), alias.symbols.end());
  if (std::optional<Problem> refusal = site.refusal(alias.definition)) {
    report(alias, {std::move(*refusal)});
    return false;
  }
  // A broken alias has its own error, so its users get none.
  return llvm::all_of(job.uses, [](const Alias *used) { return static_cast<bool>(used->value); });
}

void Aliases::parseLevel(llvm::ArrayRef<const Job *> level) {
  const auto batch = [&](std::size_t index) {
    return level.drop_front(index * maxBatch).take_front(maxBatch);
  };
  Jobs batches{.step = {"parsing aliases"}, .keepOrder = site.keepsOrder};
  for (std::size_t index = 0; level.size() > 1 && index * maxBatch < level.size(); ++index) {
    Jobs members;
    for (const Job *job : batch(index))
      members.add(job->alias->fingerprint, job->alias->definition.span().size());
    batches.add(members.step.fingerprint, members.step.bytes);
  }
  const UnloadedDialects unloaded(site.context, batches.areWorthSharing());
  const std::vector<char> succeeded =
      attemptAll(site.context, site.guard, batches, [&](std::size_t index) {
        std::vector<const Job *> rest;
        for (const Job *job : batch(index)) {
          if (readPlainly(*job))
            continue;
          if (job->looksAhead || unloaded.areNamedBy(job->alias->definition))
            return false;
          rest.push_back(job);
        }
        return rest.empty() || parse(rest).empty();
      });

  // A problem is reported from a parse of its definition alone, whatever the neighbours are.
  for (const auto [index, job] : llvm::enumerate(level)) {
    Alias &alias = *job->alias;
    std::vector<Problem> found;
    if (succeeded.empty() || !succeeded[index / maxBatch]) {
      alias.value = {};
      const UnitText text(site.source, *alias.definition.piece->unit);
      if (const auto stepFailure = site.guard.run({"parsing", alias.fingerprint, text.size()},
                                                  [&] { found = parse(level[index]); }))
        found.push_back(toProblem(*stepFailure, alias.definition->nameSpan()));
    }
    report(alias, std::move(found));
  }
}

/// Any thread.
bool Aliases::readPlainly(const Job &job) {
  const auto findUsed = [&](std::string_view name) {
    const auto *found = llvm::find_if(
        job.uses, [&](const Alias *used) { return used->definition.nameToken() == name; });
    return found == job.uses.end() ? nullptr : (*found)->value.attribute;
  };
  Alias &alias = *job.alias;
  if (furtherPieces(alias.definition).empty())
    alias.value = {readPlainLocation(site.context, alias.definition.tokens(), findUsed), {}};
  return static_cast<bool>(alias.value);
}

/// Any thread. Spans are in the unit of the first.
std::vector<Problem> Aliases::parse(llvm::ArrayRef<const Job *> jobs) {
  ParseInput input(site.context, site.distinct);
  llvm::SmallDenseSet<const Alias *> defined;
  for (const Job *job : jobs)
    for (const Alias *used : job->uses)
      if (defined.insert(used).second)
        input.define(used->definition.nameToken(), used->value);
  std::string &text = input.startBody();
  const std::size_t bodyStart = text.size();
  std::vector<text::Offset> heads;
  for (const Job *job : jobs) {
    if (!heads.empty())
      text += '\n';
    const text::AliasRef definition = job->alias->definition;
    heads.push_back(text.size() - bodyStart + definition->head - definition->begin);
    UnitText(site.source, *definition.piece->unit).appendTo(text, definition);
  }
  input.endBody();
  mlir::Block ops;
  mlir::AsmParserState state;
  std::vector<Problem> found = input.parse(ops, &state);
  for (const auto [job, head] : llvm::zip(jobs, heads))
    job->alias->value = valueIn(state, job->alias->definition.nameToken(), input.body() + head);
  for (auto use : found.empty() ? input.distinctUses() : std::vector<DistinctAttributes::Use>()) {
    const auto index =
        static_cast<std::size_t>(llvm::upper_bound(heads, use.offset) - heads.begin()) - 1;
    const text::AliasRef definition = jobs[index]->alias->definition;
    use.offset += definition->head - heads[index];
    site.distinct.record(definition.piece->unit->id, use);
  }
  const text::Offset begin = jobs.front()->alias->definition->begin;
  for (Problem &problem : found) {
    problem.span = problem.span.shifted(begin);
    for (Problem::Note &note : problem.notes)
      note.span = note.span.shifted(begin);
  }
  return found;
}

void Aliases::report(const Alias &alias, std::vector<Problem> found) {
  const text::Unit &unit = *alias.definition.piece->unit;
  site.sawTypeConflict |= findStructClash(found) != nullptr;
  excuseUnknownDialects(site, unit, found);
  if (!found.empty())
    llvm::append_range(problems[unit.id], found);
}

void Aliases::forget(std::uint64_t unitId) {
  runs.erase(unitId);
  problems.erase(unitId);
}

std::vector<const text::Unit *> Aliases::usersOf(llvm::DenseSet<text::NameKey> &names) const {
  std::vector<const text::Unit *> users;
  const auto usesAny = [&](const text::Piece *piece) {
    return llvm::any_of(piece->aliases, [&](text::NameKey name) { return names.contains(name); });
  };
  const auto extendNames = [&](text::AliasRef definition) {
    forEachNameIn(definition, [&](text::NameKey name) {
      if (names.contains(name))
        names.insert(definition->name);
    });
  };
  // An alias can use only earlier ones, so one pass in text order finds them all.
  for (const bool wantAliases : {true, false}) {
    for (const text::Unit *unit : site.chunk.units) {
      if ((unit->kind == text::UnitKind::alias) != wantAliases ||
          llvm::none_of(unit->pieces, usesAny))
        continue;
      users.push_back(unit);
      text::forEachAlias(unit->first(), extendNames);
    }
  }
  return users;
}

} // namespace irlens::ir
