/// Random programs that use and misuse buffers, and an interpreter that says what they do.
#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace irlens::test {

struct Condition {
  /// `opaque` tests a float for NaN, which no witness is. `stored` is a flag in memory.
  enum class Kind : std::uint8_t { flag, below, index, stored, opaque };
  Kind kind = Kind::flag;
  int number = 0;
  bool isNegated = false;
};

/// Buffers are named by numbers. The first two are the function's arguments.
struct Statement {
  enum class Kind : std::uint8_t {
    allocate,
    free,
    load,
    store,
    view,
    call,
    select,
    branch,
    loop,
    putInSlot,
    getFromSlot,
    setFlag,
  };
  struct Block {
    std::vector<Statement> statements;
    int yielded = 0;
  };

  Kind kind = Kind::allocate;
  /// A loop also has `result + 1`, for the buffer that it carries.
  int result = 0;
  int first = 0;
  int second = 0;
  /// An element, a size, a callee, or a trip count where -1 stands for `%n`.
  int number = 0;
  Condition condition;
  std::vector<Block> blocks;
  /// From 0, in the text that was last printed.
  int line = 0;
};

struct RandomProgram {
  enum class Shape : std::uint8_t { straight, decidable, any };
  RandomProgram(std::mt19937 &random, Shape shape);

  /// With `memref` and `scf`, or with `malloc` and branches in `llvm`.
  std::string print(bool asLlvm);

  /// Each may call those before it. Only the last is public.
  std::vector<Statement::Block> functions;
};

struct Execution {
  struct Fault {
    std::string code;
    /// The op's line, and those of the calls that lead to it, or that hand on a leaked buffer.
    std::set<int> lines;
    /// Not a read of a buffer that is partly written, nor a leak in a function that frees nothing.
    bool mustBeFound = true;
    auto operator<=>(const Fault &) const = default;
  };
  std::set<Fault> faults;
  std::int64_t peakBytes = 0;
};

/// One for each combination of the inputs.
std::vector<Execution> executionsOf(const RandomProgram &program, std::size_t function);

} // namespace irlens::test
