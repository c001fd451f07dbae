#include "passes/inlining/PlainBody.h"

#include "passes/alloca/Sizes.h"
#include "passes/inlining/Legality.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens::passes::inlining {
namespace {

using mlir::Block;
using mlir::Operation;

bool endsInReturn(Block &block) { return block.back().hasTrait<mlir::OpTrait::ReturnLike>(); }

std::optional<PlainBody> measure(const callgraph::Node &node) {
  mlir::Dialect *dialect = node.op->getDialect();
  if (dialect->getNamespace() != "llvm")
    return std::nullopt;
  PlainBody plain{node.body};
  for (Operation &op : node.body->getOps()) {
    if (op.getDialect() != dialect || op.getNumRegions() != 0)
      return std::nullopt;
    ++(op.getNumOperands() == 0 && isConstant(&op) ? plain.constants : plain.others);
  }
  return plain;
}

/// Nothing if an alloca might stay where it is inlined.
std::optional<std::uint64_t> countOverhead(mlir::Region &body) {
  const auto isMarker = [](Operation *op) {
    return op->getName().getStringRef().starts_with("llvm.intr.lifetime.");
  };
  const std::uint64_t markers = 1 + llvm::count_if(body, endsInReturn);
  std::uint64_t added = 0;
  // Inlining a call splits its block, and what follows is then no longer in the entry block.
  bool followsCall = false;
  for (Operation &op : body.getOps()) {
    followsCall = followsCall || llvm::isa<mlir::CallOpInterface>(op);
    if (!isAlloca(&op))
      continue;
    mlir::IntegerAttr count;
    if (followsCall || !op.getBlock()->isEntryBlock() ||
        !mlir::matchPattern(op.getOperand(0), mlir::m_Constant(&count)))
      return std::nullopt;
    added += llvm::any_of(op.getUsers(), isMarker) ? 0 : markers;
  }
  // An alloca, a `memcpy`, their two sizes, and the alloca's markers one level up.
  constexpr std::uint64_t opsPerCopy = 8;
  auto function = llvm::cast<mlir::FunctionOpInterface>(body.getParentOp());
  for (unsigned argument = 0; argument < function.getNumArguments(); ++argument)
    added += (function.getArgAttr(argument, "llvm.byval") ? opsPerCopy : 0) +
             (function.getArgAttr(argument, "llvm.noalias") ? 1 : 0);
  return added;
}

/// Branches, ops with effects, and the allocas and loads that those need. What is only returned or
/// passed on does not count, since the other function may have no use for it.
std::uint64_t countLasting(mlir::Region &body) {
  std::uint64_t count = 0;
  llvm::DenseSet<Operation *> needed;
  for (Block &block : llvm::reverse(body)) {
    count += endsInReturn(block) ? 0 : 1;
    for (Operation &op : llvm::reverse(block.without_terminator())) {
      if (llvm::isa<mlir::CallOpInterface>(op) ||
          (!needed.contains(&op) && mlir::wouldOpBeTriviallyDead(&op)))
        continue;
      count += mlir::isMemoryEffectFree(&op) ? 0 : 1;
      for (const mlir::Value operand : op.getOperands())
        needed.insert(operand.getDefiningOp());
    }
  }
  return count;
}

} // namespace

Reach::Reach(mlir::Region &body, llvm::ArrayRef<Operation *> deadEnds) : body(body) {
  for (Operation *op : deadEnds)
    ends.try_emplace(op->getBlock(), op);
  for (auto block = llvm::df_ext_begin(&body.front(), blocks);
       block != llvm::df_ext_end(&body.front(), blocks);) {
    if (ends.contains(*block))
      block.skipChildren();
    else
      ++block;
  }
}

bool Reach::contains(Operation &op) const {
  Operation *end = ends.lookup(op.getBlock());
  return blocks.contains(op.getBlock()) && (end == nullptr || !end->isBeforeInBlock(&op));
}

bool Reach::containsReturn() const {
  return llvm::any_of(body,
                      [&](Block &block) { return endsInReturn(block) && contains(block.back()); });
}

PlainBody *PlainBody::of(callgraph::Node &node) {
  auto &plain = node.caches.get<std::optional<PlainBody>>(
      DependsOn::owner(), [&](std::optional<PlainBody> &made) { made = measure(node); });
  return plain ? &*plain : nullptr;
}

const PlainBody::AsCallee &PlainBody::asCallee() {
  if (knownAsCallee)
    return *knownAsCallee;
  const std::optional<std::uint64_t> overhead = countOverhead(*body);
  return knownAsCallee.emplace(
      AsCallee{overhead && !Legality(body->getContext()).holdsIllegalOp(*body),
               overhead.value_or(0), countLasting(*body)});
}

} // namespace irlens::passes::inlining
