/// What inlining one SCC gives. Pointers in it lead to resident ops and into the results of
/// callees, so read it only in a revision for which `Inliner` has handed it out.
#pragma once

#include "passes/inlining/Options.h"
#include "passes/inlining/Refusal.h"
#include "passes/inlining/UseLedger.h"

#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"

#include <list>

namespace irlens::passes::inlining {

struct CallRecord;
class Retained;

/// Where an op of a working copy came from. The op's location holds the number of its site, and
/// patterns hand locations on to the ops that they make.
struct Site {
  /// The resident op that was copied.
  mlir::Operation *written = nullptr;
  /// If inlining brought the op: the call that was inlined, and under `keepsOrigins` the op's site
  /// in that callee.
  const Site *via = nullptr;
  const Site *inner = nullptr;
  CallRecord *call = nullptr;
  bool namesSymbols = false;
  /// The op came through a call that simplification had made direct.
  bool dynamic = false;
  bool isAlloca = false;
  /// Only known for an alloca.
  bool inLoop = false;
};

struct Sites {
  std::deque<Site> byNumber;
  /// What `Site::inner` points into.
  llvm::SmallDenseMap<const Sites *, std::shared_ptr<const Sites>, 1> ofCallees;
};

enum class Outcome : std::uint8_t { inlined, kept, removed, undecided };

struct CallRecord {
  mlir::Operation *written = nullptr;
  Node *caller = nullptr;
  /// Empty while the call is indirect.
  llvm::StringRef callee;
  Node *target = nullptr;
  /// The call whose inlining brought this call, and the calls that inlining this one brought.
  CallRecord *parent = nullptr;
  std::vector<const CallRecord *> exposed;
  /// The iteration that inlined the call, from 1; or 0, and then `refusal` says why none did.
  std::uint32_t round = 0;
  Refusal refusal;

  Outcome outcome() const {
    using Code = Refusal::Code;
    if (round != 0)
      return Outcome::inlined;
    if (refusal.code == Code::undecided)
      return Outcome::undecided;
    return refusal.code < Code::simplified ? Outcome::kept : Outcome::removed;
  }
  Reason reason() const { return explain(refusal, caller->name, callee); }
};

/// A callable with a body.
struct Function {
  Node *node = nullptr;
  /// The working copy; null unless the result has its bodies.
  mlir::Operation *op = nullptr;
  std::uint64_t sizeBefore = 0;
  /// In an undecided result, an estimate that includes the calls that were left alone.
  std::uint64_t size = 0;
  /// The callee that adds the most.
  const Function *heaviest = nullptr;

  /// This function, its heaviest callee, the heaviest callee of that, and so on.
  std::vector<const Node *> growth() const;
};

/// Of the working copy.
mlir::Region &bodyOf(const Function &function);

/// An alloca that was in no loop until a call was inlined.
struct AllocaInLoop {
  /// The call that is written in the function.
  mlir::Operation *call = nullptr;
  mlir::Operation *alloca = nullptr;
  /// Null if simplification made the loop.
  mlir::Operation *loop = nullptr;
};

/// Something that a result took from outside its SCC.
struct SccInput {
  enum class Kind : std::uint8_t {
    /// The callee's result.
    body,
    /// The callee's result if MLIR visits the callee first, else the callee as it is written.
    bodySoFar,
    /// Whether the text has just one use of the callee.
    soleUse,
  };
  Kind kind = Kind::body;
  Node *node = nullptr;
  /// Equal if the answer is the same.
  std::uint64_t answer = 0;
};

/// The large parts, which are its bodies and its calls, may be dropped and made again.
struct Result {
  bool hasBodies() const { return sites != nullptr; }
  void dropBodies();
  /// Whether the result is much larger than its text. Only such a result loses its large parts.
  bool isGrown() const { return copiedOps > smallSize(); }
  std::uint64_t smallSize() const { return writtenOps + 16; }

  std::list<Function> functions;
  llvm::SmallDenseMap<Node *, Function *, 2> functionOf;
  std::shared_ptr<Sites> sites;
  bool hasCalls = true;
  std::deque<CallRecord> calls;
  llvm::SmallDenseMap<mlir::Operation *, CallRecord *> writtenCalls;
  std::vector<AllocaInLoop> allocasInLoops;
  std::vector<UseEvent> events;
  /// Set if the functions' final bodies are not known.
  const Reason *trouble = nullptr;
  std::list<Reason> causes;
  /// Stand-ins for the symbol tables around the functions, which own the working copies.
  std::vector<mlir::OwningOpRef<mlir::Operation *>> shells;

  /// The ops of the functions as they are written, and the ops that inlining copied into them.
  std::uint64_t writtenOps = 0;
  std::uint64_t copiedOps = 0;
  /// The grown results whose bodies this result read.
  std::vector<Result *> sources;
  /// No less than the ops of all the sources, direct or not.
  std::uint64_t sourceOps = 0;
  /// Set while the result is grown and has a large part.
  std::shared_ptr<Retained> retained;
  /// Whether the callables are erased for having no uses, as far as that was asked.
  Cached<llvm::SmallDenseMap<Node *, bool, 2>> dead;

  Options options;
  /// In the order in which they were taken: each one's node exists if the ones before still hold.
  std::vector<SccInput> inputs;
  /// Covers the SCC's own units, and `inputs`.
  CheckedInputs checked;
  /// Covers the text of all that went into the result, and is the same in every process.
  std::uint64_t fingerprint = 0;
  /// Unique among the results of a program.
  std::uint64_t serial = 0;
};

} // namespace irlens::passes::inlining
