/// What features ask about the user's compiler.
#pragma once

#include "passes/inlining/Options.h"
#include "server/compiler/Compilers.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/DenseSet.h"

namespace irlens::ir {

/// The compiler of a chunk that has dialects which irlens lacks; otherwise null. Parses nothing.
compiler::Compiler *compilerOf(Snapshot &snapshot, const text::Chunk &chunk);
/// Told from the text, and starts no compiler.
bool hasUnknownDialects(Snapshot &snapshot);
/// The compiler that read the unit around a resident op; null if irlens did.
compiler::Compiler *compilerOf(Snapshot &snapshot, mlir::Operation *op);
/// The compiler for dialects that irlens lacks, whatever the document has; null if there is none.
compiler::Compiler *compilerWith(Snapshot &snapshot, const compiler::Dialects &dialects);
/// Names those that have read some of the document; empty if none has.
std::string compilersThatAnswered(Snapshot &snapshot);

/// What a compiler's own CSE does to a unit. One of the two is null, or both if no compiler read
/// it.
struct CseVerdict {
  const llvm::DenseSet<mlir::Operation *> *erased = nullptr;
  const passes::StepFailure *failure = nullptr;
};
CseVerdict cseVerdictOn(passes::Program &program, const passes::ParsedUnit &unit);

/// What a compiler's own `loop-invariant-code-motion` does to a unit.
struct HoistVerdict {
  /// Null if no compiler read the unit.
  const llvm::DenseMap<mlir::Operation *, unsigned> *loopsLeft = nullptr;
  /// Empty unless the pass has failed.
  std::string failure;
};
HoistVerdict hoistVerdictOn(passes::Program &program, const passes::ParsedUnit &unit);

/// Makes the inliner defer to the program's compiler, if it has one.
passes::inlining::Options withCompiler(passes::Program &program, passes::inlining::Options options);

} // namespace irlens::ir
