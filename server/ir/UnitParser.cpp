#include "server/ir/UnitParser.h"

#include "passes/common/Assert.h"
#include "server/ir/Fingerprint.h"
#include "server/ir/Jobs.h"
#include "server/ir/PositionsFromText.h"
#include "server/ir/UnknownDialects.h"

#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/AsmParser/CodeComplete.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::ir {
namespace {

llvm::SmallVector<mlir::Operation *, 1> opsOf(mlir::Block &block) {
  return llvm::SmallVector<mlir::Operation *, 1>(llvm::make_pointer_range(block));
}

bool isUnclosedModule(const text::Unit &unit) {
  return unit.kind == text::UnitKind::module && unit.pieces.size() == 1;
}

/// In generic form, a module without ops has no block either, which is an error.
bool isAllOfGenericModule(const text::Unit &unit) {
  return unit.parent && isGeneric(*unit.parent) &&
         llvm::none_of(unit.chunk->units, [&](const text::Unit *other) {
           return other != &unit && other->parent == unit.parent &&
                  other->kind != text::UnitKind::trivia;
         });
}

/// Where the parser has no place or no helpful words for a problem.
void explain(const UnitIr &unit, Problem &problem) {
  if (problem.span == text::Span())
    problem.span = unit.text.head();
  std::int64_t openBraces = 0;
  for (const text::Piece *piece : unit.unit.pieces)
    openBraces += piece->shape.netBraces;
  if (openBraces > 0 && problem.span.begin >= unit.text.size())
    problem.message += "; a '{' above is never closed";
}

/// Leaves each long and well-formed blob its first bytes, which hold its alignment.
std::vector<text::Edit> cutsOfBlobs(const text::Source &source, const text::Unit &resources) {
  constexpr std::size_t keptDigits = 256;
  std::vector<text::Edit> cuts;
  for (const text::Piece *piece : resources.pieces) {
    text::Lexer lexer(piece->text);
    for (text::Token token = lexer.nextCode(); !token.text.empty(); token = lexer.nextCode()) {
      llvm::StringRef digits = token.text;
      if (!digits.consume_front("\"0x") || !digits.consume_back("\"") ||
          digits.size() <= keptDigits || digits.size() % 2 != 0 ||
          !llvm::all_of(digits, [](char digit) { return llvm::isHexDigit(digit); }))
        continue;
      const text::Offset end = source.start(*piece) + token.span().end - 1;
      cuts.push_back({{end - (digits.size() - keptDigits), end}, ""});
    }
  }
  return cuts;
}

} // namespace

void UnitParser::compose(ParseInput &input, const text::Unit &unit,
                         llvm::ArrayRef<Aliases::Use> uses,
                         std::span<const text::Edit> edits) const {
  defineAliases(input, uses, /*later=*/false);
  std::string &text = input.startBody();
  const UnitText body(site.source, unit);
  // Growing would copy a function that may have hundreds of megabytes of constants.
  constexpr std::size_t bytesPerAlias = 64;
  text.reserve(text.size() + body.size() + (bytesPerAlias * (uses.size() + 1)));
  body.appendTo(text, edits);
  if (isUnclosedModule(unit))
    text += isGeneric(unit) ? "}) : () -> ()" : "}";
  input.endBody();
  defineAliases(input, uses, /*later=*/true);
  // An edit below the unit defines more location aliases for it.
  for (const text::Edit &edit : edits)
    if (edit.span.begin > site.source.span(unit).end)
      text += edit.text;
}

void UnitParser::summarise(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses) {
  unit.fingerprint = unit.text.fingerprint();
  for (const text::Piece *piece : unit.unit.pieces)
    llvm::append_range(unit.symbols, piece->symbols);
  for (const Aliases::Use &use : uses) {
    unit.fingerprint = mix(unit.fingerprint, use.alias->fingerprint + (use.isLater ? 1 : 0));
    llvm::append_range(unit.symbols, use.alias->symbols);
  }
  std::ranges::sort(unit.symbols);
  unit.symbols.erase(llvm::unique(unit.symbols), unit.symbols.end());
}

bool UnitParser::prepare(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses) {
  unit.outcomes.resize(1);
  summarise(unit, uses);
  if (std::optional<Problem> refusal = site.refusal(unit.unit)) {
    unit.outcomes[0].problems.push_back(std::move(*refusal));
    return false;
  }
  // A broken alias has its own error, so its users get none.
  return unit.unit.kind != text::UnitKind::trivia &&
         llvm::none_of(uses, [](const auto &use) { return !use.alias->value; });
}

