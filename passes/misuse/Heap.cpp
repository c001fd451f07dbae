#include "passes/common/Library.h"
#include "passes/misuse/Run.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace irlens::passes::misuse {

/// The threads of a kernel all get the same workgroup memory, and none of them frees it.
static bool isOfAllThreads(mlir::Value result, mlir::Operation *function) {
  const auto type = llvm::dyn_cast<mlir::BaseMemRefType>(result.getType());
  mlir::Operation *op = result.getDefiningOp();
  if (!type || !type.getMemorySpace() || op->getName().getDialectNamespace() == "gpu")
    return false;
  const auto space = llvm::dyn_cast<mlir::gpu::AddressSpaceAttr>(type.getMemorySpace());
  return (space && space.getValue() == mlir::gpu::AddressSpace::Workgroup) ||
         runsInParallel(function) || op->getParentOfType<mlir::gpu::LaunchOp>();
}

Datum Run::allocate(mlir::Value result, bool isHeap, bool isWritten, Memory &memory) {
  const Visit site{result.getDefiningOp(), frame};
  const auto isZero = [](const Datum &size) { return size.isNumber() && size.number == 0; };
  const bool isEmpty = llvm::isa<mlir::BaseMemRefType>(result.getType()) &&
                       llvm::any_of(dataOf(site.op->getOperands()), isZero);
  Datum address = foreign(result);
  ++address.object;
  address.isNonNull = true;
  memory.allocate(address.object, isWritten || isEmpty);
  if (isOfAllThreads(result, frame->body->function))
    memory.share(address);
  if (isHeap)
    allocations[address.object] = {address, site, site, isCertain()};
  return address;
}

void Run::free(mlir::Operation *op, mlir::Value address, Memory &memory) {
  const Datum datum = datumOf(address);
  const auto allocation = allocations.find(datum.object);
  if (!datum.isAddress() || (isOwn(datum.object) && allocation == allocations.end()))
    return;
  const bool reallocates = llvm::any_of(op->getResultTypes(), isFollowed);
  const bool isOnBehalf = allocation == allocations.end()
                              ? datum.object < frame->firstObject
                              : !allocation->second.heldAt.frame->call.op;
  outcome.frees |= !reallocates && isOnBehalf;
  freed.push_back(datum);
  // A view of a memref has the address that was allocated, but a pointer has only its own.
  if (!datum.isStart && !llvm::isa<mlir::BaseMemRefType>(address.getType())) {
    memory.share(datum);
    return memory.doubt(datum.object);
  }
  if (const Object &object = memory[datum.object]; object.life == Object::Life::freed)
    return sight(Fault::doubleFree, {op, frame}, datum, address, object.freedAt);
  if (thorough)
    outcome.soundAccesses.insert(op);
  memory.free(datum.object, {op, frame});
}

// An allocation is taken to succeed, which is one way for it to run.
void Run::callLibrary(mlir::Operation *op, const HeapCall &call, Memory &memory) {
  const Datum old = call.freed ? datumOf(call.freed) : Datum{.kind = Datum::Kind::null};
  const bool isWritten =
      call.isWritten || (old.kind != Datum::Kind::null && !memory[old.object].isUnwritten());
  if (old.isAddress()) {
    if (call.allocated)
      memory.read(old.object, std::nullopt);
    free(op, call.freed, memory);
  }
  if (call.allocated)
    bind(call.allocated, allocate(call.allocated, /*isHeap=*/true, isWritten, memory));
}

/// `bufferization.dealloc` frees each buffer once, if a condition of it holds and it is not
/// retained. Its results say which retained buffers were spared.
void Run::deallocate(mlir::Operation *op, Memory &memory) {
  auto dealloc = llvm::cast<mlir::bufferization::DeallocOp>(op);
  const Data retained = dataOf(dealloc.getRetained());
  Data spared(retained.size(), Datum::of(0));
  llvm::SmallDenseSet<ObjectId> done;
  outcome.steps += retained.size() * dealloc.getMemrefs().size() / 8;
  for (const auto [memref, flag] : llvm::zip(dealloc.getMemrefs(), dealloc.getConditions())) {
    const Datum address = datumOf(memref);
    const Datum condition = datumOf(flag);
    if (condition.isNumber() && condition.number == 0)
      continue;
    inputs.noteBranchOn(condition.inputs);
    // An address of unknown origin may be any other, but for one that has not got out of sight.
    const auto isPrivate = [&](const Datum &each) { return !memory[each.object].isShared; };
    bool isRetained = false;
    bool isSure = condition.isNumber();
    for (const auto [other, result] : llvm::zip(retained, spared)) {
      const bool isSame = other.object == address.object;
      if (!isSame && ((isOwn(other.object) && isOwn(address.object)) || isPrivate(other) ||
                      isPrivate(address)))
        continue;
      isRetained |= isSame;
      isSure = false;
      if (isSame && condition.isNumber())
        result = condition;
      else if (!result.isNumber() || result.number == 0)
        result = Datum::unknown(result.inputs | condition.inputs);
    }
    if (isRetained || done.contains(address.object))
      continue;
    if (isSure) {
      done.insert(address.object);
      free(op, memref, memory);
    } else {
      outcome.loss.ofFrees = true;
      memory.doubt(address.object);
    }
  }
  bindAll(op->getResults(), spared);
}

void Run::hold(const Datum &address, Visit site, const Memory &memory) {
  if (!address.isAddress())
    return;
  if (isAggregate(address.origin.getType()))
    for (const Cell &member : memory[address.object].cells)
      hold(member.datum, site, memory);
  const auto found = allocations.find(address.object);
  if (found == allocations.end())
    return;
  for (const Frame *outer = found->second.heldAt.frame->call.frame; outer;
       outer = outer->call.frame)
    if (outer == site.frame)
      found->second.heldAt = site;
}

bool Run::hasDoubts() const {
  const auto &lost = outcome.loss.addresses;
  const auto isLost = [&](const Datum &address) { return lost.contains(address.object); };
  const auto mayBeJoined = [&](const Datum &address) {
    return !lost.empty() && !isOwn(address.object) && !isOpenArgument(address);
  };
  const auto mayLeak = [&](const auto &entry) {
    return isLost(entry.second.address) &&
           (outcome.frees || entry.second.heldAt.frame->facts->frees);
  };
  return outcome.loss.ofFrees || llvm::any_of(freed, isLost) || llvm::any_of(freed, mayBeJoined) ||
         llvm::any_of(allocations, mayLeak);
}

void Run::findLeaks(const Memory &memory) {
  const Frame *top = &frames.front();
  for (auto &[object, allocation] : allocations) {
    const Visit site = allocation.heldAt;
    const bool isResponsible = site.frame->facts->frees || (site.frame == top && outcome.frees);
    if (memory[object].life != Object::Life::live || memory[object].isShared || !isResponsible)
      continue;
    mlir::Value name;
    for (const mlir::Value result : site.op->getResults())
      if (result == allocation.address.origin || site.op->getNumResults() == 1)
        name = isFollowed(result.getType()) ? result : name;
    const bool hadLostPath = std::exchange(hasLostPath, hasLostPath || !allocation.isCertain);
    sight(Fault::leak, site, allocation.address, name, site);
    hasLostPath = hadLostPath;
  }
  for (Sighting &sighting : outcome.sightings)
    if (sighting.fault == Fault::leak)
      sighting.use = lastReturn;
}

} // namespace irlens::passes::misuse
