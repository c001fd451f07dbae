/// One abstract run of a function. Where a branch is not decided both arms run, and their states
/// are joined where they meet. An op is certain to run while no other path is open.
///
/// `Control.cpp` has branches and loops, `Calls.cpp` calls, `Heap.cpp` allocations and frees,
/// `Aggregates.cpp` the structs that hold addresses, and `Ops.cpp` all other ops.
#pragma once

#include "passes/escape/Links.h"
#include "passes/misuse/Arithmetic.h"
#include "passes/misuse/Functions.h"
#include "passes/misuse/Inputs.h"
#include "passes/misuse/Memory.h"
#include "passes/misuse/Misuse.h"

#include <deque>
#include <memory>

namespace irlens::passes {
struct Borrower;
struct HeapCall;
} // namespace irlens::passes

namespace irlens::passes::misuse {

/// One call of a function.
struct Frame {
  const access::Body *body;
  FunctionFacts *facts;
  /// Null in the function that is run.
  Visit call;
  llvm::SmallVector<Datum, 4> arguments;
  /// Objects before this one are older than the call.
  ObjectId firstObject = 0;
};

/// A fault that is sure to happen if the run gets there.
struct Sighting : Misuse {
  bool isCertain = false;
  /// It is certain only if the run passes a check that could not be decided.
  bool isAssumed = false;
  /// The value that first named the memory.
  mlir::Value origin;
  /// The ops that lead to it in the callees that hold all of it, and so might report it themselves.
  llvm::SmallVector<mlir::Operation *, 0> within;
  /// The same in every run: a hash of the fault, its op and the calls that lead there.
  std::size_t key = 0;
};

struct Observations {
  std::vector<Sighting> sightings;
  Loss loss;
  /// A join lost track of memory that is allocated or freed, so chosen inputs might show more.
  bool hasDoubts = false;
  /// The function, or a callee on its behalf, freed something.
  bool frees = false;
  bool isOverBudget = false;
  std::size_t steps = 0;
  /// These two are kept only by a thorough run. The ops that accessed memory without a fault.
  llvm::DenseSet<mlir::Operation *> soundAccesses;
  /// The ops that wrote memory, with the value that first named it.
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Value>> writes;
};

class Run {
public:
  /// A `thorough` run unrolls the start of each loop, and follows every call that it can afford.
  /// Only then can a fault be certain. Arguments are inputs if the function is `open` to any
  /// caller.
  Run(Program &program, Inputs &inputs, bool thorough, bool open)
      : program(program), inputs(inputs), thorough(thorough), open(open) {}

  /// A run is used once, for either of these.
  Observations of(const access::Body &body);
  /// The object that each base outside of loops names on all paths, or 0.
  std::vector<ObjectId> objectsOf(const access::Body &body);

private:
  using Data = llvm::SmallVector<Datum, 4>;

  /// Some paths that are at the same op. Each copy counts as open while it lives.
  struct Path {
    Memory memory;
    /// Counts the paths that are under way, so move a path unless it forks.
    std::shared_ptr<char> token;
  };
  /// Paths on their way to a block or out of an op, with the values that they bring.
  struct Edge {
    Path path;
    Data values;
  };
  /// The edges that have come to one place.
  struct Meeting {
    std::optional<Edge> joined;
    Memory last;
  };
  struct Level;
  using OnExit = llvm::function_ref<void(mlir::Operation *terminator, Path)>;

  // Control.cpp
  bool isCertain() const { return thorough && token.use_count() == 2 && !hasLostPath; }
  /// A quick run has its answer at the first doubt about a free.
  bool mustStop() const { return outcome.steps > limit || (!thorough && outcome.loss.ofFrees); }
  Datum coarsened(const Datum &datum) const;
  void meet(Meeting &meeting, Edge edge);
  bool join(Edge &mine, const Edge &other, const Memory &joined, ObjectId newest);
  /// With a `counterEnd`, the first value counts up to that.
  void iterate(Edge edge, llvm::function_ref<std::optional<Edge>(Edge)> lap,
               std::optional<Datum> counterEnd = {});
  void runRegion(mlir::Region &region, Edge entry, OnExit onExit);
  void runBlock(mlir::Block &block, Edge entry, Level *level, OnExit onExit);
  void runLevel(Level &level, OnExit onExit);
  void runCycle(Level &outer, const mlir::CFGLoop *loop, Edge entry, OnExit onExit);
  void jump(mlir::Operation *op, Path path, Level &level);
  void send(mlir::Block *target, Edge edge, Level &from);
  /// This and the others that take a path give false if none goes on.
  bool runRegionsOf(mlir::Operation *op, Path &path);
  bool runCountedLoop(mlir::Operation *op, Path &path);
  bool runAsStated(mlir::Operation *op, Path &path);
  bool runInAnyOrder(mlir::Operation *op, Path &path);
  bool runsAtLeastOnce(mlir::Operation *op);
  bool resume(mlir::Operation *op, Meeting &after, Path &path);
  bool halt();

