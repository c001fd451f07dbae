/// Has the user's compiler read the units that irlens cannot, and makes resident IR of what it
/// prints. From there on they are units like any other, with the compiler as their verifier.
#pragma once

#include "server/compiler/Compilers.h"
#include "server/ir/Aliases.h"
#include "server/ir/UnitIr.h"
#include "server/ir/foreign/CompilerInput.h"

#include <unordered_set>

namespace irlens::ir {

/// What is known of a unit that went to a compiler.
struct ForeignUnit {
  DialectUse dialects;
  std::string compiler;
  /// Where analyses run, one of these two is set once the unit has ops.
  std::optional<llvm::DenseSet<mlir::Operation *>> erasedByCse;
  std::optional<passes::StepFailure> cseFailure;
  /// How many loops its `loop-invariant-code-motion` takes each op out of, or why that is not
  /// known.
  llvm::DenseMap<mlir::Operation *, unsigned> loopsLeft;
  std::string hoistFailure;
};

/// For one chunk.
class ForeignUnits {
public:
  /// Only `forAnalyses` is the compiler asked what its CSE makes of the ops.
  ForeignUnits(ParseSite &site, Aliases &aliases, bool forAnalyses)
      : site(site), aliases(aliases), forAnalyses(forAnalyses) {}

  /// Call after our own parse of the units, while their ops are in no block.
  void readThoseNeeded(llvm::ArrayRef<UnitIr *> units);
  /// Our verifier has rejected the unit. If a compiler has the last word on that, gives the unit as
  /// that one reads it, with its ops in no block.
  std::optional<UnitIr> overrule(const UnitIr &unit);
  /// Whether the compiler would take the unit after `edits` of the document.
  bool accepts(const UnitIr &unit, std::span<const text::Edit> edits);
  /// Puts the compiler's word on aliases and modules in the place of ours. The problems are in the
  /// document's offsets.
  void review(std::vector<Problem> &problems);

  /// Adds to the `edited` units those that were read against something that has changed.
  void addOutdated(std::vector<std::uint64_t> &edited, llvm::DenseSet<text::NameKey> symbols,
                   bool aliasesChanged);

  /// The chunk has dialects that irlens lacks, or units that a compiler has read. Parses nothing.
  bool isChunkForeign();
  /// The compiler for all of such a chunk.
  compiler::Compiler *chunkCompiler();
  /// Runs a compiler on the `members`. A function that it does not take as a declaration is sent
  /// again with its body.
  std::pair<CompilerInput, compiler::Output> run(compiler::Compiler &compiler,
                                                 llvm::ArrayRef<const text::Unit *> members,
                                                 const std::string &passes, bool sandboxed = false,
                                                 std::span<const text::Edit> edits = {});
  /// Keeps the front from taking the wait for a hang.
  std::function<bool()> proceed() const;

  /// The names of the compilers that have answered.
  std::set<std::string> answered;

private:
  class Reading;
  /// Our errors may be those of another version, or follow from an alias that we cannot read.
  bool hasLastWord() { return compiler::isNamed() || isChunkForeign(); }
  bool needsCompiler(UnitIr &unit);
  DialectUse dialectsOf(const text::Unit &unit);
  void read(llvm::ArrayRef<std::pair<UnitIr *, DialectUse>> units);
  std::uint64_t declarationHash(text::NameKey symbol) const;

  ParseSite &site;
  Aliases &aliases;
  bool forAnalyses;

  /// What each symbol's declaration was, and which units were read against it.
  struct Declared {
    std::uint64_t hash = 0;
    std::unordered_set<std::uint64_t> users;
  };
  std::unordered_map<text::NameKey, Declared> declared;
  /// The units that were not read for an error in other text, and so are tried after any edit.
  std::vector<std::uint64_t> waiting;
  /// Those errors, where they are in an alias or a module, with the id of that unit.
  std::vector<std::pair<std::uint64_t, Problem>> elsewhere;
  /// The latest text that `review` has sent, and the answer.
  std::pair<std::string, compiler::Output> reviewed;

  /// Of each unit that has unknown dialects or that a compiler took, by its id.
  std::unordered_map<std::uint64_t, DialectUse> uses;
  /// The units that `uses` has yet to take in; absent before its first use.
  std::optional<std::vector<std::uint64_t>> unscanned;
  std::optional<DialectUse> chunkUse;
};

passes::StepFailure failureOf(const compiler::Output &output);

} // namespace irlens::ir
