#include "passes/memory/Lives.h"

namespace irlens::passes::memory {
namespace {

/// A loop takes over the tensor that it carries, where any other op needs its operands to its end.
bool isHandedToRegion(mlir::OpOperand &use) {
  mlir::Operation *op = use.getOwner();
  return op->getNumRegions() != 0 && !op->getRegion(0).empty() &&
         llvm::is_contained(op->getRegion(0).getArgumentTypes(), use.get().getType());
}

/// The test of a loop such as `stablehlo.while` yields only a flag, and the body gets all that
/// the test got. Gives the test's last op if `value` is kept that way.
mlir::Operation *endOfTestThatKeeps(mlir::Value value) {
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  if (!argument)
    return nullptr;
  mlir::Block *test = argument.getOwner();
  mlir::Operation *loop = test->getParentOp();
  const auto takesOperands = [&](mlir::Region &region) {
    return region.hasOneBlock() && llvm::equal(region.getArgumentTypes(), loop->getOperandTypes());
  };
  const bool isKept = loop->getNumRegions() == 2 && test->getParent() == &loop->getRegion(0) &&
                      test->back().getNumOperands() == 1 &&
                      llvm::all_of(loop->getRegions(), takesOperands);
  return isKept ? &test->back() : nullptr;
}

Buffer tensorOf(Program &program, OpTimes &timeline, mlir::Value value) {
  const Time birth = timeline.birthOf(value);
  Buffer tensor{.value = value,
                .op = value.getDefiningOp(),
                .kind = Buffer::Kind::tensor,
                .space = "tensor",
                .size = sizeOf(program, value),
                .life = {birth, birth},
                .endsBy = Buffer::End::lastUse};
  Time latest = 0;
  for (mlir::OpOperand &use : value.getUses()) {
    mlir::Operation *user = use.getOwner();
    if (!timeline.has(user))
      continue;
    const Time done = isHandedToRegion(use) ? timeline.of(user).begin : timeline.of(user).end;
    tensor.life |= timeline.reach(value, user, done);
    if (done >= latest) {
      latest = done;
      tensor.lastUse = user;
    }
  }
  if (mlir::Operation *last = endOfTestThatKeeps(value))
    tensor.life |= Interval{birth, timeline.of(last).end};
  tensor.end = timeline.points[tensor.life.end].op;
  return tensor;
}

} // namespace

void addTensors(Program &program, OpTimes &timeline, Usage &usage) {
  const auto add = [&](mlir::ValueRange values) {
    for (const mlir::Value value : values)
      if (isTensor(value.getType()))
        usage.buffers.push_back(tensorOf(program, timeline, value));
  };
  for (mlir::Operation *op : timeline.ops) {
    if (!op->getPrevNode())
      add(op->getBlock()->getArguments());
    add(op->getResults());
  }
}

} // namespace irlens::passes::memory