  // Calls.cpp
  bool call(mlir::Operation *op, Path &path);
  bool callUnfollowed(mlir::Operation *op, const access::Callee &callee, llvm::StringRef name,
                      Memory &memory);
  bool lend(mlir::Operation *op, const Borrower &borrower, Memory &memory);
  enum class Interest : std::uint8_t { none, some, needed };
  Interest interestIn(mlir::Operation *op, const access::Body &callee, const Memory &memory);
  std::optional<bool> follow(mlir::Operation *op, const access::Body &callee, bool isNeeded,
                             Path &path);
  Meeting enter(const access::Body &body, Visit call, Edge entry);
  bool launchKernel(mlir::Operation *op, Memory &memory);

  // Heap.cpp
  Datum allocate(mlir::Value result, bool isHeap, bool isWritten, Memory &memory);
  void free(mlir::Operation *op, mlir::Value address, Memory &memory);
  void callLibrary(mlir::Operation *op, const HeapCall &call, Memory &memory);
  void deallocate(mlir::Operation *op, Memory &memory);
  void hold(const Datum &address, Visit site, const Memory &memory);
  bool hasDoubts() const;
  void findLeaks(const Memory &memory);

  // Aggregates.cpp
  void insertMember(mlir::Operation *op, Memory &memory);
  void extractMember(mlir::Operation *op, Memory &memory);

  // Ops.cpp
  enum class Special : std::uint8_t;
  struct Meaning {
    Special special;
    Operator which;
  };
  struct Meanings {
    llvm::DenseMap<mlir::OperationName, Meaning> byName;
  };
  Meaning meaningOf(mlir::Operation *op);
  bool execute(mlir::Operation *op, Path &path);
  bool executeSpecial(mlir::Operation *op, Special special, Path &path, bool &goesOn);
  void applyEffects(mlir::Operation *op, Memory &memory);
  Datum resultOf(mlir::OpResult result, Memory &memory);
  bool isNearNull(mlir::Value address) const;
  void load(mlir::Operation *op, Memory &memory);
  Datum contentsOf(mlir::Operation *load, const std::optional<Extent> &extent,
                   const Memory &memory);
  void store(mlir::Operation *op, Memory &memory);
  std::optional<Extent> extentOf(mlir::OpOperand &operand, const Datum &address, mlir::Type type);
  std::optional<Extent> placedExtentOf(mlir::OpOperand &operand, const Datum &address,
                                       mlir::Type type);
  void check(mlir::OpOperand &operand, const std::optional<Extent> &extent, bool reads,
             const Memory &memory);
  void write(mlir::Operation *op, const Datum &address, const std::optional<Extent> &extent,
             const Datum &datum, Memory &memory);
  /// Shares the addresses that an op and the ops inside it are given.
  void shareAllIn(mlir::Operation *op, Memory &memory);

  // Run.cpp
  Datum datumOf(mlir::Value value) const { return values.lookup(value); }
  Data dataOf(mlir::ValueRange range) const;
  /// An address of which nothing is known gets an object of its own.
  void bind(mlir::Value value, Datum datum);
  void bindAll(mlir::ValueRange range, llvm::ArrayRef<Datum> data);
  Datum foreign(mlir::Value origin);
  Datum input(const void *owner, std::int64_t part, Input::Source source, mlir::Value value);
  bool isOpenArgument(const Datum &address) const;
  void sight(Fault fault, Visit site, const Datum &address, mlir::Value name, Visit since);

  /// An allocation on the heap.
  struct Allocation {
    Datum address;
    Visit site;
    /// Where the outermost call that has had its address got it.
    Visit heldAt;
    bool isCertain;
  };

  Program &program;
  Inputs &inputs;
  const bool thorough;
  const bool open;
  Meanings &meanings = program.caches().get<Meanings>(DependsOn::owner());
  Observations outcome;
  std::shared_ptr<char> token = std::make_shared<char>();
  /// Some path went where it could not be followed.
  bool hasLostPath = false;
  bool isAssumed = false;
  /// In steps: where the current call is given up, and where the run stops doing more than it must.
  std::size_t limit = 0;
  std::size_t spareLimit = 0;
  /// The steps that are left for the callees that must be followed, and what new ones may add.
  std::size_t calleeBudget = 0;
  std::size_t grantBudget = 0;
  llvm::DenseSet<const access::Body *> entered;
  /// The loops around the current op, and those of them that are run to a fixed point.
  unsigned loopDepth = 0;
  unsigned widenedDepth = 0;
  ObjectId nextObject = 2;
  std::uint32_t epochs = 0;
  std::deque<Frame> frames;
  const Frame *frame = nullptr;
  mlir::Operation *lastReturn = nullptr;
  /// No function is entered twice at once, so one table serves all frames.
  llvm::DenseMap<mlir::Value, Datum> values;
  std::map<ObjectId, Allocation> allocations;
  llvm::SmallVector<Datum> freed;
  /// The extent of an access through a pointer to an object's start.
  llvm::SmallDenseMap<mlir::Type, std::optional<Extent>> firstExtents;
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Operation *>, Datum> globals;
  llvm::DenseSet<ObjectId> writtenArguments;
  /// The first call of each external function.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> firstCalls;
  /// Positions among the sightings, by key.
  std::map<std::size_t, std::size_t> sighted;
};

} // namespace irlens::passes::misuse
