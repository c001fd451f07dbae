/// How much memory a function takes, and for how long. Every figure is an upper bound, which is
/// exact for static code that does not branch. Everything that comes out is resident, and good
/// until the next edit.
#pragma once

#include "passes/common/Reason.h"
#include "passes/memory/OpTimes.h"
#include "passes/memory/Size.h"

#include <map>
#include <set>

namespace irlens::passes::memory {

/// An allocation, a tensor, or the memory that a call leaves behind.
struct Buffer {
  enum class Kind : std::uint8_t { heap, stack, tensor };
  enum class End : std::uint8_t { freed, lastUse, scope, returned, outlives };

  /// Null for what a call leaves behind.
  mlir::Value value;
  /// Null for a block argument.
  mlir::Operation *op = nullptr;
  Kind kind = Kind::heap;
  std::string space;
  Size size;
  /// How many can be live at once, if that has a bound.
  std::optional<std::uint64_t> copies = 1;
  Interval life;
  End endsBy = End::outlives;
  mlir::Operation *end = nullptr;
  /// Null if nothing uses it, or if it `escapes`.
  mlir::Operation *lastUse = nullptr;
  bool escapes = false;
  /// The innermost loop around it, as `Loops::around` gives it.
  mlir::Operation *loop = nullptr;
  /// It is kept through another allocation, or through many ops, after its last use.
  bool isFreedLate = false;
};

/// Something that a peak leaves out.
struct Unknown {
  enum class Cause : std::uint8_t {
    dynamicSize,
    unknownSize,
    unknownCount,
    recursion,
    indirectCall,
    calleeNotAnalysed,
  };
  BOOST_DESCRIBE_NESTED_ENUM(Cause, dynamicSize, unknownSize, unknownCount, recursion, indirectCall,
                             calleeNotAnalysed)
  Cause cause;
  /// The buffer, or else the op. Either may be in a callee.
  mlir::Value value;
  mlir::Operation *op = nullptr;
  /// The call that leads there, if it is in a callee.
  mlir::Operation *call = nullptr;
};

/// Live bytes from `time` on.
struct Level {
  Time time = 0;
  std::uint64_t bytes = 0;
};

/// The name of the space that stands for the sum of all.
inline const std::string allSpaces;

/// What a caller needs to know of a function.
struct CalleeUsage {
  /// A stretch of the function, with its peak in each space. All but the last end where an
  /// argument is freed.
  std::vector<std::map<std::string, std::uint64_t>> stages;
  /// For each argument that is always freed, the stage that ends there.
  std::map<unsigned, unsigned> freedArguments;
  /// For each result that is always one argument, or always one new buffer.
  std::map<unsigned, unsigned> returnedArguments;
  std::map<unsigned, Buffer> returnedBuffers;
  /// The other memory that may outlive a call, by space.
  std::map<std::string, std::uint64_t> leftBehind;
};

struct Usage {
  /// The first of the highest levels of a space.
  Level peakOf(const std::string &space) const;
  bool isKnown(const std::string &space) const {
    return !unknownSpaces.contains(space) && !unknownSpaces.contains(allSpaces) &&
           (space != allSpaces || unknownSpaces.empty());
  }

  /// In the order in which their lives begin.
  std::vector<Buffer> buffers;
  /// What each time stands for.
  std::vector<Point> points;
  /// By space.
  std::map<std::string, std::vector<Level>> levels;
  std::vector<Unknown> unknown;
  /// The spaces that those are in. `allSpaces` for one that could be in any.
  std::set<std::string> unknownSpaces;
  /// The first few functions without a body that it may call.
  std::set<std::string> notCounted;
  /// Each with its loop.
  std::vector<std::pair<mlir::Operation *, mlir::Operation *>> copiesInLoops;
  CalleeUsage summary;
  /// If set, there is nothing else.
  std::optional<StepFailure> stepFailure;
};

/// The functions with a body in a unit, registered or not, in text order.
llvm::SmallVector<mlir::Operation *, 1> functionsOf(ParsedUnit &unit);

/// With callees counted, which parses all of them.
const Usage &usageOf(Program &program, mlir::Operation *function);
/// Without tensors and levels, and as if calls took no memory and freed none.
const Usage &ownUsageOf(Program &program, mlir::Operation *function);
/// False if the unit has no heap allocation and copies no buffer, which is quick to tell.
bool mayAllocateOrCopy(Program &program, ParsedUnit &unit);

} // namespace irlens::passes::memory
