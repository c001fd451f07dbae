#include "passes/inlining/Simplifier.h"

#include "passes/compat/Transforms.h"
#include "passes/inlining/Options.h"
#include "passes/pipeline/Plan.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Pass/PassRegistry.h"

namespace irlens::passes::inlining {

namespace {

/// In a loop that has just become unreachable, an op can end up using its own result, and folding
/// it then never ends. Such a block is about to be erased, so any other operand does as well.
struct SelfUseBreaker : mlir::RewriterBase::Listener {
  void notifyOperationModified(mlir::Operation *op) override {
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      if (operand.get().getDefiningOp() != op || mlir::mayBeGraphRegion(*op->getParentRegion()))
        continue;
      mlir::OperationState cast(op->getLoc(), mlir::UnrealizedConversionCastOp::getOperationName());
      cast.addTypes(operand.get().getType());
      operand.set(mlir::OpBuilder(op).create(cast)->getResult(0));
    }
  }
};

} // namespace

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

/// Patterns and pass managers are made from the dialects that are loaded, and go stale as more are.
static DependsOn loadedDialects(mlir::MLIRContext *context) {
  return DependsOn::inputs(context->getLoadedDialects().size());
}

const mlir::FrozenRewritePatternSet &Simplifier::patternsOf(mlir::MLIRContext *context) {
  return patterns.get(loadedDialects(context), [&](mlir::FrozenRewritePatternSet &frozen) {
    mlir::RewritePatternSet all(context);
    for (mlir::Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (const mlir::RegisteredOperationName op : context->getRegisteredOperations())
      op.getCanonicalizationPatterns(all, context);
    frozen = std::move(all);
  });
}

bool Simplifier::hasPatternsFor(mlir::Dialect &dialect) {
  const mlir::FrozenRewritePatternSet &all = patternsOf(dialect.getContext());
  return !all.getMatchAnyOpNativePatterns().empty() || all.getPDLByteCode() != nullptr ||
         llvm::any_of(llvm::make_first_range(all.getOpSpecificNativePatterns()),
                      [&](mlir::OperationName root) { return root.getDialect() == &dialect; });
}

/// As the canonicalizer pass, without its verifier run.
void Simplifier::canonicalize(mlir::Operation *callable) {
  SelfUseBreaker breaker;
  compat::canonicalize(callable, patternsOf(callable->getContext()), breaker);
}

std::optional<std::string> Simplifier::run(mlir::Operation *callable, const std::string &pipeline) {
  mlir::MLIRContext *context = callable->getContext();
  std::string firstError;
  const mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (firstError.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      firstError = diagnostic.str();
  });
  if (!needsPassManager(pipeline)) {
    if (!pipeline.empty())
      canonicalize(callable);
    return std::nullopt;
  }

  const std::string anchor = callable->getName().getStringRef().str();
  auto &managers = passManagers.get(loadedDialects(context));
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
