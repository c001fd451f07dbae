#include "passes/alloca/Lifetime.h"

#include "passes/common/Foreign.h"
#include "passes/compat/Support.h"
#include "passes/escape/Links.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/OpDefinition.h"

namespace irlens::passes {
namespace {

using mlir::Operation;

/// Keeps a loop with many allocas linear. Past it, a lifetime is not known to end.
constexpr std::size_t mostOpsSearched = 4096;

Operation *markerOf(Operation *alloca, Fact marks) {
  const auto users = alloca->getUsers();
  const auto found = llvm::find_if(users, [&](Operation *user) { return has(user, marks); });
  return found == users.end() ? nullptr : *found;
}

} // namespace

struct Lifetimes::Impl {
  Impl(Program &program, ParsedUnit &unit, Loops &loops)
      : program(program), unit(unit), loops(loops) {}

  /// Whether an op that `isScope` accepts is left before the alloca runs again.
  bool isInScope(Operation *alloca, llvm::function_ref<bool(Operation *)> isScope) {
    for (Operation *op = alloca->getParentOp(); op && !loops.around(alloca, op);
         op = op->getParentOp())
      if (isScope(op))
        return true;
    return false;
  }

  bool releases(Operation *op, Operation *alloca) {
    if (op->getNumOperands() == 0)
      return false;
    const Facts facts = factsOf(op);
    Operation *source = op->getOperands().back().getDefiningOp();
    if (facts.has(Fact::endsLifetime))
      return source == alloca;
    return facts.has(Fact::restoresStack) && source && has(source, Fact::savesStack) &&
           dominance.hasSSADominance(source->getBlock()) &&
           dominance.properlyDominates(source, alloca);
  }

  /// Whether every path on which the memory is live releases it before the alloca runs again.
  bool isReleasedOnEveryPath(Operation *alloca) {
    llvm::SmallVector<Operation *> pending = {alloca->getNextNode()};
    for (Operation *user : alloca->getUsers())
      if (has(user, Fact::startsLifetime))
        pending.push_back(user);
    llvm::SmallPtrSet<mlir::Block *, 16> entered;
    std::size_t steps = 0;
    while (!pending.empty()) {
      Operation *op = pending.pop_back_val();
      if (!op || op->getParentRegion() != alloca->getParentRegion())
        return false;
      mlir::Block *block = op->getBlock();
      for (; op && !releases(op, alloca); op = op->getNextNode())
        if (op == alloca || ++steps > mostOpsSearched)
          return false;
      if (op)
        continue;
      // The region ends here, and a loop around it may enter it again.
      if (block->getNumSuccessors() == 0 && !isOwnScope(block->getParentOp()))
        return false;
      for (mlir::Block *next : block->getSuccessors())
        if (entered.insert(next).second)
          pending.push_back(next->empty() ? nullptr : &next->front());
    }
    return true;
  }

  /// The memory is really gone by the next iteration, wherever its address went.
  bool endsWithIteration(Operation *alloca) {
    // A `cir.alloca` with a size is C's `alloca()`, which lasts as long as the function.
    const bool isLexical = alloca->getNumOperands() == 0 || dialectOf(alloca) != "cir";
    return (isLexical &&
            isInScope(alloca, [](Operation *op) { return has(op, Fact::allocaScope); })) ||
           isReleasedOnEveryPath(alloca);
  }

  /// MLIR ends a `memref.alloca` with the body of `scf.for` and its kin, so no function that is
  /// given the address may keep it. The lowered loop frees nothing, though, so a program that is
  /// seen to keep the address does work.
  bool forbidsKeeping(Operation *alloca) {
    return alloca->getName().getDialectNamespace() == "memref" &&
           isInScope(alloca, [](Operation *op) {
             return op->hasTrait<mlir::OpTrait::AutomaticAllocationScope>();
           });
  }

  access::Index rootOf(const access::Body &body, Operation *alloca) {
    if (indexed.insert(&body).second)
      for (const auto [index, base] : llvm::enumerate(body.bases))
        if (base.kind == access::Base::Kind::stack)
          roots[base.value] = index;
    return compat::lookupOr(roots, alloca->getResult(0), access::none);
  }

  Program &program;
  ParsedUnit &unit;
  Loops &loops;
  mlir::DominanceInfo dominance;
  llvm::SmallPtrSet<const access::Body *, 2> indexed;
  llvm::DenseMap<mlir::Value, access::Index> roots;
  bool sawCallee = false;
};

Lifetimes::Lifetimes(Program &program, ParsedUnit &unit, Loops &loops)
    : impl(std::make_unique<Impl>(program, unit, loops)) {}

Lifetimes::~Lifetimes() = default;

bool Lifetimes::lookedAtCallees() const { return impl->sawCallee; }

Operation *Lifetimes::escapeOf(Operation *alloca) {
  const access::Body *body = access::UnitBodies::of(impl->program, impl->unit).around(alloca);
  if (!body)
    return alloca;
  // An alloca that never runs has no root.
  const access::Index root = impl->rootOf(*body, alloca);
  if (root == access::none)
    return nullptr;
  const access::RootUses &uses = body->uses[root];
  if (uses.carriedBy)
    return uses.carriedBy;
  if (!uses.isLent() || impl->endsWithIteration(alloca))
    return nullptr;
  impl->sawCallee |= !uses.calls.empty();
  return access::Links::of(impl->program)
      .escapeOf(*body, root, impl->forbidsKeeping(alloca) ? Escape::kept : Escape::unknown);
}

Operation *finalEndOf(Operation *alloca) {
  return markerOf(alloca, Fact::startsLifetime) ? nullptr : markerOf(alloca, Fact::endsLifetime);
}

} // namespace irlens::passes
