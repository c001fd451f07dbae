#include "server/features/fixes/InlineStack.h"

#include "passes/alloca/Lifetime.h"
#include "passes/alloca/Recursion.h"
#include "passes/alloca/Sizes.h"
#include "passes/common/OpFacts.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/VectorInterfaces.h"

namespace irlens::fixes {
namespace {

using mlir::Operation;
using passes::isNamed;
using Bytes = std::optional<std::uint64_t>;

/// How much a frame may grow, by `Recursion::Kind`: a page, about what spills may add to any frame,
/// and nothing.
constexpr std::array<std::uint64_t, 3> frameBudgets = {4096, 256, 0};
/// The descriptor that the lowering of an unranked memref puts on the stack, up to rank 6.
constexpr std::uint64_t descriptorBytes = 128;

mlir::Block &entryOf(Operation *function) { return function->getRegion(0).front(); }

/// Whether one thread runs all that is between the two, so that one slot serves each pass.
bool isSequential(Operation *call, Operation *caller) {
  for (Operation *op = call->getParentOp(); op != caller; op = op->getParentOp())
    if (!isNamed(op, {"affine.for", "affine.if", "memref.alloca_scope", "scf.execute_region",
                      "scf.for", "scf.if", "scf.index_switch", "scf.while"}))
      return false;
  return true;
}

/// A call copies its `byval` arguments into the frame that it is made from.
Bytes copiedBytes(passes::Program &program, Operation *op) {
  std::uint64_t total = 0;
  if (const auto arguments = op->getAttrOfType<mlir::ArrayAttr>("arg_attrs"))
    for (const auto argument : arguments.getAsRange<mlir::DictionaryAttr>())
      if (const auto type = argument.getAs<mlir::TypeAttr>("llvm.byval")) {
        const auto bytes = passes::Layout::around(program, op).strideOf(type.getValue());
        if (!bytes)
          return std::nullopt;
        total = llvm::SaturatingAdd(total, bytes->most);
      }
  return total;
}

/// What the lowering of an op allocates on the spot, and so in each iteration of a loop around it.
std::uint64_t bytesOfLowering(Operation *op) {
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::UnrankedMemRefType>))
    return descriptorBytes;
  // `--convert-vector-to-scf` gathers the rows of a transfer in a buffer.
  auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op);
  if (!transfer || transfer.getVectorType().getRank() < 2)
    return 0;
  const mlir::Type element = transfer.getVectorType().getElementType();
  return llvm::SaturatingMultiply<std::uint64_t>(
      transfer.getVectorType().getNumElements(),
      element.isIntOrFloat() ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8) : 8);
}

/// What one op of the callee adds to the caller's frame. Nothing if that has no known bound.
Bytes addedBytes(passes::Program &program, Operation *op, Operation *call, Operation *caller,
                 Operation *callee) {
  const bool runsOnce = op->getBlock() == &entryOf(callee);
  if (passes::isAlloca(op)) {
    const auto bytes = passes::allocatedBytes(program, op);
    return bytes && runsOnce && !op->hasAttr("inalloca") && !passes::finalEndOf(op) &&
                   isSequential(call, caller)
               ? Bytes(passes::frameBytes(op, *bytes))
               : std::nullopt;
  }
  if (const std::uint64_t bytes = bytesOfLowering(op))
    return runsOnce && call->getBlock() == &entryOf(caller) ? Bytes(bytes) : std::nullopt;
  return copiedBytes(program, op);
}

/// A body of several blocks ends the entry block at the call. An alloca below it is then dynamic,
/// and `stackrestore` frees those.
bool exposesAllocas(Operation *call, Operation *caller, Operation *callee) {
  const auto below = llvm::make_range(call->getIterator(), call->getBlock()->end());
  return call->getBlock() == &entryOf(caller) && !callee->getRegion(0).hasOneBlock() &&
         llvm::any_of(below, [](Operation &op) { return passes::isAlloca(&op); }) &&
         llvm::any_of(caller->getRegion(0).getOps(),
                      [](Operation &op) { return has(&op, passes::Fact::restoresStack); });
}

} // namespace

bool fitsInFrame(passes::Program &program, Operation *call, Operation *caller, Operation *callee) {
  std::uint64_t total = 0;
  callee->getRegion(0).walk([&](Operation *op) {
    total = llvm::SaturatingAdd(total,
                                addedBytes(program, op, call, caller, callee).value_or(UINT64_MAX));
  });
  if (exposesAllocas(call, caller, callee) || total > frameBudgets.front())
    return false;
  return total == 0 ||
         total <=
             frameBudgets[static_cast<std::size_t>(passes::recursionAround(program, call).kind)];
}

llvm::SmallVector<Operation *> opsForEntry(Operation *call, Operation *caller, Operation *callee) {
  llvm::SmallVector<Operation *> ops;
  if (call->getBlock() != &entryOf(caller))
    for (Operation &op : entryOf(callee))
      if (passes::isAlloca(&op) ||
          (passes::isConstant(&op) && llvm::any_of(op.getUsers(), passes::isAlloca)))
        ops.push_back(&op);
  return ops;
}

Operation *placeInEntry(Operation *caller) {
  return &*llvm::find_if_not(entryOf(caller), [](Operation &op) {
    return passes::isAlloca(&op) || passes::isConstant(&op);
  });
}

} // namespace irlens::fixes
