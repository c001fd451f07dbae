#include "passes/escape/Links.h"
#include "passes/memory/Library.h"
#include "passes/misuse/Run.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/SaveAndRestore.h"

namespace irlens::passes::misuse {
namespace {

constexpr unsigned deepestCall = 12;

/// Constructors fill these, and following each one would cost more than all else.
bool isAggregateOnStack(const Datum &address) {
  auto alloca = address.origin.getDefiningOp<mlir::LLVM::AllocaOp>();
  return alloca && isAggregate(alloca.getElemType());
}

} // namespace

Run::Meeting Run::enter(const access::Body &body, Site call, Edge entry) {
  const llvm::SaveAndRestore inFrame(
      frame, &std::as_const(frames.emplace_back(
                 Frame{&body, &FunctionFacts::of(program, body), call, entry.values, nextObject})));
  Meeting returned;
  runRegion(body.function->getRegion(0), std::move(entry), [&](mlir::Operation *last, Path path) {
    if (!last || !(last->hasTrait<mlir::OpTrait::ReturnLike>() ||
                   last->getName().getStringRef() == "gpu.return")) {
      hasLostPath = true;
      return;
    }
    Edge edge{std::move(path), dataOf(last->getOperands())};
    if (!call.op) {
      lastReturn = last;
      for (const Datum &result : std::exchange(edge.values, {}))
        edge.path.memory.share(result);
    }
    meet(returned, std::move(edge));
  });
  return returned;
}

Run::Interest Run::interestIn(mlir::Operation *op, const access::Body &callee,
                              const Memory &memory) {
  const auto isAtStake = [&](const Datum &datum) {
    const Object &object = memory[datum.object];
    return datum.isAddress() && (object.life == Object::Life::freed ||
                                 (!object.isShared && allocations.contains(datum.object)));
  };
  bool isGivenAddress = false;
  bool isGivenUnwritten = false;
  for (const Datum &argument : dataOf(op->getOperands())) {
    if (!argument.isAddress())
      continue;
    const Object &object = memory[argument.object];
    if (isAtStake(argument) ||
        (object.isUnwritten() && llvm::isa<mlir::BaseMemRefType>(argument.origin.getType())) ||
        llvm::any_of(object.cells, [&](const Cell &cell) { return isAtStake(cell.datum); }))
      return Interest::needed;
    isGivenAddress = true;
    isGivenUnwritten |= object.isUnwritten() && !isAggregateOnStack(argument);
  }
  if ((isGivenAddress && usesHeap(program, callee, freesArgument)) ||
      usesHeap(program, callee, returnsAllocation))
    return Interest::needed;
  return thorough || isGivenUnwritten || usesHeap(program, callee, allocatesOrFrees)
             ? Interest::some
             : Interest::none;
}

std::optional<bool> Run::follow(mlir::Operation *op, const access::Body &callee, bool isNeeded,
                                Path &path) {
  unsigned depth = 0;
  for (const Frame *outer = frame; outer; outer = outer->call.frame)
    if (outer->body == &callee || ++depth == deepestCall)
      return std::nullopt;
  // The first call of a function pays for itself, so that a small caller can follow a larger one.
  const std::size_t ops = FunctionFacts::of(program, callee).ops;
  const std::size_t grant =
      isNeeded && entered.insert(&callee).second ? std::min(8 * ops, grantBudget) : 0;
  grantBudget -= grant;
  calleeBudget += grant;
  const std::size_t start = outcome.steps;
  const std::size_t budget = isNeeded ? calleeBudget : spareLimit - std::min(spareLimit, start);
  if (budget < ops)
    return std::nullopt;

  Edge entry{std::move(path), dataOf(llvm::cast<mlir::CallOpInterface>(op).getArgOperands())};
  const Memory before = entry.path.memory;
  for (const auto [position, argument] : llvm::enumerate(entry.values))
    if (argument.isAddress() &&
        (callee.parameter(position) == access::none || callee.copiesArgument(position)))
      entry.path.memory.share(std::exchange(argument, {}));
  const bool isOutermost = !frame->call.op;
  const std::size_t outerLimit =
      isOutermost ? std::exchange(limit, start + budget) : (limit += grant);
  const bool hadLostPath = hasLostPath;
  Meeting returned = enter(callee, {op, frame}, std::move(entry));
  const bool failed = isOverBudget() || hasLostPath;
  if (isOutermost) {
    const std::size_t spent = outcome.steps - start;
    limit = outerLimit + spent;
    calleeBudget -= isNeeded ? std::min(calleeBudget, spent) : 0;
  }
  if (failed) {
    hasLostPath = hadLostPath;
    returned = {};
    path = {before, token};
    return std::nullopt;
  }
  if (!resume(op, returned, path))
    return false;
  for (const Datum &result : dataOf(op->getResults()))
    hold(result, {op, frame});
  return true;
}

bool Run::call(mlir::Operation *op, Path &path) {
  if (const std::optional<memory::HeapCall> heapCall = memory::heapCallOf(program, op)) {
    callLibrary(op, *heapCall, path.memory);
    return true;
  }
  const mlir::SymbolRefAttr symbol = calledSymbol(op);
  const llvm::StringRef name = symbol ? symbol.getLeafReference().getValue() : "";
  const access::Callee callee = access::Links::of(program).calleeOf(op);
  if (!callee.body && memory::neverReturnsByName(name))
    return halt();
  if (returnsTwiceByName(name) ||
      (callee.declaration && hasLlvmAttribute(callee.declaration, "returns_twice"))) {
    hasLostPath = true;
    return false;
  }
  if (callee.body) {
    const Interest interest = interestIn(op, *callee.body, path.memory);
    if (const auto goesOn = interest == Interest::none
                                ? std::nullopt
                                : follow(op, *callee.body, interest == Interest::needed, path))
      return *goesOn;
    if (!callee.body->graph.isReachable(callee.body->graph.exitNode()))
      return halt();
  }
  const bool isExternal = callee.declaration && !callee.defaultBody;
  if (isExternal &&
      (callee.declaration->hasAttr("noreturn") || hasLlvmAttribute(callee.declaration, "noreturn")))
    return halt();
  isAssumed |= !isExternal;
  shareAllIn(op, path.memory);
  path.memory.clobber();
  // Every call of one external function gives the same, which holds even if it is pure.
  for (const mlir::OpResult result : op->getOpResults())
    bind(result, isExternal ? input(callee.declaration, result.getResultNumber(),
                                    Input::Source::outside, result)
                            : Datum());
  return true;
}

// An allocation is taken to succeed, which is one way for it to run.
void Run::callLibrary(mlir::Operation *op, const memory::HeapCall &call, Memory &memory) {
  if (const Datum old = call.freed ? datumOf(call.freed) : Datum(); old.isAddress()) {
    if (call.allocated)
      memory.read(old.object, std::nullopt);
    free(op, call.freed, memory);
  }
  if (call.allocated)
    bind(call.allocated, allocate(call.allocated, /*isHeap=*/true, call.isWritten, memory));
}

bool Run::launchKernel(mlir::Operation *op, Memory &memory) {
  auto launch = llvm::cast<mlir::gpu::LaunchFuncOp>(op);
  mlir::Operation *kernel = program.lookup(op, launch.getKernel()).op;
  ParsedUnit *unit = kernel ? program.unitOf(kernel) : nullptr;
  const access::Body *body =
      unit ? access::UnitBodies::of(program, *unit).byScope.lookup(kernel) : nullptr;
  if (!body)
    return false;
  const mlir::OperandRange arguments = launch.getKernelOperands();
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    const Datum address = datumOf(argument);
    const access::Index root = body->parameter(position);
    if (!address.isAddress())
      continue;
    if (root == access::none || body->uses[root].isLent()) {
      memory.share(address);
    } else if (!body->uses[root].events.empty()) {
      check(op->getOpOperand(arguments.getBeginOperandIndex() + position), std::nullopt,
            /*reads=*/false, memory);
      write(op, address, std::nullopt, {}, memory);
    }
  }
  memory.clobber();
  bindAll(op->getResults(), {});
  return true;
}

void Run::hold(const Datum &address, Site site) {
  const auto found = address.isAddress() ? allocations.find(address.object) : allocations.end();
  if (found == allocations.end())
    return;
  for (const Frame *outer = found->second.heldAt.frame->call.frame; outer;
       outer = outer->call.frame)
    if (outer == site.frame)
      found->second.heldAt = site;
}

void Run::findLeaks(const Memory &memory) {
  const Frame *top = &frames.front();
  for (auto &[object, allocation] : allocations) {
    const Site site = allocation.heldAt;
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
