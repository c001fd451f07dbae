#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// A function after inlining, as text.
struct InlinedText {
  struct Op {
    /// From 0.
    std::uint32_t line = 0;
    /// The resident op that this op came from, if that is known.
    mlir::Operation *written = nullptr;
    /// The resident calls that this op came through, outermost first.
    std::vector<mlir::Operation *> calls;
  };
  std::string text;
  std::vector<Op> ops;
};

/// For an outermost callable of a result that has no trouble.
InlinedText printInlined(const Result &result, Node &node);

} // namespace irlens::passes::inlining
