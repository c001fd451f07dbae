#include "passes/misuse/Functions.h"

#include "passes/common/Library.h"
#include "passes/escape/Links.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"

namespace irlens::passes::misuse {
namespace {

struct UnitFacts {
  std::map<const access::Body *, FunctionFacts> byBody;
};

bool namesArgument(const access::Body &body, const access::Touch &touch) {
  return llvm::any_of(body.bases[touch.base].roots, [&](access::Index root) {
    return body.bases[root].kind == access::Base::Kind::argument;
  });
}

void addCall(const access::Body &body, access::Index index, FunctionFacts &facts) {
  const access::Event &event = body.events[index];
  const bool isGivenArgument = llvm::any_of(body.touchesOf(event), [&](const access::Touch &touch) {
    return namesArgument(body, touch);
  });
  const bool isReturned = llvm::any_of(event.op->getOpResults(), [&](mlir::OpResult result) {
    const auto base = body.callResults.find({index, result.getResultNumber()});
    return base != body.callResults.end() && body.uses[base->second].isReturned;
  });
  const std::optional<HeapCall> call = heapCallByName(event.op);
  facts.frees |= call && !call->allocated;
  for (const auto &[use, applies] :
       {std::pair(allocatesOrFrees, true), std::pair(freesArgument, isGivenArgument),
        std::pair(returnsAllocation, isReturned)}) {
    facts.usesHeap[use] |= applies && call;
    if (applies)
      facts.calls[use].push_back(event.op);
  }
}

void addEvents(const access::Body &body, FunctionFacts &facts) {
  for (const auto [index, event] : llvm::enumerate(body.events)) {
    if (event.kind == access::Event::Kind::call)
      addCall(body, index, facts);
    if (event.kind != access::Event::Kind::effects)
      continue;
    const llvm::StringRef name = event.op->getName().getStringRef();
    if (name == "bufferization.dealloc")
      facts.frees = facts.usesHeap[freesArgument] = true;
    facts.launches |= name == "gpu.launch_func";
    for (const access::Touch &touch : body.touchesOf(event))
      if (touch.use.frees && llvm::isa<mlir::BaseMemRefType>(touch.operand->get().getType())) {
        facts.frees |= !touch.use.reads;
        facts.usesHeap[freesArgument] |= namesArgument(body, touch);
      }
  }
  facts.usesHeap[allocatesOrFrees] |= facts.frees;
  for (const auto [base, uses] : llvm::zip(body.bases, body.uses))
    if (base.kind == access::Base::Kind::heap && isFollowed(base.value.getType())) {
      facts.usesHeap[allocatesOrFrees] = true;
      facts.usesHeap[returnsAllocation] |= uses.isReturned;
    }
}

bool usesHeapWithin(Program &program, const access::Body &body, HeapUse use, unsigned calls) {
  struct Known {
    llvm::DenseMap<std::tuple<const access::Body *, unsigned, unsigned>, bool> answers;
  };
  const FunctionFacts &facts = FunctionFacts::of(program, body);
  if (facts.usesHeap[use] || calls == 0)
    return facts.usesHeap[use];
  auto &answers = program.caches().get<Known>(DependsOn::program(program)).answers;
  if (const auto found = answers.find({&body, use, calls}); found != answers.end())
    return found->second;
  const bool uses = llvm::any_of(facts.calls[use], [&](mlir::Operation *call) {
    const access::Body *callee = access::Links::of(program).calleeOf(call).body;
    return callee && usesHeapWithin(program, *callee, use, calls - 1);
  });
  return answers[{&body, use, calls}] = uses;
}

bool isStoredBeforeLoads(mlir::LLVM::AllocaOp variable) {
  // Keeps a function of many variables and many blocks linear.
  constexpr std::size_t mostBlocks = 512;
  llvm::SmallDenseMap<mlir::Block *, mlir::Operation *> firstAccesses;
  for (mlir::Operation *user : variable->getUsers()) {
    if (onlyInspects(user))
      continue;
    auto load = llvm::dyn_cast<mlir::LLVM::LoadOp>(user);
    auto store = llvm::dyn_cast<mlir::LLVM::StoreOp>(user);
    const mlir::Value moved = load ? load.getResult() : store ? store.getValue() : mlir::Value();
    if (!moved || moved == variable || moved.getType() != variable.getElemType() ||
        user->getParentRegion() != variable->getParentRegion())
      return false;
    mlir::Operation *&first = firstAccesses[user->getBlock()];
    if (!first || user->isBeforeInBlock(first))
      first = user;
  }
  // The blocks at whose start a value is needed.
  llvm::SmallSetVector<mlir::Block *, 16> live;
  for (const auto &[block, first] : firstAccesses)
    if (llvm::isa<mlir::LLVM::LoadOp>(first))
      live.insert(block);
  const std::size_t limit = live.size() + mostBlocks;
  for (std::size_t done = 0; done < live.size(); ++done) {
    if (live[done] == variable->getBlock() || done == limit)
      return false;
    for (mlir::Block *before : live[done]->getPredecessors())
      if (!firstAccesses.contains(before))
        live.insert(before);
  }
  return true;
}

} // namespace

BlockOrder::BlockOrder(mlir::Region &region) {
  bool goesBack = false;
  for (mlir::Block *block : llvm::ReversePostOrderTraversal<mlir::Block *>(&region.front())) {
    ranks.try_emplace(block, ranks.size());
    goesBack |= llvm::any_of(block->getSuccessors(),
                             [&](mlir::Block *next) { return ranks.contains(next); });
  }
  if (goesBack)
    loops = std::make_unique<mlir::CFGLoopInfo>(mlir::DominanceInfo().getDomTree(&region));
}

FunctionFacts &FunctionFacts::of(Program &program, const access::Body &body) {
  auto &byBody = program.unitOf(body.function)->caches.get<UnitFacts>(DependsOn::owner()).byBody;
  const auto [entry, isNew] = byBody.try_emplace(&body);
  if (isNew) {
    body.function->walk([&facts = entry->second](mlir::Operation *) { ++facts.ops; });
    addEvents(body, entry->second);
  }
  return entry->second;
}

const BlockOrder &FunctionFacts::orderOf(mlir::Region &region) {
  return orders.try_emplace(&region, region).first->second;
}

llvm::ArrayRef<mlir::Value> FunctionFacts::addressesOutOf(const mlir::CFGLoop *loop) {
  const auto [entry, isNew] = leaving.try_emplace(loop);
  if (!isNew)
    return entry->second;
  const auto isOutside = [&](mlir::Operation *user) {
    return !loop->contains(
        loop->getHeader()->getParent()->findAncestorBlockInRegion(*user->getBlock()));
  };
  const auto add = [&, &found = entry->second](mlir::ValueRange values) {
    for (const mlir::Value value : values)
      if (mayHoldAddress(value.getType()) && llvm::any_of(value.getUsers(), isOutside))
        found.push_back(value);
  };
  for (mlir::Block *block : loop->getBlocks()) {
    add(block->getArguments());
    for (mlir::Operation &op : *block)
      add(op.getResults());
  }
  return entry->second;
}

bool FunctionFacts::isWrittenFirst(mlir::Value address) {
  auto variable = address.getDefiningOp<mlir::LLVM::AllocaOp>();
  if (!variable)
    return false;
  const auto [entry, isNew] = writtenFirst.try_emplace(address);
  return isNew ? entry->second = isStoredBeforeLoads(variable) : entry->second;
}

bool usesHeap(Program &program, const access::Body &body, HeapUse use) {
  return usesHeapWithin(program, body, use, use == allocatesOrFrees ? 2 : 8);
}

bool isAggregate(mlir::Type type) {
  return llvm::isa<mlir::LLVM::LLVMStructType, mlir::LLVM::LLVMArrayType>(type);
}

bool isFollowed(mlir::Type type) {
  return llvm::isa<mlir::MemRefType, mlir::UnrankedMemRefType, mlir::LLVM::LLVMPointerType>(type);
}

} // namespace irlens::passes::misuse
