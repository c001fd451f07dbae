#include "passes/compat/Transforms.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "mlir/IR/Remarks.h"
#endif

namespace irlens::compat {

void canonicalize(mlir::Operation *op, const mlir::FrozenRewritePatternSet &patterns,
                  mlir::RewriterBase::Listener &listener) {
  mlir::GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
  config.setUseTopDownTraversal()
      .setRegionSimplificationLevel(mlir::GreedySimplifyRegionLevel::Normal)
      .setListener(&listener);
#else
  config.useTopDownTraversal = true;
  config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Normal;
  config.listener = &listener;
#endif
  (void)mlir::applyPatternsGreedily(op, patterns, config);
}

mlir::LogicalResult inlineCopy(mlir::InlinerInterface &interface, mlir::CallOpInterface call,
                               mlir::CallableOpInterface callee) {
#if LLVM_VERSION_MAJOR >= 21
  const auto copy = [](mlir::OpBuilder &, mlir::Region *body, mlir::Block *before,
                       mlir::Block *after, mlir::IRMapping &mapping, bool) {
    body->cloneInto(before->getParent(), after->getIterator(), mapping);
  };
  return mlir::inlineCall(interface, copy, call, callee, callee.getCallableRegion());
#else
  return mlir::inlineCall(interface, call, callee, callee.getCallableRegion());
#endif
}

void enableRemarks([[maybe_unused]] mlir::MLIRContext &context) {
#if LLVM_VERSION_MAJOR >= 22
  if (!context.getRemarkEngine())
    (void)mlir::remark::enableOptimizationRemarks(
        context, nullptr, std::make_unique<mlir::remark::RemarkEmittingPolicyAll>(), {.all = ".*"},
        /*printAsEmitRemarks=*/true);
#endif
}

} // namespace irlens::compat
