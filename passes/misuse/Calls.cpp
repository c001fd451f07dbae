#include "passes/common/Library.h"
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

/// Whether what a library function finds at these addresses is not the program's to decide.
bool readsOutside(llvm::ArrayRef<Datum> arguments) {
  const auto isOutside = [&](const Datum &each) {
    mlir::Operation *maker = each.origin ? each.origin.getDefiningOp() : nullptr;
    const auto isSame = [&](const Datum &other) { return other.object == each.object; };
    return each.isAddress() && !isOwn(each.object) && !(maker && addressedSymbol(maker)) &&
           llvm::count_if(arguments, isSame) == 1;
  };
  return llvm::any_of(arguments, isOutside);
}

} // namespace

Run::Meeting Run::enter(const access::Body &body, Visit call, Edge entry) {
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
  // A result may be another name for an argument that is freed later.
  const bool mayGiveBack = isGivenAddress && llvm::any_of(op->getResultTypes(), mayHoldAddress);
  if ((isGivenAddress && usesHeap(program, callee, freesArgument)) ||
      (mayGiveBack &&
       (frames.front().facts->frees || usesHeap(program, *frames.front().body, freesArgument))) ||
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
  const bool failed = mustStop() || hasLostPath;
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
    hold(result, {op, frame}, path.memory);
  return true;
}

bool Run::call(mlir::Operation *op, Path &path) {
  const mlir::SymbolRefAttr symbol = calledSymbol(op);
  const llvm::StringRef name = symbol ? symbol.getLeafReference().getValue() : "";
  if (const std::optional<HeapCall> heapCall = heapCallOf(program, op)) {
    if (const auto borrower = borrowerNamed(name); borrower && !lend(op, *borrower, path.memory))
      return false;
    callLibrary(op, *heapCall, path.memory);
    return true;
  }
  const access::Callee callee = access::Links::of(program).calleeOf(op);
  if (!callee.body && neverReturnsByName(name))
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
  return callUnfollowed(op, callee, name, path.memory);
}

bool Run::callUnfollowed(mlir::Operation *op, const access::Callee &callee, llvm::StringRef name,
                         Memory &memory) {
  const bool isExternal = callee.declaration && !callee.defaultBody;
  if (isExternal &&
      (callee.declaration->hasAttr("noreturn") || hasLlvmAttribute(callee.declaration, "noreturn")))
    return halt();
  isAssumed |= !isExternal || (op->use_empty() && mayNotReturnByName(name));
  const std::optional<Borrower> borrower = isExternal ? borrowerNamed(name) : std::nullopt;
  if (!borrower)
    shareAllIn(op, memory);
  else if (!lend(op, *borrower, memory))
    return false;
  memory.clobber();

  const Data arguments = dataOf(op->getOperands());
  if (borrower && borrower->returnsFirst && !arguments.empty() && op->getNumResults() == 1 &&
      op->getResult(0).getType() == op->getOperand(0).getType()) {
    bind(op->getResult(0), arguments.front());
    return true;
  }
  if (!isExternal || (borrower && !readsOutside(arguments))) {
    bindAll(op->getResults(), {});
    return true;
  }
  // Every call of one external function gives the same, which holds even if it is pure. Of two
  // different questions, that is a guess.
  const bool isOther = firstCalls.try_emplace(callee.declaration, op).first->second != op;
  for (const mlir::OpResult result : op->getOpResults()) {
    const Datum given =
        input(callee.declaration, result.getResultNumber(), Input::Source::outside, result);
    if (given.isNumber() && given.number < leastResultOf(name))
      return halt();
    isAssumed |= isOther && !arguments.empty() && given.kind != Datum::Kind::unknown;
    bind(result, given);
  }
  return true;
}

bool Run::lend(mlir::Operation *op, const Borrower &borrower, Memory &memory) {
  const mlir::OperandRange arguments = llvm::cast<mlir::CallOpInterface>(op).getArgOperands();
  const Datum count = arguments.empty() ? Datum() : datumOf(arguments.back());
  const unsigned touches = borrower.isCounted && count.number == 0 ? 0 : borrower.touches;
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    const Datum address = datumOf(argument);
    const bool isTouched = position < 2 && (touches >> position & 1) != 0;
    if (isTouched && address.kind == Datum::Kind::null)
      return halt();
    if (!address.isAddress())
      continue;
    if (isTouched)
      check(op->getOpOperand(arguments.getBeginOperandIndex() + position), std::nullopt,
            /*reads=*/false, memory);
    memory.read(address.object, std::nullopt);
    if (borrower.mayWrite)
      write(op, address, std::nullopt, {}, memory);
  }
  return true;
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

} // namespace irlens::passes::misuse
