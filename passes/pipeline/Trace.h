#pragma once

#include "passes/pipeline/Origins.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace irlens::passes::pipeline {

enum class Fate : std::uint8_t { untouched, moved, modified, copied, replaced, merged, removed };

/// An input op, and the ops of a body that its syntax implies, such as the `arith.mulf` in a
/// `linalg.matmul`. Nobody could point at those, so they count as part of it.
struct Traced {
  /// `isImplied` is asked about the origins of the ops inside the traced op. `root` is as yet
  /// unchanged.
  Traced(mlir::Operation *root, const Origins &origins, std::size_t origin,
         llvm::function_ref<bool(std::size_t)> isImplied);

  std::size_t origin;
  std::string name;
  std::vector<std::size_t> body;
};

/// The ops that stand for one input op, in one state of the IR.
class Descendants {
public:
  Descendants() = default;
  Descendants(mlir::Operation *root, const Origins &origins, const Traced &traced);

  struct Change {
    Fate fate = Fate::untouched;
    /// The origin of the equal op that has taken the place of a merged one, if it has an origin.
    std::optional<std::size_t> into;
  };
  /// What happened to the descendants since the state `before`. Ask before the IR changes again.
  Change since(const Descendants &before) const;

  /// The names of the ops; sorted, without repeats.
  std::vector<std::string> names;

private:
  /// An operand that takes the result of a descendant, or of the op of an earlier use.
  struct Use {
    std::size_t userOrigin = 0;
    unsigned operand = 0;
    /// A hash of the op whose result the operand takes.
    llvm::hash_code definer = 0;
    std::optional<std::size_t> earlier;
  };
  void findUses(mlir::Operation *descendant);
  mlir::Operation *findSubstitute(llvm::ArrayRef<Use> lost) const;

  mlir::Operation *root = nullptr;
  const Origins *origins = nullptr;
  /// The nearest first.
  std::vector<Use> uses;
  std::size_t count = 0;
  llvm::hash_code content = 0;
  llvm::hash_code places = 0;
};

} // namespace irlens::passes::pipeline
