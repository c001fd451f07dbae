#include "passes/common/Variables.h"

#include "passes/common/Clip.h"
#include "passes/common/Foreign.h"
#include "passes/common/Names.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinTypes.h"

namespace irlens::passes {
namespace {

using Relation = Variable::Relation;

/// The ops whose first operand is memory, with what their result is to it.
std::optional<Relation> relationToOperand(mlir::Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (op->getNumOperands() == 0 || op->getNumResults() != 1)
    return std::nullopt;
  if (llvm::is_contained({"fir.load", "llvm.load"}, name))
    return Relation::value;
  if (llvm::is_contained(
          {"fir.array_coor", "fir.coordinate_of", "hlfir.designate", "llvm.getelementptr"}, name))
    return Relation::part;
  return std::nullopt;
}

/// JAX names each op after its primitive, around a stack of named frames. A variable's name is
/// directly around a place. In XLA's dialects only the arguments of a function have one.
llvm::StringRef nameIn(mlir::Location location, mlir::Operation *owner) {
  if (llvm::is_contained({"chlo", "mhlo", "sdy", "stablehlo"}, dialectOf(owner)))
    return {};
  while (const auto callSite = llvm::dyn_cast<mlir::CallSiteLoc>(location))
    location = callSite.getCallee();
  const auto named = llvm::dyn_cast<mlir::NameLoc>(location);
  if (!named || llvm::isa<mlir::NameLoc, mlir::CallSiteLoc>(named.getChildLoc()) ||
      named.getName().getValue().find_first_of("/( ") != llvm::StringRef::npos)
    return {};
  return named.getName();
}

class Variables {
public:
  void readFrom(ParsedUnit &unit) {
    for (mlir::Operation *root : unit.ops)
      root->walk([&](mlir::Operation *op) { readNames(op); });
    if (byValue.empty())
      return;
    for (mlir::Operation *root : unit.ops)
      root->walk([&](mlir::Operation *op) { derive(op); });
  }

  const Variable *find(mlir::Value value) const {
    const auto found = byValue.find(value);
    return found == byValue.end() || found->second.name.empty() ? nullptr : &found->second;
  }

private:
  /// A value with two names, such as a shared constant, keeps an empty one.
  void add(mlir::Value value, llvm::StringRef name, Relation relation) {
    constexpr std::size_t longestName = 60;
    if (name.empty())
      return;
    const Variable variable{clip(name, longestName), relation};
    if (Variable &known = byValue.try_emplace(value, variable).first->second;
        known.name != variable.name)
      known.name.clear();
  }

  /// An expression makes the variable some function of the value, or the value a fragment of it.
  template <typename Intrinsic>
  void readDebugInfo(mlir::Operation *op, Relation relation) {
    if (auto intrinsic = llvm::dyn_cast<Intrinsic>(op))
      if (const mlir::StringAttr name = intrinsic.getVarInfo().getName();
          name && intrinsic.getLocationExpr().getOperations().empty())
        add(op->getOperand(0), name, relation);
  }

  void readNames(mlir::Operation *op) {
    readDebugInfo<mlir::LLVM::DbgDeclareOp>(op, Relation::whole);
    readDebugInfo<mlir::LLVM::DbgValueOp>(op, Relation::value);
    for (const mlir::Value result : op->getResults()) {
      const bool isMemory =
          llvm::isa<mlir::BaseMemRefType>(result.getType()) || llvm::isa<mlir::LLVM::AllocaOp>(op);
      if (op->getNumResults() == 1)
        add(result, nameIn(op->getLoc(), op), isMemory ? Relation::whole : Relation::value);
      add(result, fortranVariableOf(op), Relation::whole);
    }
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        for (const mlir::BlockArgument argument : block.getArguments())
          // Arguments that have no location of their own are given their op's.
          if (argument.getLoc() != op->getLoc())
            add(argument, nameIn(argument.getLoc(), op), Relation::whole);
  }

  static std::string fortranVariableOf(mlir::Operation *op) {
    if (!dialectOf(op).ends_with("fir"))
      return {};
    const auto symbol = op->getAttrOfType<mlir::StringAttr>("uniq_name");
    const std::string name = symbol ? demangledName(symbol).value_or("") : "";
    return name.substr(name.rfind(':') + 1);
  }

  /// What is loaded from a part of a variable is not a value of the variable.
  void derive(mlir::Operation *op) {
    const std::optional<Relation> relation = relationToOperand(op);
    const Variable *memory = relation ? find(op->getOperand(0)) : nullptr;
    if (memory && (memory->relation == Relation::whole ||
                   (memory->relation == Relation::part && relation == Relation::part)))
      byValue.try_emplace(op->getResult(0), Variable{memory->name, *relation});
  }

  llvm::DenseMap<mlir::Value, Variable> byValue;
};

} // namespace

const Variable *variableOf(ParsedUnit &unit, mlir::Value value) {
  return unit.caches.get<Variables>(DependsOn::owner(), [&](Variables &all) { all.readFrom(unit); })
      .find(value);
}

} // namespace irlens::passes
