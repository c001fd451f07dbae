#include "passes/pipeline/Cuts.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

#include <functional>
#include <vector>

namespace irlens::passes::pipeline {
namespace {

using mlir::FunctionOpInterface;
using mlir::Operation;

bool endsBlock(Operation *op) {
  return op == &op->getBlock()->back() && op->mightHaveTrait<mlir::OpTrait::IsTerminator>() &&
         !op->getParentOp()->hasTrait<mlir::OpTrait::NoTerminator>();
}

bool isInModule(Operation *op) {
  return op->getParentOp()->hasTrait<mlir::OpTrait::SymbolTable>() &&
         !op->getParentOfType<FunctionOpInterface>();
}

std::vector<Operation *> returnsOf(FunctionOpInterface function) {
  std::vector<Operation *> returns;
  for (mlir::Block &block : function.getFunctionBody())
    if (!block.empty() && block.back().hasTrait<mlir::OpTrait::ReturnLike>())
      returns.push_back(&block.back());
  return returns;
}

llvm::BitVector only(unsigned index, unsigned size) {
  llvm::BitVector bits(size);
  bits.set(index);
  return bits;
}

class Cutter {
public:
  explicit Cutter(Operation *root) : root(root) { findNames(); }

  /// The places are in text order, and must be cut from the last to the first: none then erases
  /// what an earlier one refers to.
  std::vector<std::function<void()>> find(Cut kind) {
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
      if (op != root)
        visit(op, kind);
    });
    return std::move(places);
  }

  void finish() {
    findNames();
    for (Operation *symbol : symbols)
      if (!isNamed(symbol) && symbol->use_empty())
        symbol->erase();
    mlir::IRRewriter rewriter(root->getContext());
    for (Operation *function : lostBranches)
      (void)mlir::eraseUnreachableBlocks(rewriter, function->getRegions());
  }

private:
  void findNames() {
    named.clear();
    root->walk([&](Operation *op) {
      op->getAttrDictionary().walk([&](mlir::SymbolRefAttr name) {
        named.insert(name.getRootReference());
        named.insert(name.getLeafReference());
      });
    });
  }

  bool isNamed(Operation *op) const {
    return named.contains(op->getAttr(mlir::SymbolTable::getSymbolAttrName()));
  }

  /// The function whose values `op` sees, if its signature is free to change.
  FunctionOpInterface freeFunctionAround(Operation *op) const {
    auto function = llvm::dyn_cast_or_null<FunctionOpInterface>(
        op->getParentWithTrait<mlir::OpTrait::IsIsolatedFromAbove>());
    return function && !isNamed(function) ? function : nullptr;
  }

  /// Gives the users of `value`, which are in or behind `op`, an argument in its place.
  bool release(mlir::Value value, Operation *op) const {
    if (value.use_empty())
      return true;
    if (FunctionOpInterface function = freeFunctionAround(op)) {
      const unsigned index = function.getNumArguments();
      (void)function.insertArgument(index, value.getType(), {}, value.getLoc());
      if (function.getNumArguments() > index)
        value.replaceAllUsesWith(function.getArgument(index));
    } else if (auto fixed = op->getParentOfType<FunctionOpInterface>()) {
      for (const mlir::Value argument : fixed.getArguments())
        if (argument.getType() == value.getType())
          value.replaceAllUsesWith(argument);
    }
    return value.use_empty();
  }

  bool release(mlir::ValueRange values, Operation *op) const {
    return llvm::all_of(values, [&](mlir::Value value) { return release(value, op); });
  }

  void visit(Operation *op, Cut kind) {
    auto function = llvm::dyn_cast<FunctionOpInterface>(op);
    const bool isFree = function && !function.isExternal() && !isNamed(op);
    if (kind == Cut::symbols && isInModule(op) && !endsBlock(op))
      places.emplace_back([this, op] { cutSymbol(op); });
    if (kind == Cut::results && isFree)
      for (unsigned index = 0; index < function.getNumResults(); ++index)
        places.emplace_back([=] { cutResult(function, index); });
    if (kind == Cut::branches && op->getNumSuccessors() > 0)
      places.emplace_back([this, op] { cutBranch(op); });
    if (kind == Cut::ops && !isInModule(op) && !endsBlock(op))
      places.emplace_back([this, op] {
        if (release(op->getResults(), op))
          op->erase();
      });
    if (kind == Cut::regions && !op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
        !isInModule(op) && !endsBlock(op) && op->getNumRegions() > 0)
      places.emplace_back([this, op] { unwrap(op); });
    if (kind == Cut::arguments && isFree)
      for (const mlir::BlockArgument argument : function.getArguments())
        if (argument.use_empty())
          places.emplace_back([function, index = argument.getArgNumber()]() mutable {
            (void)function.eraseArguments(only(index, function.getNumArguments()));
          });
  }

  /// What is erased waits for `finish`, since the bodies that go may be all that names it.
  void cutSymbol(Operation *op) {
    symbols.push_back(op);
    auto function = llvm::dyn_cast<FunctionOpInterface>(op);
    if (!function || function.isExternal())
      return;
    function.eraseBody();
    mlir::SymbolTable::setSymbolVisibility(op, mlir::SymbolTable::Visibility::Private);
  }

  static void cutResult(FunctionOpInterface function, unsigned index) {
    const unsigned count = function.getNumResults();
    if (index >= count)
      return;
    (void)function.eraseResults(only(index, count));
    for (Operation *end : returnsOf(function))
      if (end->getNumOperands() == count && function.getNumResults() < count)
        end->eraseOperand(index);
  }

  void cutBranch(Operation *branch) {
    auto function = llvm::dyn_cast<FunctionOpInterface>(branch->getParentOp());
    const std::vector<Operation *> returns =
        function ? returnsOf(function) : std::vector<Operation *>();
    if (returns.empty() || returns.front()->getNumOperands() > 0)
      return;
    branch->getBlock()->push_back(returns.front()->clone());
    branch->erase();
    lostBranches.insert(function);
  }

  void unwrap(Operation *op) {
    if (!release(op->getResults(), op))
      return;
    for (mlir::Region &region : op->getRegions()) {
      if (!region.hasOneBlock() || !release(region.getArguments(), op))
        continue;
      for (Operation &inner : llvm::make_early_inc_range(region.front()))
        if (!endsBlock(&inner))
          inner.moveBefore(op);
    }
    op->erase();
  }

  Operation *root;
  llvm::DenseSet<mlir::Attribute> named;
  std::vector<std::function<void()>> places;
  std::vector<Operation *> symbols;
  llvm::SetVector<Operation *> lostBranches;
};

} // namespace

std::size_t cut(Operation *root, Cut kind, std::size_t first, std::size_t count) {
  Cutter cutter(root);
  const std::vector<std::function<void()>> places = cutter.find(kind);
  const auto chosen = llvm::ArrayRef(places).drop_front(std::min(first, places.size()));
  for (const std::function<void()> &place : llvm::reverse(chosen.take_front(count)))
    place();
  cutter.finish();
  return places.size();
}

} // namespace irlens::passes::pipeline
