#include "server/ir/foreign/Answers.h"

#include "server/ir/ChunkIr.h"
#include "server/ir/foreign/InliningRun.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::ir {

static Units &unitsOf(passes::Program &program) { return static_cast<ChunkIr &>(program).resident; }

compiler::Compiler *compilerOf(Snapshot &snapshot, const text::Chunk &chunk) {
  return unitsOf(snapshot.program(chunk)).foreign.chunkCompiler();
}

bool hasUnknownDialects(Snapshot &snapshot) {
  return llvm::any_of(snapshot.source.chunks(), [&](const auto &chunk) {
    return unitsOf(snapshot.program(*chunk)).foreign.isChunkForeign();
  });
}

compiler::Compiler *compilerOf(Snapshot &snapshot, mlir::Operation *op) {
  Units &units = unitsOf(snapshot.program(op));
  const UnitIr *unit = units.tree.unitOf(op);
  if (!unit || !unit->foreign)
    return nullptr;
  const DialectUse &use = unit->foreign->dialects;
  return compiler::choose(use.unknown, use.known, units.foreign.proceed()).compiler;
}

compiler::Compiler *compilerWith(Snapshot &snapshot, const compiler::Dialects &dialects) {
  const Units &units = unitsOf(snapshot.program(*snapshot.source.chunks().front()));
  return compiler::choose(dialects, {}, units.foreign.proceed()).compiler;
}

std::string compilersThatAnswered(Snapshot &snapshot) {
  std::set<std::string> names;
  for (const auto &chunk : snapshot.source.chunks())
    for (const std::string &name : unitsOf(snapshot.program(*chunk)).foreign.answered)
      names.insert(name);
  return llvm::join(names, ", ");
}

CseVerdict cseVerdictOn(passes::Program &program, const passes::ParsedUnit &unit) {
  const ForeignUnit *foreign = unitsOf(program).tree.unitOf(unit.ops.front())->foreign.get();
  if (!foreign)
    return {};
  return {foreign->erasedByCse ? &*foreign->erasedByCse : nullptr,
          foreign->cseFailure ? &*foreign->cseFailure : nullptr};
}

HoistVerdict hoistVerdictOn(passes::Program &program, const passes::ParsedUnit &unit) {
  const ForeignUnit *foreign = unitsOf(program).tree.unitOf(unit.ops.front())->foreign.get();
  return foreign ? HoistVerdict{&foreign->loopsLeft, foreign->hoistFailure} : HoistVerdict();
}

passes::inlining::Options withCompiler(passes::Program &program,
                                       passes::inlining::Options options) {
  if (!unitsOf(program).foreign.chunkCompiler())
    return options;
  struct Runs {
    std::map<std::string, std::shared_ptr<passes::inlining::CompilerInlining>> byPass;
  };
  auto &run =
      program.caches().get<Runs>(passes::DependsOn::program(program)).byPass[inlinerPass(options)];
  if (!run)
    run = makeInliningRun(static_cast<ChunkIr &>(program), options);
  options.compiler = run;
  return options;
}

} // namespace irlens::ir
