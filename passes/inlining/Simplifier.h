#pragma once

#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>

namespace irlens::passes::inlining {

/// Runs the inliner's default pipeline on callables that are not resident. For one context.
class Simplifier {
public:
  /// What went wrong, if anything.
  std::optional<std::string> run(mlir::Operation *callable, const std::string &pipeline);

private:
  void canonicalize(mlir::Operation *callable);

  /// Both are made from the dialects that are loaded, and so go stale as more are.
  std::size_t dialectCount = 0;
  std::optional<mlir::FrozenRewritePatternSet> patterns;
  std::map<std::pair<std::string, std::string>, mlir::PassManager> managers;
};

} // namespace irlens::passes::inlining
