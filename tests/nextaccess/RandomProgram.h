#pragma once

#include "tests/nextaccess/Machine.h"

#include <functional>
#include <string>

namespace irlens::test {

struct ProgramStyle {
  /// LLVM's pointers rather than memrefs.
  bool usesPointers = false;
  /// It has a public entry and calls an external function.
  bool isOpen = false;
  /// The entry's array is marked `llvm.noalias`, and is an object of its own.
  bool hasNoAlias = false;
};

/// A program that branches, loops, calls and recurses over a few small arrays, as MLIR and as
/// something to run. The two are made side by side, and share nothing with the analysis.
struct RandomProgram {
  /// Numbers its ops from `nextOp` on.
  RandomProgram(std::uint32_t seed, ProgramStyle style, OpNumber &nextOp);

  std::string text;
  /// `input` decides the branches and indices, and whether the entry's arguments alias.
  std::function<void(Witness &, std::uint64_t input)> run;
};

} // namespace irlens::test