void UnitParser::parse(llvm::ArrayRef<UnitIr *> units, bool keepPositions) {
  std::vector<Ready> ready;
  std::vector<std::vector<Aliases::Use>> allUses =
      aliases.usedBy(llvm::map_to_vector(units, [](const UnitIr *unit) { return &unit->unit; }));
  for (const auto [unit, uses] : llvm::zip(units, allUses))
    if (prepare(*unit, uses))
      ready.push_back({unit, uses});
  site.guard.status.parsedUnits += ready.size();
  // What one unit loads lets those that waited for the same dialects share the cores.
  const auto dialectCount = [&] { return site.context.getLoadedDialects().size(); };
  while (!(ready = parseOnAllCores(std::move(ready), keepPositions)).empty()) {
    const std::size_t before = ready.size() > 1 ? dialectCount() : 0;
    auto next = ready.begin();
    do
      parseAlone(*next->unit, next->uses, keepPositions);
    while (++next != ready.end() && dialectCount() == before);
    ready.erase(ready.begin(), next);
  }
  for (UnitIr *unit : units)
    conclude(*unit);
}

std::vector<UnitParser::Ready> UnitParser::parseOnAllCores(std::vector<Ready> ready,
                                                           bool keepPositions) {
  Jobs jobs{.step = {"parsing several units"}, .keepOrder = site.keepsOrder};
  for (const Ready &each : ready)
    jobs.add(each.unit->fingerprint, each.unit->text.size());
  if (!jobs.areWorthSharing())
    return ready;
  const UnloadedDialects unloaded(site.context, /*matters=*/true);
  const std::vector<char> isDone =
      attemptAll(site.context, site.guard, jobs, [&](std::size_t index) {
        const auto &[unit, uses] = ready[index];
        const bool isSafe =
            unit->unit.kind == text::UnitKind::ops && !unloaded.areNamedBy(unit->unit);
        if (isSafe)
          parseOps(*unit, uses, keepPositions);
        return isSafe;
      });
  std::vector<Ready> rest;
  for (const auto [each, done] : llvm::zip(ready, isDone))
    if (!done)
      rest.push_back(each);
  return rest;
}

void UnitParser::parseAlone(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses, bool keepPositions) {
  const auto stepFailure = site.guard.run({"parsing", unit.fingerprint, unit.text.size()}, [&] {
    if (unit.unit.kind == text::UnitKind::metadata)
      parseResources(unit);
    else
      parseOps(unit, uses, keepPositions);
  });
  if (stepFailure)
    unit.outcomes[0].problems.push_back(toProblem(*stepFailure, unit.text.head()));
}

void UnitParser::conclude(UnitIr &unit) {
  if (isUnclosedModule(unit.unit))
    unit.outcomes[0].problems.push_back(
        {.span = unit.text.head(), .message = "this module has no closing '}'"});
  if (unit.unit.kind == text::UnitKind::module && unit.ops.empty())
    addStandIn(unit);
  excuseUnknownDialects(site, unit.unit, unit.outcomes[0].problems);
  warnOfUnknownDialects(site, unit.unit, unit.outcomes[0].problems);
}

void UnitParser::parseOps(UnitIr &unit, llvm::ArrayRef<Aliases::Use> uses, bool keepPositions) {
  ParseInput input(site.context, site.distinct);
  compose(input, unit.unit, uses);
  mlir::Block block;
  std::optional<mlir::AsmParserState> state;
  if (keepPositions)
    state.emplace();
  unit.outcomes[0].problems = input.parse(block, state ? &*state : nullptr);
  for (Problem &problem : unit.outcomes[0].problems)
    explain(unit, problem);
  if (hasError(unit.outcomes[0].problems) || block.empty())
    return;

  if (unit.unit.kind == text::UnitKind::module) {
    mlir::Operation &module = block.front();
    if (!llvm::hasSingleElement(block) || module.getNumRegions() != 1) {
      unit.outcomes[0].problems.push_back(
          {.span = unit.text.head(), .message = "a module must have one region, and end its line"});
      return;
    }
    // Its block is only missing because its ops are parsed apart.
    if (module.getRegion(0).empty())
      module.getRegion(0).emplaceBlock();
  }
  unit.outcomes[0].passed = true;
  for (const DistinctAttributes::Use &use : input.distinctUses())
    site.distinct.record(unit.id, use);
  unit.ops = opsOf(block);
  if (state)
    unit.positions.emplace(unit.ops, unit.ops, *state, input.body());
  for (mlir::Operation *op : unit.ops)
    op->remove();
}

