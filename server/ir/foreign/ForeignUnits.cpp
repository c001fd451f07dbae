#include "server/ir/foreign/ForeignUnits.h"

#include "server/ir/Fingerprint.h"
#include "server/ir/foreign/Reading.h"
#include "server/platform/Search.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace irlens::ir {
namespace {

using compiler::Output;
using Kind = Problem::Kind;

bool hasUnregisteredOp(const UnitIr &unit) {
  const auto isInGenericForm = [](const text::Piece *piece) {
    return platform::findBytes(piece->text, "\"(") != std::string_view::npos;
  };
  const auto stopIfUnregistered = [](mlir::Operation *op) {
    return op->isRegistered() ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !unit.ops.empty() && llvm::any_of(unit.unit.pieces, isInGenericForm) &&
         llvm::any_of(unit.ops, [&](mlir::Operation *op) {
           return op->walk(stopIfUnregistered).wasInterrupted();
         });
}

bool isRejection(const Problem &problem) {
  return problem.level == Problem::Level::error &&
         (problem.kind == Kind::parse || problem.kind == Kind::verify ||
          problem.kind == Kind::crashed);
}

bool isOfUnknownDialect(const Problem &problem) { return problem.kind == Kind::unknownDialect; }

} // namespace

passes::StepFailure failureOf(const Output &output) {
  using Cause = passes::StepFailure::Cause;
  if (output.end == Output::End::memory)
    return {Cause::memory, output.failure};
  return {output.end == Output::End::deadline ? Cause::deadline : Cause::crashed, output.failure};
}

std::function<bool()> ForeignUnits::proceed() const {
  return [&status = site.guard.status] {
    ++status.heartbeat;
    return true;
  };
}

DialectUse ForeignUnits::dialectsOf(const text::Unit &unit) {
  const mlir::DialectRegistry &registry = site.context.getDialectRegistry();
  DialectUse use;
  use.add(textOf(unit), registry);
  llvm::SmallSetVector<const text::Piece *, 4> runs;
  for (const text::Piece *piece : unit.pieces)
    for (const text::NameKey name : piece->aliases)
      if (const text::AliasRef alias = site.chunk.alias(name))
        runs.insert(alias.piece);
  for (const text::Piece *run : runs)
    use.addIfForeign(*run, registry);
  return use;
}

bool ForeignUnits::needsCompiler(UnitIr &unit) {
  const UnitIr::Outcome &parse = unit.outcomes[0];
  return unit.unit.kind == text::UnitKind::ops &&
         (llvm::any_of(parse.problems, isOfUnknownDialect) || hasUnregisteredOp(unit) ||
          (!parse.passed && hasLastWord())) &&
         (parse.passed || !site.refusal(unit.unit));
}

void ForeignUnits::readThoseNeeded(llvm::ArrayRef<UnitIr *> units) {
  if (!compiler::isConfigured())
    return;
  std::vector<std::pair<UnitIr *, DialectUse>> needed;
  for (UnitIr *unit : units)
    if (needsCompiler(*unit))
      needed.emplace_back(unit, dialectsOf(unit->unit));
  read(needed);
}

void ForeignUnits::read(llvm::ArrayRef<std::pair<UnitIr *, DialectUse>> units) {
  llvm::MapVector<compiler::Compiler *, std::vector<UnitIr *>> groups;
  for (auto [unit, use] : units) {
    compiler::Chosen chosen = compiler::choose(use.unknown, use.known, proceed());
    if (!chosen.compiler && use.unknown.empty() && (chosen.compiler = chunkCompiler()))
      use = *chunkUse;
    if (!chosen.compiler) {
      if (!chosen.failure.empty())
        unit->outcomes[0].problems.push_back(compilerFailure(chosen.failure, unit->text.head()));
      continue;
    }
    for (const text::NameKey symbol : unit->symbols) {
      const auto [entry, isNew] = declared.try_emplace(symbol);
      if (isNew)
        entry->second.hash = declarationHash(symbol);
      entry->second.users.insert(unit->id);
    }
    unit->foreign = std::make_shared<ForeignUnit>();
    unit->foreign->dialects = use;
    unit->foreign->compiler = chosen.compiler->name();
    groups[chosen.compiler].push_back(unit);
  }
  for (const auto &[compiler, group] : groups) {
    Reading(*this, *compiler).read(group);
    // A slip in upstream dialects does not make the chunk the compiler's.
    for (const UnitIr *unit : group)
      if (unit->foreign && !unit->ops.empty()) {
        uses[unit->id] = unit->foreign->dialects;
        chunkUse.reset();
      }
  }
}

std::optional<UnitIr> ForeignUnits::overrule(const UnitIr &unit) {
  if (!compiler::isConfigured() || unit.foreign || unit.unit.kind != text::UnitKind::ops)
    return std::nullopt;
  const std::vector<Problem> &ours = unit.outcomes.back().problems;
  const bool isForeign = llvm::any_of(ours, isOfUnknownDialect);
  if (!isForeign && (llvm::none_of(ours, isRejection) || !hasLastWord()))
    return std::nullopt;
  DialectUse use = dialectsOf(unit.unit);
  if (use.unknown.empty() && !hasLastWord())
    return std::nullopt;
  UnitIr fresh(site.source, unit.unit);
  fresh.fingerprint = unit.fingerprint;
  fresh.symbols = unit.symbols;
  fresh.outcomes.resize(1);
  read({{&fresh, std::move(use)}});
  return fresh.foreign ? std::optional(std::move(fresh)) : std::nullopt;
}

std::pair<CompilerInput, Output> ForeignUnits::run(compiler::Compiler &compiler,
                                                   llvm::ArrayRef<const text::Unit *> members,
                                                   const std::string &passes, bool sandboxed,
                                                   std::span<const text::Edit> edits) {
  for (llvm::DenseSet<const text::Unit *> defined;;) {
    CompilerInput input(site.source, site.chunk, members, defined, edits);
    Output output =
        compiler.run({input.text, passes, compiler::Form::generic, sandboxed, proceed()});
    const std::size_t before = defined.size();
    for (const compiler::PrintedMessage &message : output.messages)
      if (const CompilerInput::Place place = input.locate(message.line, message.column);
          message.level == compiler::PrintedMessage::Level::error &&
          place.role == CompilerInput::Role::declaration)
        defined.insert(place.unit);
    if (defined.size() == before)
      return {std::move(input), std::move(output)};
  }
}

bool ForeignUnits::accepts(const UnitIr &unit, std::span<const text::Edit> edits) {
  const DialectUse &use = unit.foreign->dialects;
  compiler::Compiler *compiler = compiler::choose(use.unknown, use.known, proceed()).compiler;
  return compiler && run(*compiler, &unit.unit, "", false, edits).second.succeeded();
}

void ForeignUnits::review(std::vector<Problem> &problems) {
  if (!compiler::isConfigured())
    return;
  const auto unitOf = [&](const Problem &problem) {
    return site.source.pieceAt(problem.span.begin).unit;
  };
  // What the compiler is sent has its aliases at the top, and its modules closed.
  const auto isSuspect = [&](const Problem &problem) {
    const text::Unit &unit = *unitOf(problem);
    const bool isAlias = unit.kind == text::UnitKind::alias && !unit.parent;
    const bool isModule = unit.kind == text::UnitKind::module && unit.pieces.size() > 1;
    return (isAlias || isModule) &&
           (isOfUnknownDialect(problem) ||
            (isRejection(problem) && hasLastWord() && (isAlias || !isGeneric(unit))));
  };
  llvm::SetVector<const text::Unit *> suspects;
  for (const Problem &problem : llvm::make_filter_range(problems, isSuspect))
    suspects.insert(unitOf(problem));
  DialectUse use;
  for (const text::Unit *unit : suspects)
    use.add(textOf(*unit), site.context.getDialectRegistry());
  std::vector<std::pair<std::uint64_t, Problem>> found = elsewhere;
  if (compiler::Compiler *compiler =
          suspects.empty() ? nullptr
                           : compiler::choose(use.unknown, use.known, proceed()).compiler) {
    const CompilerInput input(site.source, site.chunk, suspects.getArrayRef(), {});
    if (input.text != reviewed.first)
      reviewed = {input.text, compiler->run({.text = input.text, .proceed = proceed()})};
    const Output &output = reviewed.second;
    if (output.succeeded() || output.firstError()) {
      answered.insert(compiler->name());
      std::erase_if(problems, isSuspect);
    } else {
      const text::Unit &first = *suspects.front();
      found.emplace_back(first.id,
                         compilerFailure(output.failure, UnitText(site.source, first).head()));
    }
    for (auto &[place, problem] : problemsIn(output, input, compiler->name()))
      if (place.role == CompilerInput::Role::context || !place.unit)
        found.emplace_back((place.unit ? place.unit : suspects.front())->id, std::move(problem));
  }
  for (const auto &[id, problem] : found) {
    Problem placed = UnitText(site.source, *site.source.unit(id)).toDocument(problem);
    if (llvm::none_of(problems, [&](const Problem &other) {
          return other.span == placed.span && other.message == placed.message;
        }))
      problems.push_back(std::move(placed));
  }
}

std::uint64_t ForeignUnits::declarationHash(text::NameKey symbol) const {
  std::uint64_t hash = 0;
  for (const text::Piece *definer : site.chunk.definers(symbol)) {
    const text::Unit &unit = *definer->unit;
    const std::string text = textOf(unit);
    hash = mix(mix(hash, unit.parent ? unit.parent->id : 0),
               fingerprintOf(declarationOf(text).value_or(text)));
  }
  return hash;
}

void ForeignUnits::addOutdated(std::vector<std::uint64_t> &edited,
                               llvm::DenseSet<text::NameKey> symbols, bool aliasesChanged) {
  if (unscanned) {
    llvm::append_range(*unscanned, edited);
    if (unscanned->size() > site.chunk.units.size())
      unscanned.reset();
  }
  if (uses.empty() && answered.empty() && declared.empty() && waiting.empty())
    return;
  chunkUse.reset();
  for (const std::uint64_t id : edited) {
    uses.erase(id);
    if (const text::Unit *unit = aliasesChanged ? site.source.unit(id) : nullptr)
      symbols.insert(unit->first().shape.defines);
  }
  if (uses.empty())
    answered.clear();
  for (const text::NameKey symbol : symbols)
    if (const auto found = declared.find(symbol);
        found != declared.end() &&
        (aliasesChanged || found->second.hash != declarationHash(symbol)))
      llvm::append_range(edited, declared.extract(found).mapped().users);
  llvm::append_range(edited, std::exchange(waiting, {}));
  elsewhere.clear();
}

bool ForeignUnits::isChunkForeign() {
  std::vector<const text::Unit *> units = unscanned ? decltype(units)() : site.chunk.units;
  for (const std::uint64_t id : unscanned.value_or(std::vector<std::uint64_t>()))
    units.push_back(site.source.unit(id));
  unscanned.emplace();
  for (const text::Unit *unit : units) {
    DialectUse use;
    for (const text::Piece *piece : unit ? unit->pieces : decltype(unit->pieces)())
      use.addIfForeign(*piece, site.context.getDialectRegistry());
    if (!use.unknown.empty() && uses.try_emplace(unit->id, std::move(use)).second)
      chunkUse.reset();
  }
  return !uses.empty();
}

compiler::Compiler *ForeignUnits::chunkCompiler() {
  if (!compiler::isConfigured() || !isChunkForeign())
    return nullptr;
  if (!chunkUse) {
    chunkUse.emplace();
    for (const DialectUse &use : llvm::make_second_range(uses)) {
      chunkUse->unknown.insert(use.unknown.begin(), use.unknown.end());
      chunkUse->known.insert(use.known.begin(), use.known.end());
    }
  }
  return compiler::choose(chunkUse->unknown, chunkUse->known, proceed()).compiler;
}

} // namespace irlens::ir
