#include "server/ir/Graft.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

#include <numeric>

namespace irlens::ir {
namespace {

using mlir::Operation;

/// Keeps their order, and puts them before the uses that `to` has. Gives their number.
template <typename Used>
std::size_t moveUses(Used &from, auto to) {
  const auto uses = llvm::to_vector(llvm::make_pointer_range(from.getUses()));
  for (auto *use : llvm::reverse(uses))
    use->set(to);
  return uses.size();
}

/// The parser lists uses from the op that ends last to the one that ends first, and analyses blame
/// the first that they meet. This moves the `count` at the front behind those that come after
/// `end`.
template <typename Used>
void restoreOrder(Used &used, std::size_t count, text::Offset end, const Positions &positions) {
  if (count == 0)
    return;
  const auto uses = llvm::to_vector(llvm::make_pointer_range(used.getUses()));
  const auto others = llvm::ArrayRef(uses).drop_front(count);
  const auto later =
      llvm::partition_point(others,
                            [&](auto *use) { return positions.endOf(use->getOwner()) > end; }) -
      others.begin();
  if (later == 0)
    return;
  std::vector<unsigned> places(uses.size());
  std::iota(places.begin(), places.end(), 0);
  std::rotate(places.begin(), places.begin() + later, places.begin() + later + count);
  used.shuffleUseList(places);
}

/// A diagnostic is told from its location, so new ops must not have those of old ones.
void relocate(EditableUnit &unit, llvm::ArrayRef<Operation *> ops) {
  const unsigned firstLine = unit.nextLine;
  const auto move = [&](auto &&owner) {
    if (!isPlaceInInput(owner.getLoc()))
      return;
    const auto place = llvm::cast<mlir::FileLineColLoc>(owner.getLoc());
    owner.setLoc(mlir::FileLineColLoc::get(place.getFilename(), firstLine + place.getLine(),
                                           place.getColumn()));
    unit.nextLine = std::max(unit.nextLine, firstLine + place.getLine());
  };
  for (Operation *top : ops) {
    top->walk([&](Operation *op) {
      move(*op);
      for (mlir::Region &region : op->getRegions())
        for (mlir::Block &block : region)
          llvm::for_each(block.getArguments(), move);
    });
  }
}

/// What the verifier asks of a block as a whole, and of the edges between blocks.
struct BlockEnd {
  explicit BlockEnd(mlir::Block &block)
      : hasTerminator(block.mightHaveTerminator()),
        successors(block.empty() ? mlir::SuccessorRange() : block.back().getSuccessors()) {}
  bool operator==(const BlockEnd &) const = default;

  bool hasTerminator;
  llvm::SmallVector<mlir::Block *> successors;
};

bool mayMatterToRoot(Operation *root, Operation *op) {
  const llvm::StringRef function = root->getName().getStringRef();
  const llvm::StringRef name = op->getName().getStringRef();
  if (function != "func.func" && function != "llvm.func")
    return true;
  return op->hasTrait<mlir::OpTrait::IsTerminator>() || name == "llvm.landingpad" ||
         name == "llvm.blocktag" ||
         llvm::any_of(root->getDiscardableAttrs(), [](mlir::NamedAttribute attribute) {
           const mlir::Dialect *dialect = attribute.getNameDialect();
           return dialect && dialect->getNamespace() != "llvm";
         });
}

/// Whether the verifier of an op that uses its result may look at how its operands are defined: an
/// affine op at the number of a dimension, and a landing pad at the address behind a cast.
bool isLookedThrough(Operation *op) {
  return llvm::isa<mlir::ShapedDimOpInterface>(op) ||
         op->getName().getStringRef() == "llvm.bitcast";
}

/// The ops whose verifiers may look at what a splice has changed.
struct Neighbours {
  void addOperandsOf(Operation *root, Operation *op) {
    includeRoot = includeRoot || mayMatterToRoot(root, op);
    for (const mlir::Value operand : op->getOperands())
      if (Operation *definer = operand.getDefiningOp())
        ops.insert(definer);
  }

