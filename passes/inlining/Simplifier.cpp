#include "passes/inlining/Simplifier.h"

#include "passes/inlining/Options.h"
#include "passes/pipeline/Plan.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace irlens::passes::inlining {

static bool needsPassManager(const std::string &pipeline) {
  return !pipeline.empty() && pipeline != "canonicalize";
}

std::optional<std::string> checkPipeline(const std::string &pipeline) {
  if (!needsPassManager(pipeline))
    return std::nullopt;
  llvm::Expected<pipeline::Plan> plan = pipeline::Plan::parse(pipeline);
  if (plan)
    return std::nullopt;
  return llvm::toString(plan.takeError());
}

/// As the canonicalizer pass, without its verifier run.
void Simplifier::canonicalize(mlir::Operation *callable, std::uint64_t size) {
  if (!patterns) {
    mlir::MLIRContext *context = callable->getContext();
    mlir::RewritePatternSet all(context);
    for (mlir::Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (const mlir::RegisteredOperationName op : context->getRegisteredOperations())
      op.getCanonicalizationPatterns(all, context);
    patterns.emplace(std::move(all));
  }
  mlir::GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(
      mlir::GreedySimplifyRegionLevel::Normal);
  // Patterns can chase a value round a block that has just become unreachable for ever. A limit
  // far above any useful amount of work ends that sweep, and the next starts without the block.
  config.setMaxNumRewrites(static_cast<std::int64_t>(5000 + 20 * size));
  // Not converging is no failure of the pass either.
  (void)mlir::applyPatternsGreedily(callable, *patterns, config);
}

std::optional<std::string> Simplifier::run(mlir::Operation *callable, const std::string &pipeline,
                                           std::uint64_t size) {
  mlir::MLIRContext *context = callable->getContext();
  const std::size_t loaded = context->getLoadedDialects().size();
  if (std::exchange(dialectCount, loaded) != loaded) {
    patterns.reset();
    managers.clear();
  }
  std::string firstError;
  const mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (firstError.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      firstError = diagnostic.str();
  });
  if (!needsPassManager(pipeline)) {
    if (!pipeline.empty())
      canonicalize(callable, size);
    return std::nullopt;
  }

  const std::string anchor = callable->getName().getStringRef().str();
  const auto [manager, isNew] = managers.try_emplace({pipeline, anchor}, context, anchor);
  if (isNew) {
    if (std::optional<std::string> problem = checkPipeline(pipeline)) {
      managers.erase(manager);
      return problem;
    }
    // MLIR goes on with what it has if a pass does not suit this kind of callable.
    (void)mlir::parsePassPipeline(pipeline, manager->second, llvm::nulls());
  }
  if (mlir::succeeded(manager->second.run(callable)))
    return std::nullopt;
  return firstError.empty() ? "a pass failed" : firstError;
}

} // namespace irlens::passes::inlining
