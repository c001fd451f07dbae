/// Random programs, made of many small scenarios so that tools start rarely.
///
/// A file of `scenarios/` has a preamble, and then one template after each `//--- kind`. A number
/// after the kind is the first MLIR that can import it. In a template:
///
///   $name            a name that no other scenario has; `$run` is the function that is run
///   {{a || b || c}}  one of the texts
///   {{1..9}}         one of the numbers
///   {{T = text}}     nothing, but from here on `{{T}}` is that text
///   {{3 times text}} the text with new choices each time, in which `{{#}}` counts
#pragma once

#include <random>
#include <string>
#include <vector>

namespace irlens::test {

struct Scenario {
  std::string kind;
  std::string text;

  std::string entry() const { return kind + "_run"; }
};

struct RandomProgram {
  std::string text;
  std::vector<Scenario> scenarios;
};

/// One scenario of each kind that the file has.
RandomProgram generateProgram(std::string_view file, std::mt19937 &random);

} // namespace irlens::test
