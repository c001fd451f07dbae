#include "server/ir/Units.h"

#include "passes/compat/Messages.h"
#include "server/ir/Fingerprint.h"
#include "server/ir/Jobs.h"
#include "server/ir/StructClashes.h"
#include "server/ir/ValueClashes.h"
#include "server/platform/Search.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <cstring>

namespace irlens::ir {
namespace {

using Stage = UnitIr::Stage;

Stage before(Stage stage) { return static_cast<Stage>(static_cast<int>(stage) - 1); }

std::uint64_t addressOf(const void *uniqued) { return reinterpret_cast<std::uintptr_t>(uniqued); }

/// All of an op but its regions. Verifiers look for debug info in a callee's location.
std::uint64_t headerHash(mlir::Operation *op) {
  const bool hasOwnLocation = !llvm::isa<mlir::FileLineColLoc>(op->getLoc());
  return mix(mix(addressOf(op->getName().getAsOpaquePointer()),
                 addressOf(op->getAttrDictionary().getAsOpaquePointer())),
             hasOwnLocation ? addressOf(op->getLoc().getAsOpaquePointer()) : 0);
}

/// What the verifiers of other units can see of this one.
std::uint64_t interfaceHash(UnitIr &unit) {
  mlir::Operation *op = unit.ops[0];
  if (unit.unit.kind == text::UnitKind::module)
    return headerHash(op);
  auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
  // `llvm.blockaddress` is the one user that looks into a function's body.
  const auto hasBlockTag = [](const text::Piece *piece) {
    return platform::findBytes(piece->text, "llvm.blocktag") != std::string_view::npos;
  };
  if (!function || unit.ops.size() > 1 || op->getNumRegions() != 1)
    return unit.fingerprint;
  if (!unit.hasBlockTag)
    unit.hasBlockTag = llvm::any_of(unit.unit.pieces, hasBlockTag);
  return *unit.hasBlockTag ? unit.fingerprint
                           : mix(headerHash(op), op->getRegion(0).empty() ? 0 : 1);
}

/// Inside a symbol table such as `llvm.comdat`, a name that it defines does not mean the function
/// of that name outside.
void forgetInnerSymbols(UnitIr &unit) {
  if (unit.ops.size() != 1 || !unit.ops[0]->hasTrait<mlir::OpTrait::SymbolTable>())
    return;
  llvm::DenseSet<text::NameKey> inner;
  for (mlir::Region &region : unit.ops[0]->getRegions())
    for (mlir::Operation &op : region.getOps())
      if (const mlir::StringAttr name = symbolName(&op))
        inner.insert(text::nameKey('@', name.getValue()));
  inner.erase(unit.unit.first().shape.defines);
  std::erase_if(unit.symbols, [&](text::NameKey symbol) { return inner.contains(symbol); });
}

/// In generic form, a block takes an op or a label.
bool lacksBlock(const text::Unit &module) {
  return module.pieces.size() == 2 && module.pieces[1]->index == module.first().index + 1 &&
         module.first().text.ends_with('{');
}

/// Generic form can give a module what its verifier forbids, with no change to its `headerHash`.
bool hasShapeOfModule(mlir::Operation *op) {
  return op->getNumOperands() + op->getNumResults() + op->getNumSuccessors() == 0 &&
         op->getNumRegions() == 1 && op->getRegion(0).getNumArguments() == 0;
}

/// A verifier finds a symbol in a module around its op, or in one that the op names.
bool mayLookInto(const text::Source &source, const UnitIr &user, std::uint64_t scope) {
  const text::Unit *module = scope == 0 ? nullptr : source.unit(scope);
  if (!module)
    return true;
  for (const text::Unit *around = &user.unit; around; around = around->parent)
    if (around == module)
      return true;
  // Generic form may give the name at the module's end.
  const text::NameKey name = module->first().shape.defines;
  return name == 0 || llvm::binary_search(user.symbols, name);
}

bool isAlias(const text::Unit &unit) { return unit.kind == text::UnitKind::alias; }

} // namespace

Units::Units(ParseSite &site, bool keepPositions)
    : aliases(site), parser(site, aliases), tree(site.context),
      foreign(site, aliases, /*forAnalyses=*/keepPositions), site(site),
      keepPositions(keepPositions) {}

UnitIr &Units::parse(const text::Unit &unit) {
  if (const auto found = units.find(unit.id); found != units.end())
    return found->second;
  if (unit.parent)
    parse(*unit.parent);
  UnitIr &parsed = units.try_emplace(unit.id, site.source, unit).first->second;
  const bool isModule = unit.kind == text::UnitKind::module;
  if (!edited.parse(parsed))
    parser.parse(&parsed, keepPositions && !isModule);
  checkStructClash(parsed);
  // Looking for foreign ops would cost far more than a splice.
  if (const EditableUnit *spliced = edited.spliced(unit.id);
      !spliced || spliced->hasUnregisteredOp || !parsed.outcomes[0].problems.empty())
    foreign.readThoseNeeded(&parsed);
  admit(parsed);
  if (isModule)
    check(parsed, Stage::verified); // While it is still empty.
  return parsed;
}

void Units::checkStructClash(const UnitIr &unit) {
  const Problem *clash = findStructClash(unit.outcomes[0].problems);
  if (!clash || site.sawTypeConflict)
    return;
  // Each costs a search of the text after every edit.
  constexpr std::size_t mostClashes = 64;
  clashing.insert(unit.id);
  const text::Unit *first =
      clashing.size() > mostClashes ? nullptr : firstDefinerOf(site.source, unit, *clash);
  // Inside the type of an unknown dialect, which draws a warning, MLIR does not read a struct.
  const auto isRead = [](const UnitIr &other) {
    return other.outcomes[0].isFlawless() && !other.foreign;
  };
  if (!first || first->kind != text::UnitKind::ops || !isRead(parse(*first)))
    site.sawTypeConflict = true;
}

void Units::admit(UnitIr &unit) {
  if (unit.foreign)
    edited.forget(unit.id);
  forgetInnerSymbols(unit);
  tree.insert(unit);
  if (unit.unit.kind == text::UnitKind::module && isGeneric(unit.unit))
    genericModules.insert(unit.id);
  track(unit);
  if (llvm::any_of(unit.ops, [](mlir::Operation *op) { return op->getNumResults() > 0; }))
    withValues.insert(unit.id);
}

void Units::parseTogether(llvm::ArrayRef<const text::Unit *> batch) {
  for (const text::Unit *unit : batch)
    if (unit->parent)
      parse(*unit->parent);
  std::vector<UnitIr *> fresh;
  for (const text::Unit *unit : batch)
    if (unit->kind == text::UnitKind::ops && !units.contains(unit->id))
      fresh.push_back(&units.try_emplace(unit->id, site.source, *unit).first->second);
  std::vector<UnitIr *> whole;
  for (UnitIr *unit : fresh)
    if (!edited.parse(*unit))
      whole.push_back(unit);
  parser.parse(whole, keepPositions);
  for (const UnitIr *unit : fresh)
    checkStructClash(*unit);
  foreign.readThoseNeeded(fresh);
  for (UnitIr *unit : fresh)
    admit(*unit);
}

void Units::verifyTogether(llvm::ArrayRef<const text::Unit *> batch) {
  std::vector<UnitIr *> ready;
  Jobs jobs{{"verification of several units"}};
  for (const text::Unit *each : batch) {
    UnitIr *unit = each->kind == text::UnitKind::ops ? &parse(*each) : nullptr;
    if (!unit || unit->reached(Stage::verified) || unit->ops.size() != 1 ||
        edited.spliced(unit->id))
      continue;
    ready.push_back(unit);
    std::uint64_t fingerprint = unit->fingerprint;
    for (const text::NameKey symbol : unit->symbols)
      fingerprint = mix(fingerprint, signature(symbol, Stage::parsed).fingerprint);
    jobs.add(fingerprint, unit->text.size());
  }
  if (!jobs.areWorthSharing())
    return;
  std::vector<char> isFlawless;
  {
    TemporaryMoves moves;
    for (const UnitIr *unit : ready)
      Verifier(tree, *this).anticipate(*unit, moves);
    isFlawless = attemptAll(site.context, site.guard, jobs,
                            [&](std::size_t index) { return Verifier::isFlawless(*ready[index]); });
  }
  for (const auto [unit, passed] : llvm::zip(ready, isFlawless))
    if (passed)
      check(*unit, Stage::verified, /*isKnownToPass=*/true);
}

void Units::advance(llvm::ArrayRef<const text::Unit *> batch, Stage stage) {
  if (stage == Stage::parsed)
    parseTogether(batch);
  else if (stage == Stage::verified)
    verifyTogether(batch);
  for (const text::Unit *unit : batch)
    advance(*unit, stage);
}

UnitIr &Units::advance(const text::Unit &unit, Stage stage) {
  UnitIr &parsed = parse(unit);
  for (const Stage next : {Stage::verified, Stage::linked})
    while (next <= stage && !parsed.reached(next)) {
      check(parsed, next);
      if (!parsed.passed(next))
        askCompiler(parsed);
    }
  return parsed;
}

/// The user's compiler may be of another LLVM version, and take what our verifier does not.
void Units::askCompiler(UnitIr &unit) {
  std::optional<UnitIr> read = foreign.overrule(unit);
  if (!read)
    return;
  tree.erase(unit);
  unit.place.reset();
  unit.innerSymbols.clear();
  unit.ops = std::move(read->ops);
  unit.positions = std::move(read->positions);
  unit.symbolUsers = std::move(read->symbolUsers);
  unit.foreign = std::move(read->foreign);
  unit.outcomes = std::move(read->outcomes);
  admit(unit);
}

Signature Units::signature(text::NameKey symbol, Stage seen) {
  auto &known = signatures[static_cast<std::size_t>(seen)];
  if (const auto found = known.find(symbol); found != known.end())
    return found->second.signature;
  const std::vector<const text::Piece *> definers = site.chunk.definers(symbol);
  KnownSignature entry;
  Signature &result = entry.signature;
  result.allBroken = !definers.empty();
  for (const text::Piece *definer : definers) {
    UnitIr &unit = advance(*definer->unit, seen);
    std::uint64_t hash = unit.id;
    result.fingerprint = mix(result.fingerprint, unit.fingerprint);
    if (unit.passed(seen)) {
      result.allBroken = false;
      hash = mix(hash, seen == Stage::parsed ? interfaceHash(unit) : 1);
    }
    result.hash = mix(result.hash, hash);
    std::uint64_t &part = entry.byScope[unit.scope];
    part = mix(part, hash);
  }
  return (known[symbol] = std::move(entry)).signature;
}

void Units::check(UnitIr &unit, Stage stage, bool isKnownToPass) {
  UnitIr::Outcome outcome;
  if (unit.passed(before(stage))) {
    const bool isHeader = unit.unit.kind == text::UnitKind::module && stage == Stage::verified;
    passes::Step step{stage == Stage::verified ? "verification" : "verification of symbol uses",
                      unit.fingerprint, unit.text.size()};
    for (const text::NameKey symbol :
         llvm::ArrayRef(unit.symbols.data(), isHeader ? 0 : unit.symbols.size())) {
      const Signature seen = signature(symbol, before(stage));
      outcome.against.push_back(seen.hash);
      step.fingerprint = mix(step.fingerprint, seen.fingerprint);
    }
    const auto verify = [&] { outcome.problems = runVerifier(unit, stage, outcome.wasExcused); };
    if (const auto stepFailure = isKnownToPass ? std::nullopt : site.guard.run(step, verify))
      outcome.problems.push_back(toProblem(*stepFailure, unit.text.head()));
    outcome.passed = llvm::none_of(outcome.problems, [](const Problem &problem) {
      return problem.level == Problem::Level::error ||
             problem.kind == Problem::Kind::unknownDialect;
    });
  }
  if (outcome.passed && stage == Stage::linked && unit.unit.kind == text::UnitKind::module &&
      Verifier::inspectsContents(unit.ops[0]))
    inspecting.insert(unit.id);
  unit.outcomes.push_back(std::move(outcome));
  track(unit);
}

const Suspects *Units::suspectsOf(const UnitIr &unit, Stage stage) {
  const EditableUnit *editable = edited.spliced(unit.id);
  if (!editable || !editable->suspectsSuffice)
    return nullptr;
  const auto &since = editable->sincePassing[static_cast<std::size_t>(before(stage))];
  const auto isSame = [&](const std::pair<text::NameKey, std::uint64_t> &symbol) {
    const std::uint64_t hash = mix(0, signature(symbol.first, Stage::parsed).hash);
    return symbol.second == (stage == Stage::verified
                                 ? hash
                                 : mix(hash, signature(symbol.first, Stage::verified).hash));
  };
  return since && llvm::all_of(since->against, isSame) ? &since->suspects : nullptr;
}

std::vector<Problem> Units::runVerifier(UnitIr &unit, Stage stage, bool &wasExcused) {
  Verifier verifier(tree, *this);
  const Suspects *suspects = suspectsOf(unit, stage);
  if (stage == Stage::linked) {
    ++site.guard.status.verifiedUnits;
    return verifier.verifySymbols(unit, suspects);
  }
  std::vector<Problem> problems =
      verifier.verifyOps(unit, suspects, suspects ? &edited.spliced(unit.id)->dominance : nullptr);
  wasExcused = verifier.hasExcused;
  if (site.chunk.isDump() && !unit.unit.parent)
    wasExcused |= std::erase_if(problems, [](const Problem &problem) {
                    return compat::says(problem.message, compat::Message::wrongParent);
                  }) > 0;
  return problems;
}

void Units::track(const UnitIr &unit) {
  if (llvm::any_of(unit.outcomes, [](const auto &outcome) { return !outcome.problems.empty(); }))
    troubled.insert(unit.id);
  else
    troubled.erase(unit.id);
}

passes::SymbolLookup Units::find(mlir::Operation *table, mlir::StringAttr name, Stage stage) {
  const std::optional<std::uint64_t> scope = tree.scopeOf(table);
  if (!scope)
    return {tree.symbol(table, name)};
  // A dump of one op leaves out the symbols around it.
  bool mayBeBroken = *scope == 0 && site.chunk.isDump();
  for (const text::Piece *definer : site.chunk.definers(text::nameKey('@', name.getValue()))) {
    const text::Unit &unit = *definer->unit;
    if ((unit.parent ? unit.parent->id : 0) == *scope)
      mayBeBroken |= !parse(unit).passed(Stage::parsed);
  }
  mlir::Operation *op = tree.symbol(*scope, name);
  if (!op)
    return {nullptr, mayBeBroken};
  if (!advance(tree.unitOf(op)->unit, stage).passed(stage))
    return {nullptr, true};
  // A compiler that was asked on the way has replaced the op.
  return {tree.symbol(*scope, name)};
}

std::vector<const text::Unit *> Units::usersOf(text::NameKey symbol) const {
  std::vector<const text::Unit *> users;
  llvm::DenseSet<text::NameKey> carriers;
  for (const text::Piece *piece : site.source.symbolMentions(site.chunk, symbol)) {
    users.push_back(piece->unit);
    if (isAlias(*piece->unit))
      carriers.insert(piece->unit->first().definitions.back().name);
  }
  if (!carriers.empty())
    llvm::append_range(users, aliases.usersOf(carriers));
  std::erase_if(users, [](const text::Unit *unit) { return isAlias(*unit); });
  std::ranges::sort(users, {}, [](const text::Unit *unit) { return unit->first().index; });
  users.erase(llvm::unique(users), users.end());
  return users;
}

void Units::willRedo(const text::Unit &unit) {
  redo.push_back(unit.id);
  for (const text::Piece *piece : unit.pieces)
    if (piece->shape.defines != 0)
      changedSymbols.insert(piece->shape.defines);
}

bool Units::willEdit(const text::Unit &unit, text::Span replaced, std::size_t newSize,
                     bool isUpToDate) {
  const auto found = units.find(unit.id);
  return edited.willEdit(unit, found == units.end() ? nullptr : &found->second, replaced, newSize,
                         isUpToDate);
}

void Units::drop(std::uint64_t id) {
  if (const text::Unit *alive = site.source.unit(id))
    willRedo(*alive);
  aliases.forget(id);
  site.distinct.forget(id);
  const auto found = units.find(id);
  if (found == units.end())
    return;
  if (!found->second.ops.empty() && tree.scopeOf(found->second.ops[0]))
    edited.forgetAllIn(id);
  for (const UnitIr *child : tree.unitsIn(id))
    drop(child->id);
  found->second.sound.reset();
  tree.remove(found->second);
  edited.shelve(found->second);
  tree.erase(found->second);
  troubled.erase(id);
  inspecting.erase(id);
  withValues.erase(id);
  genericModules.erase(id);
  analysed.erase(id);
  clashing.erase(id);
  units.erase(found);
}

/// Keeps the module's op, and so all that is in it, if only its spelling changed.
bool Units::refreshModule(const text::Unit &unit) {
  const auto found = units.find(unit.id);
  if (found == units.end())
    return false;
  UnitIr &old = found->second;
  site.distinct.forget(unit.id);
  UnitIr fresh(site.source, unit);
  parser.parse(&fresh, /*keepPositions=*/false);
  const bool parses = fresh.passed(Stage::parsed);
  const bool isSame =
      parses == old.passed(Stage::parsed) && old.outcome(Stage::verified).problems.empty() &&
      hasShapeOfModule(fresh.ops[0]) && headerHash(fresh.ops[0]) == headerHash(old.ops[0]);
  fresh.ops[0]->destroy();
  if (!isSame)
    return false;
  old.text = fresh.text;
  old.fingerprint = fresh.fingerprint;
  old.symbols = std::move(fresh.symbols);
  old.positions.reset();
  old.outcomes[0] = std::move(fresh.outcomes[0]);
  old.outcomes.truncate(2);
  checkStructClash(old);
  track(old);
  willRedo(unit);
  return true;
}

void Units::recheckUsers(text::NameKey symbol, Stage stage, const KnownSignature &was) {
  const Signature now = signature(symbol, before(stage));
  const auto &byScope = signatures[static_cast<std::size_t>(before(stage))].at(symbol).byScope;
  llvm::SmallVector<std::uint64_t> changedScopes;
  for (const auto &[scope, hash] : was.byScope)
    if (byScope.lookup(scope) != hash)
      changedScopes.push_back(scope);
  for (const auto &[scope, hash] : byScope)
    if (!was.byScope.contains(scope))
      changedScopes.push_back(scope);

  for (const text::Unit *user : usersOf(symbol)) {
    const auto found = units.find(user->id);
    if (found == units.end() || !found->second.reached(stage))
      continue;
    UnitIr &unit = found->second;
    const auto index =
        static_cast<std::size_t>(llvm::lower_bound(unit.symbols, symbol) - unit.symbols.begin());
    std::vector<std::uint64_t> &against = unit.outcomes[static_cast<std::size_t>(stage)].against;
    if (index >= against.size() || unit.symbols[index] != symbol || against[index] == now.hash)
      continue;
    // Many modules may define one name, as those of GPU kernels do.
    if (against[index] == was.signature.hash &&
        llvm::none_of(changedScopes,
                      [&](std::uint64_t scope) { return mayLookInto(site.source, unit, scope); })) {
      against[index] = now.hash;
      continue;
    }
    // Nothing is held against the user of a broken symbol, so one that was sound still is. That
    // spares the callers of a function in which somebody is typing.
    if (now.allBroken && unit.outcomes.back().passed)
      continue;
    unit.sound.reset();
    unit.outcomes.truncate(static_cast<std::size_t>(stage));
    track(unit);
    if (stage == Stage::verified)
      willRedo(*user);
    else
      redo.push_back(user->id);
  }
}

std::vector<std::uint64_t> Units::update(ChunkEdits edits) {
  changedSymbols = std::move(edits.symbols);
  if (!edits.aliases.empty()) {
    edited.forgetUnspliced();
    for (const text::Unit *user : aliases.usersOf(edits.aliases)) {
      edits.units.push_back(user->id);
      edited.forget(user->id);
    }
  }
  foreign.addOutdated(edits.units, changedSymbols, !edits.aliases.empty());
  std::ranges::sort(edits.units);
  edits.units.erase(llvm::unique(edits.units), edits.units.end());

  std::vector<const text::Unit *> modules;
  for (const std::uint64_t id : edits.units) {
    const text::Unit *unit = site.source.unit(id);
    if (unit && unit->kind == text::UnitKind::module)
      modules.push_back(unit);
    else
      drop(id);
  }
  for (const text::Unit *module : modules)
    if (!refreshModule(*module))
      drop(module->id);

  for (const Stage stage : {Stage::verified, Stage::linked}) {
    auto &known = signatures[static_cast<std::size_t>(before(stage))];
    std::vector<std::pair<text::NameKey, KnownSignature>> old;
    for (const text::NameKey symbol : changedSymbols)
      if (auto entry = known.extract(symbol))
        old.emplace_back(symbol, std::move(entry.mapped()));
    for (const auto &[symbol, was] : old)
      if (signature(symbol, before(stage)).hash != was.signature.hash)
        recheckUsers(symbol, stage, was);
  }
  changedSymbols = {};
  // The edits may have taken away the text that a struct got its body from.
  for (const std::uint64_t id : std::vector(clashing.begin(), clashing.end()))
    checkStructClash(units.at(id));
  return std::exchange(redo, {});
}

std::vector<Problem> Units::problems() {
  std::vector<Problem> all = site.distinct.conflicts(site.source);
  for (const auto &[id, problems] : aliases.problems)
    for (const Problem &problem : problems)
      all.push_back(UnitText(site.source, *site.source.unit(id)).toDocument(problem));
  for (const std::uint64_t id : troubled) {
    const UnitIr &unit = units.at(id);
    for (const UnitIr::Outcome &outcome : unit.outcomes)
      for (const Problem &problem : outcome.problems)
        all.push_back(unit.text.toDocument(problem));
  }
  for (const std::uint64_t id : genericModules)
    if (const UnitIr &module = units.at(id); lacksBlock(module.unit))
      all.push_back(
          module.text.toDocument(Problem{.kind = Problem::Kind::verify,
                                         .span = module.text.head(),
                                         .message = "a module's region must have a block"}));
  for (const std::uint64_t id : withValues)
    llvm::append_range(all, findValueClashes(site.source, units.at(id), positions(units.at(id))));
  // These verifiers trust every op in the module.
  if (inspecting.empty() || llvm::any_of(troubled, [&](std::uint64_t id) {
        return units.at(id).passed(Stage::parsed) && !units.at(id).passed(Stage::verified);
      }))
    return all;
  passes::Step step{"verification of a module's attributes", 0, site.source.size()};
  for (const auto &[id, unit] : units)
    step.fingerprint += unit.fingerprint;
  for (const std::uint64_t id : inspecting) {
    UnitIr &module = units.at(id);
    if (const auto stepFailure = site.guard.run(
            step, [&] { llvm::append_range(all, Verifier(tree, *this).verifyContents(module)); }))
      all.push_back(module.text.toDocument(toProblem(*stepFailure, module.text.head())));
  }
  return all;
}

} // namespace irlens::ir
