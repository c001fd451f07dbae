#include "server/ir/ChunkIr.h"

#include "server/platform/Memory.h"

#include "mlir/IR/SymbolTable.h"

namespace irlens::ir {
namespace {

using Stage = UnitIr::Stage;

/// For revisions and units, unique in the process so that no cache can take one for another.
std::uint64_t nextSerial() {
  static std::uint64_t last = 0;
  return ++last;
}

bool holdsOps(const text::Unit *unit) {
  return unit->kind == text::UnitKind::ops || unit->kind == text::UnitKind::module;
}

} // namespace

llvm::ArrayRef<const text::Unit *> firstBatch(llvm::ArrayRef<const text::Unit *> units) {
  constexpr std::size_t batchBytes = 1 << 20;
  std::size_t bytes = 0;
  return units.take_while([&](const text::Unit *unit) {
    return unit->chunk == units.front()->chunk &&
           std::exchange(bytes, bytes + unit->first().text.size()) < batchBytes;
  });
}

ChunkIr::ChunkIr(const text::Source &source, const text::Chunk &chunk,
                 std::shared_ptr<mlir::MLIRContext> context, Guard &guard, bool keepPositions)
    : isDump(chunk.isDump()), ownedContext(std::move(context)),
      site{source, chunk, *ownedContext, guard}, resident(site, keepPositions),
      currentRevision(nextSerial()) {}

void ChunkIr::returnFreedMemory() { platform::returnFreedMemory(); }

void ChunkIr::update(ChunkEdits edits) {
  currentRevision = nextSerial();
  site.keepsOrder = false;
  if (edits.layoutChanged)
    rootUnit.reset();
  if (needsNewContext())
    return;
  const std::vector<std::uint64_t> redo = resident.update(std::move(edits));
  if (!unfinished)
    return;
  llvm::append_range(*unfinished, redo);
  if (unfinished->size() > site.chunk.units.size())
    unfinished.reset();
}

void ChunkIr::settleTypeConflicts() {
  site.keepsOrder = true;
  finish([](std::size_t, std::size_t) { return true; });
}

mlir::Operation *ChunkIr::root() {
  if (!rootUnit) {
    const auto top = llvm::to_vector(llvm::make_filter_range(
        site.chunk.units, [](const text::Unit *unit) { return !unit->parent && holdsOps(unit); }));
    rootUnit = top.size() == 1 && top[0]->kind == text::UnitKind::module ? top[0] : nullptr;
  }
  if (const text::Unit *unit = rootUnit.value_or(nullptr))
    if (mlir::Operation *op = resident.advance(*unit, Stage::parsed).ops[0];
        llvm::isa<mlir::ModuleOp>(op))
      return op;
  return resident.tree.implicitModule();
}

passes::ParsedUnit *ChunkIr::sound(const text::Unit &unit) {
  if (unit.kind != text::UnitKind::ops)
    return nullptr;
  UnitIr &parsed = resident.advance(unit, Stage::linked);
  if (!parsed.sound && parsed.passed(Stage::linked)) {
    parsed.sound = std::make_unique<passes::ParsedUnit>(
        passes::ParsedUnit{parsed.ops, nextSerial(), parsed.fingerprint, parsed.text.size()});
    resident.noteAnalysed(parsed);
  }
  return parsed.sound.get();
}

std::vector<passes::ParsedUnit *> ChunkIr::units() {
  if (!std::exchange(wasLoaded, true))
    load(site.chunk.units, [](std::size_t, std::size_t) { return true; });
  std::vector<passes::ParsedUnit *> all;
  for (const text::Unit *unit : site.chunk.units) {
    if (unit->kind == text::UnitKind::module)
      resident.advance(*unit, Stage::parsed);
    else if (passes::ParsedUnit *parsed = sound(*unit))
      all.push_back(parsed);
  }
  return all;
}

passes::ParsedUnit *ChunkIr::unitOf(mlir::Operation *op) {
  UnitIr *unit = resident.tree.unitOf(op);
  if (!unit)
    return nullptr;
  return unit->sound ? unit->sound.get() : sound(unit->unit);
}

passes::SymbolLookup ChunkIr::lookup(mlir::Operation *from, mlir::SymbolRefAttr name) {
  return resident.findFrom(from, name, Stage::linked);
}

passes::Mentions ChunkIr::mentions(mlir::Operation *symbol) {
  passes::Mentions found;
  const mlir::StringAttr name = symbolName(symbol);
  if (!name)
    return found;
  // A dump of one op leaves out the users around it.
  found.someNotParsed =
      isDump &&
      (symbol->getParentOp() == resident.tree.implicitModule() ||
       (mlir::SymbolTable::getSymbolVisibility(symbol) == mlir::SymbolTable::Visibility::Nested &&
        symbolName(root()) != nullptr));
  for (const text::Unit *unit : resident.usersOf(text::nameKey('@', name.getValue()))) {
    if (passes::ParsedUnit *parsed = sound(*unit))
      found.units.push_back(parsed);
    else if (const UnitIr &other = resident.advance(*unit, Stage::linked);
             other.passed(Stage::linked))
      found.modules.push_back(other.ops[0]);
    else
      found.someNotParsed = true;
  }
  return found;
}

std::optional<passes::StepFailure> ChunkIr::guard(const passes::Step &step,
                                                  llvm::function_ref<void()> work) {
  ++site.guard.status.analysisSteps;
  return site.guard.run(step, work);
}

bool ChunkIr::finish(Snapshot::Checkpoint checkpoint) {
  if (!unfinished) {
    unfinished.emplace();
    for (const text::Unit *unit : site.chunk.units)
      unfinished->push_back(unit->id);
  }
  std::vector<const text::Unit *> alive;
  for (const std::uint64_t id : *unfinished)
    if (const text::Unit *unit = site.source.unit(id))
      alive.push_back(unit);
  if (!load(std::move(alive), checkpoint))
    return false;
  unfinished.emplace();
  return true;
}

bool ChunkIr::load(std::vector<const text::Unit *> units, Snapshot::Checkpoint checkpoint) {
  // Aliases are quickest in text order, rather than in the order of their uses.
  const auto others = std::ranges::stable_partition(
      units, [](const text::Unit *unit) { return unit->kind == text::UnitKind::alias; });
  const llvm::ArrayRef<const text::Unit *> ops = llvm::ArrayRef(units).take_back(others.size());
  const std::size_t total = units.size() + (2 * ops.size());
  std::size_t done = 0;
  const auto inBatches = [&](llvm::ArrayRef<const text::Unit *> rest, auto work) {
    while (!rest.empty() && checkpoint(done, total)) {
      const auto batch = firstBatch(rest);
      work(batch);
      rest = rest.drop_front(batch.size());
      done += batch.size();
    }
    return rest.empty();
  };
  const auto reach = [&](Stage stage) {
    return inBatches(ops, [&](auto batch) { resident.advance(batch, stage); });
  };
  // All are parsed first, which also covers for a symbol whose name the lexer missed.
  return inBatches(llvm::ArrayRef(units).drop_back(ops.size()),
                   [&](auto batch) { resident.aliases.define(batch); }) &&
         reach(Stage::parsed) && reach(Stage::verified) && reach(Stage::linked);
}

} // namespace irlens::ir
