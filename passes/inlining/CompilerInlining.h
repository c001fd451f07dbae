#pragma once

#include "passes/common/Reason.h"

#include <optional>

namespace irlens::passes::inlining {

/// What the user's own compiler does when it inlines a program that has its dialects. That is the
/// verdict: our inliner supplies the reasons and the history. All ops are resident, and an instance
/// answers for one revision.
class CompilerInlining {
public:
  virtual ~CompilerInlining() = default;

  /// Set if the compiler did not get through the program, and then nothing else is known.
  virtual const Reason *failure() = 0;

  enum class CallFate : std::uint8_t {
    kept,
    inlined,
    /// Simplification alone removes it.
    removed,
    /// Nothing is left of the call, but simplification alone leaves it.
    gone,
    /// Nothing is left of the function around it.
    unknown,
  };
  /// With `isCopy`, of the copies that inlining has made of the call.
  virtual CallFate fateOf(mlir::Operation *call, bool isCopy) = 0;
  /// Why the compiler would not inline this call; null if it would, for all that can be told.
  virtual const Reason *objectionTo(mlir::Operation *call, mlir::Operation *callee) = 0;
  /// The reason for a fate that nothing else accounts for.
  virtual const Reason *unexplained(CallFate fate) = 0;
  /// How many ops the function has afterwards; nothing if it is gone.
  virtual std::optional<std::uint64_t> sizeOf(mlir::Operation *function) = 0;
};

} // namespace irlens::passes::inlining
