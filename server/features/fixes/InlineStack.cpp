#include "server/features/fixes/InlineStack.h"

#include "passes/alloca/Sizes.h"
#include "passes/callgraph/CallGraph.h"
#include "passes/common/TypeSizes.h"
#include "server/features/fixes/InlineSafety.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SetVector.h"

namespace irlens::fixes {
namespace {

using mlir::Operation;
using passes::callgraph::CallGraph;
using passes::callgraph::Edge;
using passes::callgraph::EdgeKind;
using passes::callgraph::Node;
using Bytes = std::optional<std::uint64_t>;

/// For a frame that is on the stack once: a page.
constexpr std::uint64_t maxBytes = 4096;
/// For one that code in another file could enter again: about what spills may add to any frame.
constexpr std::uint64_t maxBytesIfReentered = 256;
/// The descriptor that the lowering of an unranked memref puts on the stack, up to rank 6.
constexpr std::uint64_t descriptorBytes = 128;

mlir::Block &entryOf(Operation *function) { return function->getRegion(0).front(); }

bool isNamed(Operation *op, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

/// Whether one thread runs all that is between the two, so that one slot serves each pass.
bool isSequential(Operation *call, Operation *caller) {
  for (Operation *op = call->getParentOp(); op != caller; op = op->getParentOp())
    if (!isNamed(op, {"affine.for", "affine.if", "memref.alloca_scope", "scf.execute_region",
                      "scf.for", "scf.if", "scf.index_switch", "scf.while"}))
      return false;
  return true;
}

/// A call copies its `byval` arguments into the frame that it is made from.
Bytes copiedBytes(Operation *op, const mlir::DataLayout &layout) {
  std::uint64_t total = 0;
  if (const auto arguments = op->getAttrOfType<mlir::ArrayAttr>("arg_attrs"))
    for (const auto argument : arguments.getAsRange<mlir::DictionaryAttr>())
      if (const auto type = argument.getAs<mlir::TypeAttr>("llvm.byval")) {
        const Bytes bytes = passes::storageBytes(type.getValue(), layout);
        if (!bytes)
          return std::nullopt;
        total = llvm::SaturatingAdd(total, *bytes);
      }
  return total;
}

/// What one op of the callee adds to the caller's frame. Nothing if that has no known bound.
Bytes addedBytes(Operation *op, Operation *call, Operation *caller, Operation *callee,
                 const mlir::DataLayout &layout) {
  const bool runsOnce = op->getBlock() == &entryOf(callee);
  if (passes::isAlloca(op))
    return runsOnce && !op->hasAttr("inalloca") && isSequential(call, caller)
               ? passes::allocatedBytes(op, layout)
               : std::nullopt;
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::UnrankedMemRefType>))
    return runsOnce && call->getBlock() == &entryOf(caller) ? Bytes(descriptorBytes) : std::nullopt;
  return copiedBytes(op, layout);
}

/// Whether a call of `from` can lead to code that the call graph does not show.
bool reachesUnknownCode(CallGraph &graph, Node &from) {
  llvm::SetVector<Node *> reached;
  reached.insert(&from);
  for (std::size_t index = 0; index < reached.size(); ++index)
    for (const Edge &edge : graph.edges(*reached[index])) {
      if (edge.ordersVisits())
        reached.insert(edge.target);
      else if (edge.kind == EdgeKind::call)
        return true;
    }
  return false;
}

/// How much the function's frame may grow.
std::uint64_t roomIn(passes::Program &program, Operation *function) {
  CallGraph &graph = CallGraph::of(program);
  Node *node = graph.nodeOf(function);
  if (!node || graph.isRecursive(graph.component(*node)))
    return 0;
  if (!reachesUnknownCode(graph, *node))
    return maxBytes;
  std::uint64_t room = maxBytes;
  for (Node *ancestor : graph.withAncestors({node})) {
    const passes::callgraph::Users &users = graph.users(*ancestor);
    const auto takesAddress = [](const auto &use) { return use.edge->kind == EdgeKind::reference; };
    if (users.someNotParsed || llvm::any_of(users.uses, takesAddress))
      return 0;
    if (ancestor->name != "main" && isExported(ancestor->op))
      room = maxBytesIfReentered;
  }
  return room;
}

/// A body of several blocks ends the entry block at the call. An alloca below it is then dynamic,
/// and `stackrestore` frees those.
bool exposesAllocas(Operation *call, Operation *caller, Operation *callee) {
  const auto below = llvm::make_range(call->getIterator(), call->getBlock()->end());
  return call->getBlock() == &entryOf(caller) && !callee->getRegion(0).hasOneBlock() &&
         llvm::any_of(below, [](Operation &op) { return passes::isAlloca(&op); }) &&
         llvm::any_of(caller->getRegion(0).getOps(),
                      [](Operation &op) { return isNamed(&op, {"llvm.intr.stackrestore"}); });
}

} // namespace

bool fitsInFrame(passes::Program &program, Operation *call, Operation *caller, Operation *callee) {
  const mlir::DataLayout layout = mlir::DataLayout::closest(callee);
  std::uint64_t total = 0;
  callee->getRegion(0).walk([&](Operation *op) {
    total = llvm::SaturatingAdd(total,
                                addedBytes(op, call, caller, callee, layout).value_or(UINT64_MAX));
  });
  return !exposesAllocas(call, caller, callee) &&
         (total == 0 || (total <= maxBytes && total <= roomIn(program, caller)));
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
