#include "passes/bufferization/Causes.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

namespace irlens::passes::bufferization {

/// Notes are attributes such as `C_7[READ: 0]` and `W_2[NOT-WRITABLE: bbArg 1]`.
void Conflicts::takeFrom(mlir::Operation *op) {
  llvm::SmallVector<mlir::NamedAttribute> others;
  bool hasNotes = false;
  for (const mlir::NamedAttribute attribute : op->getRawDictionaryAttrs()) {
    llvm::StringRef name = attribute.getName();
    std::uint64_t id = 0;
    if (!(name.consume_front("C_") || name.consume_front("W_")) || name.consumeInteger(10, id) ||
        !name.consume_front("[")) {
      others.push_back(attribute);
      continue;
    }
    hasNotes = true;
    const bool isRead = name.consume_front("READ: ");
    unsigned operand = 0;
    if ((isRead || name.consume_front("CONFL-WRITE: ")) && !name.consumeInteger(10, operand) &&
        operand < op->getNumOperands())
      (isRead ? all[id].read : all[id].write) = &op->getOpOperand(operand);
  }
  if (hasNotes)
    op->setDiscardableAttrs(others);
}

Causes::Causes(const mlir::bufferization::OneShotAnalysisState &state, const Conflicts &conflicts)
    : state(state) {
  for (const Conflicts::Conflict &conflict : llvm::make_second_range(conflicts.all)) {
    if (!conflict.write || !conflict.read)
      continue;
    // A write that is out of place takes part in no conflict but the one that decided it.
    if (!state.isInPlace(*conflict.write))
      byWrite.try_emplace(conflict.write, conflict);
    else
      byBuffers.try_emplace({bufferOf(conflict.write->get()), bufferOf(conflict.read->get())},
                            conflict);
  }
}

unsigned Causes::bufferOf(mlir::Value tensor) {
  if (const auto known = buffers.find(tensor); known != buffers.end())
    return known->second;
  const unsigned number = readOnly.size();
  readOnly.emplace_back();
  state.applyOnAliases(tensor, [&](mlir::Value alias) {
    buffers[alias] = number;
    if (!readOnly.back() && !state.isWritable(alias))
      readOnly.back() = alias;
  });
  return buffers[tensor] = number;
}

mlir::Operation *Causes::parallelOpAround(mlir::OpOperand &operand) const {
  if (!state.getOptions().checkParallelRegions)
    return nullptr;
  for (mlir::Region *region = operand.getOwner()->getParentRegion(); region;
       region = region->getParentRegion())
    if (auto parent = state.getOptions().dynCastBufferizableOp(region->getParentOp());
        parent && parent.isParallelRegion(region->getRegionNumber()))
      return parent;
  return nullptr;
}

/// Whether `a` is done before `b` starts, in some block that holds both.
static bool precedes(mlir::Operation *a, mlir::Operation *b) {
  for (; a && a->getBlock(); a = a->getParentOp())
    if (mlir::Operation *other = a->getBlock()->findAncestorOpInBlock(*b))
      return a != other && a->isBeforeInBlock(other);
  return false;
}

/// MLIR notes whichever read its hash table gives first. Any read of the whole of the same value
/// after the write conflicts too, and the first of those is the same in every run.
mlir::Operation *Causes::firstRead(const Conflicts::Conflict &conflict) const {
  mlir::Operation *first = nullptr;
  for (mlir::OpOperand &use : conflict.read->get().getUses()) {
    mlir::Operation *user = use.getOwner();
    if (!llvm::isa<mlir::SubsetOpInterface>(user) && precedes(conflict.write->getOwner(), user) &&
        state.bufferizesToMemoryRead(use) && (!first || precedes(user, first)))
      first = user;
  }
  return first ? first : conflict.read->getOwner();
}

void Causes::explain(mlir::OpOperand &operand, Decision &decision) {
  const auto blame = [&](const Conflicts::Conflict &conflict) {
    decision.cause = Cause::conflict;
    decision.write = conflict.write->getOwner();
    decision.read = firstRead(conflict);
  };
  if (const auto own = byWrite.find(&operand); own != byWrite.end())
    return blame(own->second);

  // In place, the operand would join its buffer to those of its results.
  const unsigned source = bufferOf(operand.get());
  llvm::SmallVector<unsigned> results;
  for (const mlir::bufferization::AliasingValue &alias : state.getAliasingValues(operand))
    results.push_back(bufferOf(alias.value));
  for (const unsigned result : results)
    for (const std::pair sides : {std::pair(result, source), std::pair(source, result)})
      if (const auto found = byBuffers.find(sides); found != byBuffers.end() && source != result)
        return blame(found->second);

  decision.readOnly = readOnly[source];
  for (const unsigned result : results)
    decision.readOnly = decision.readOnly ? decision.readOnly : readOnly[result];
  if (decision.readOnly)
    decision.cause = Cause::notWritable;
  else if ((decision.parallel = parallelOpAround(operand)))
    decision.cause = Cause::parallel;
  else
    decision.cause = Cause::unexplained;
}

} // namespace irlens::passes::bufferization
