#pragma once

#include "passes/common/Caches.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>

namespace irlens::passes::inlining {

/// Runs the inliner's default pipeline on callables that are not resident. For one context.
class Simplifier {
public:
  /// What went wrong, if anything.
  std::optional<std::string> run(mlir::Operation *callable, const std::string &pipeline);
  /// Whether a canonicalization pattern of any loaded dialect could match an op of `dialect`.
  bool hasPatternsFor(mlir::Dialect &dialect);

private:
  const mlir::FrozenRewritePatternSet &patternsOf(mlir::MLIRContext *context);
  void canonicalize(mlir::Operation *callable);

  Cached<mlir::FrozenRewritePatternSet> patterns;
  /// By pipeline and anchor.
  Cached<std::map<std::pair<std::string, std::string>, mlir::PassManager>> passManagers;
};

} // namespace irlens::passes::inlining
