/// What an analysis sees of one `// -----` chunk. Everything here is for one thread.
#pragma once

#include "passes/common/Caches.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir {
class MLIRContext;
class Operation;
class SymbolRefAttr;
} // namespace mlir

namespace irlens::passes {

/// Ops that were parsed and verified together: usually one function or global, directly inside a
/// module. They are resident, and analyses must not change them. An edit to the unit, or to
/// anything that it was verified against, destroys it and its caches.
struct ParsedUnit {
  llvm::SmallVector<mlir::Operation *, 1> ops;
  /// Never reused, so a pointer into the unit is good for as long as its id is found again.
  std::uint64_t id = 0;
  /// A hash of the text and its aliases, the same in every process.
  std::uint64_t fingerprint = 0;
  std::size_t textBytes = 0;
  Caches caches;
};

struct SymbolLookup {
  /// Null when there is no such symbol, or when it is `notParsed`.
  mlir::Operation *op = nullptr;
  /// The symbol is in the text, in a unit that has errors. Assume the worst of it.
  bool notParsed = false;
};

/// Where a symbol's name occurs. A superset of its uses: the name may mean another symbol there.
struct Mentions {
  /// In text order. The symbol's own unit is among them.
  std::vector<ParsedUnit *> units;
  /// Modules whose own attributes have the name.
  std::vector<mlir::Operation *> modules;
  /// A unit that has errors has the name too.
  bool someNotParsed = false;
};

/// A piece of work that MLIR may not survive.
struct Step {
  /// For the user, such as "inlining".
  const char *name = "";
  /// Covers all of the step's input, so that an edit to any of it earns another try.
  std::uint64_t fingerprint = 0;
  /// Roughly how much text the input is; the time limit grows with it.
  std::size_t bytes = 0;
};

/// How an earlier process ended during a step.
struct StepFailure {
  enum class Cause : std::uint8_t { crashed, deadline, memory };
  Cause cause = Cause::crashed;
  /// Such as "MLIR crashed during inlining (SIGSEGV)".
  std::string message;
};

/// Units are parsed when first asked for, so the modules hold only some of their ops at any time:
/// never walk `root()` or use `SymbolTable`'s lookups on it. Any call here may add ops to them.
class Program {
public:
  virtual ~Program();

  /// Dialects keep loading into it as units are parsed.
  virtual mlir::MLIRContext &context() = 0;
  /// The module that `mlir-opt` would run on. Treat it as having no parent.
  virtual mlir::Operation *root() = 0;
  /// Grows with every edit. Caches ask for it through `DependsOn::program`.
  virtual std::uint64_t revision() const = 0;

  /// Parses everything, and gives the units that have no errors, in text order.
  virtual std::vector<ParsedUnit *> units() = 0;
  /// The unit around a resident op; null for a module that is split into units.
  virtual ParsedUnit *unitOf(mlir::Operation *op) = 0;
  /// As `SymbolTable::lookupNearestSymbolFrom`, in constant time. `from` is resident.
  virtual SymbolLookup lookup(mlir::Operation *from, mlir::SymbolRefAttr name) = 0;
  /// Parses the units that name `symbol`.
  virtual Mentions mentions(mlir::Operation *symbol) = 0;

  /// Runs `work`, unless this same step has already cost a process. If it does now, the request
  /// starts over in a new one. Steps nest, and the innermost takes the blame.
  virtual std::optional<StepFailure> guard(const Step &step, llvm::function_ref<void()> work) = 0;

  /// An analysis has freed much memory, which is worth giving back to the system.
  virtual void returnFreedMemory() {}

  /// These caches outlive edits, but not the context.
  virtual Caches &caches() = 0;
};

} // namespace irlens::passes
