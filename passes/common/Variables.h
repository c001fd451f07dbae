/// Which variable of the source a value stands for, from debug info and name locations.
#pragma once

#include "passes/common/Program.h"

namespace mlir {
class Value;
} // namespace mlir

namespace irlens::passes {

struct Variable {
  enum class Relation : std::uint8_t {
    /// The value is the variable's memory, or is an argument.
    whole,
    /// The value points to an element or a field.
    part,
    /// One of the values that the variable takes.
    value,
  };
  /// Shortened if it is very long.
  std::string name;
  Relation relation = Relation::whole;
};

/// Null if there is none, or if there are several. `value` is defined in `unit`.
const Variable *variableOf(ParsedUnit &unit, mlir::Value value);

} // namespace irlens::passes
