/// Which functions an answer leaves out, and why.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

/// A function that a method has no answer for. Its `range` is always there, and is the function.
struct Undecided : Reason {
  /// Its symbol. Missing for code that is outside any function.
  std::optional<std::string> function;
  /// The error, or the op, that is to blame.
  std::optional<Range> cause;
};
BOOST_DESCRIBE_STRUCT(Undecided, (Reason), (function, cause))

/// Of the functions with a body.
struct FunctionCount {
  std::uint64_t total = 0;
  /// Those that are not undecided.
  std::uint64_t analysed = 0;
};
BOOST_DESCRIBE_STRUCT(FunctionCount, (), (total, analysed))

} // namespace irlens::protocol