  /// Whether an index is fit for an affine op depends on all that it is computed from.
  void addUsersOf(mlir::Value value, bool followsIndices) {
    llvm::SmallVector<mlir::Value> work{value};
    while (!work.empty()) {
      const mlir::Value used = work.pop_back_val();
      const bool follows = followsIndices || used != value;
      for (Operation *user : used.getUsers()) {
        users.insert(user);
        for (const mlir::Value result : user->getResults())
          if ((isLookedThrough(user) ||
               (follows && llvm::isa<mlir::IndexType, mlir::ShapedType>(result.getType()))) &&
              followed.insert(result).second)
            work.push_back(result);
      }
    }
  }

  llvm::SmallDenseSet<Operation *, 16> ops;
  llvm::SmallDenseSet<Operation *, 16> users;
  llvm::SmallDenseSet<mlir::Value, 16> followed;
  bool includeRoot = false;
};

void eraseOldOps(EditableUnit &unit, llvm::ArrayRef<Operation *> ops, Neighbours &near) {
  for (Operation *top : ops) {
    top->walk([&](Operation *op) {
      near.ops.erase(op);
      for (auto &since : unit.sincePassing)
        if (since)
          since->suspects.forget(op);
      for (mlir::Region &region : op->getRegions())
        unit.dominance.invalidate(&region);
    });
    top->erase();
  }
}

void noteSuspects(EditableUnit &unit, llvm::ArrayRef<Operation *> added, const Neighbours &near) {
  for (auto &since : unit.sincePassing) {
    if (!since)
      continue;
    for (Operation *op : added)
      since->suspects.addNew(op);
    for (Operation *op : llvm::concat<Operation *const>(near.ops, near.users))
      since->suspects.addNear(op);
    since->suspects.includeRoot |= near.includeRoot;
    if (since->suspects.areTooMany())
      since.reset();
  }
}

} // namespace

void graft(EditableUnit &unit, const EditedRun &run, StandIn &parsed, std::string_view text) {
  mlir::Block &block = *run.block;
  const text::Span span = run.newSpan();
  const BlockEnd oldEnd(block);
  const auto oldOps = llvm::to_vector(llvm::make_pointer_range(run.ops()));
  Operation *previous = run.first == block.begin() ? nullptr : &*std::prev(run.first);

  Neighbours near;
  for (Operation *top : oldOps) {
    top->walk([&](Operation *op) { near.addOperandsOf(unit.root, op); });
    top->dropAllReferences();
  }
  const bool followsIndices = unit.root->getContext()->getLoadedDialect("affine") &&
                              !block.getParentOp()->hasTrait<mlir::OpTrait::AffineScope>();
  for (const auto [old, fresh] : llvm::zip(parsed.scope.needed, parsed.needed)) {
    near.addUsersOf(old.value, followsIndices);
    moveUses(old.value, fresh);
  }
  eraseOldOps(unit, oldOps, near);
  for (Operation *op : parsed.ops)
    op->moveBefore(&block, run.end);
  relocate(unit, parsed.ops);
  unit.positions.replace(run.oldSpan, span.size(), parsed.positions);
  unit.definitions.replace(run.oldSpan, span.size(), parsed.ops, unit.positions, text);

  for (const auto [outer, argument] : llvm::zip(parsed.scope.visible, parsed.visible)) {
    mlir::Value value = outer.value;
    restoreOrder(value, moveUses(argument, value), span.end, unit.positions);
  }
  for (const auto [outer, label] : llvm::zip(parsed.scope.labels, parsed.labels))
    restoreOrder(*outer.block, moveUses(*label, outer.block), span.end, unit.positions);

  const auto branchesEarly = [&](Operation *op) {
    return op && op->getNumSuccessors() > 0 && op != &block.back();
  };
  if (BlockEnd(block) != oldEnd || branchesEarly(previous) ||
      llvm::any_of(parsed.ops, branchesEarly)) {
    unit.dominance.invalidate();
    unit.sincePassing[0].reset();
  }
  for (Operation *top : parsed.ops)
    top->walk([&](Operation *op) { near.addOperandsOf(unit.root, op); });
  near.ops.insert(block.getParentOp());
  near.ops.insert(run.end == block.end() ? block.getParentOp() : &*run.end);
  if (previous)
    near.ops.insert(previous);
  else
    for (mlir::BlockOperand &edge : block.getUses())
      near.ops.insert(edge.getOwner());
  noteSuspects(unit, parsed.ops, near);
  for (Operation *op : parsed.ops)
    unit.noteKindsIn(op);
}

} // namespace irlens::ir