/// In a context of their own, where they neither rename resources nor stay in memory.
void UnitParser::parseResources(UnitIr &unit) {
  const auto parseWith = [&](std::span<const text::Edit> edits) {
    mlir::MLIRContext scratch(site.context.getDialectRegistry(),
                              mlir::MLIRContext::Threading::DISABLED);
    DistinctAttributes none;
    ParseInput input(scratch, none);
    compose(input, unit.unit, {}, edits);
    mlir::Block block;
    return input.parse(block);
  };
  // Only an error needs the whole text, for its place.
  const std::vector<text::Edit> cuts = cutsOfBlobs(site.source, unit.unit);
  if (cuts.empty() || !parseWith(cuts).empty())
    unit.outcomes[0].problems = parseWith({});
}

void UnitParser::addStandIn(UnitIr &unit) {
  const bool isGpu = llvm::StringRef(unit.unit.first().text)
                         .substr(unit.text.head().begin, 12)
                         .contains("gpu.module");
  if (isGpu)
    site.context.getOrLoadDialect("gpu");
  mlir::OperationState module(mlir::UnknownLoc::get(&site.context),
                              isGpu ? "gpu.module" : "builtin.module");
  module.addRegion()->emplaceBlock();
  unit.ops.push_back(mlir::Operation::create(module));
}

const Positions &UnitParser::positions(UnitIr &unit) {
  if (unit.positions)
    return *unit.positions;
  if (!unit.passed(UnitIr::Stage::parsed))
    return unit.positions.emplace();
  if (unit.ops.size() == 1 && unit.unit.pieces.size() == 1)
    unit.positions = positionsFromText(unit.ops[0], unit.unit.first().text);
  IRLENS_ASSERT(!unit.positions || *unit.positions == parseAgain(unit));
  return unit.positions ? *unit.positions : unit.positions.emplace(parseAgain(unit));
}

Positions UnitParser::parseAgain(const UnitIr &unit) {
  const std::vector<Aliases::Use> uses = aliases.usedBy(unit.unit);
  ParseInput input(site.context, site.distinct);
  compose(input, unit.unit, uses);
  mlir::Block twin;
  mlir::AsmParserState state;
  site.guard.run({"parsing with positions", unit.fingerprint, unit.text.size()},
                 [&] { input.parse(twin, &state); });
  return {unit.ops, opsOf(twin), state, input.body()};
}

void UnitParser::complete(const text::Unit &unit, text::Offset cursor, MakeCompletion makeContext) {
  if (site.refusal(unit))
    return;
  const std::vector<Aliases::Use> uses = aliases.usedBy(unit);
  ParseInput input(site.context, site.distinct);
  compose(input, unit, uses);
  const UnitText text(site.source, unit);
  site.guard.run({"completion", mix(text.fingerprint(), cursor), text.size()}, [&] {
    mlir::Block block;
    mlir::AsmParserState state;
    input.parse(block, &state, makeContext(input.body() + cursor, site.context).get());
  });
}

bool UnitParser::verifiesAfter(const UnitIr &unit, std::span<const text::Edit> edits,
                               const UnitIr *donor) {
  std::vector<Aliases::Use> uses = aliases.usedBy(unit.unit);
  passes::Step step{"trying a fix", unit.fingerprint, unit.text.size()};
  if (donor) {
    for (Aliases::Use use : aliases.usedBy(donor->unit)) {
      use.isLater = use.alias->definition.piece->index > unit.unit.first().index;
      uses.push_back(use);
    }
    std::ranges::stable_sort(uses, {},
                             [](const Aliases::Use &use) { return use.alias->definition.rank(); });
    uses.erase(std::ranges::unique(uses, {}, &Aliases::Use::alias).begin(), uses.end());
  }
  for (const text::Edit &edit : edits) {
    step.fingerprint = mix(mix(step.fingerprint, edit.span.begin), fingerprintOf(edit.text));
    step.bytes += edit.text.size();
  }
  bool verifies = false;
  site.guard.run(step, [&] {
    ParseInput input(site.context, site.distinct);
    compose(input, unit.unit, uses, edits);
    mlir::Block block;
    if (hasError(input.parse(block)) || (block.empty() && isAllOfGenericModule(unit.unit)))
      return;
    // Verifiers look at an op's parents, and at the symbols beside it.
    const auto ops = opsOf(block);
    for (mlir::Operation *op : ops)
      op->moveBefore(unit.ops.front());
    const mlir::ScopedDiagnosticHandler quiet(&site.context, [](mlir::Diagnostic &) {});
    verifies = llvm::all_of(ops, [](mlir::Operation *op) { return succeeded(mlir::verify(op)); });
    for (mlir::Operation *op : ops)
      op->moveBefore(&block, block.end());
  });
  return verifies;
}

} // namespace irlens::ir
