/// Callees are analysed first, and a caller sees only their summaries. So an edit costs the edited
/// function, and its callers only if its summary has changed.
#include "passes/bufferization/Bufferization.h"

#include "passes/bufferization/OneShot.h"
#include "passes/callgraph/Components.h"
#include "passes/common/Functions.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace irlens::passes::bufferization {
namespace {

using mlir::Operation;

bool isTensor(mlir::Type type) { return llvm::isa<mlir::TensorType>(type); }

bool anyType(Operation *op, bool (*test)(mlir::Type)) {
  if (auto function = llvm::dyn_cast<mlir::func::FuncOp>(op))
    return llvm::any_of(function.getArgumentTypes(), test) ||
           llvm::any_of(function.getResultTypes(), test);
  return llvm::any_of(op->getOperandTypes(), test) || llvm::any_of(op->getResultTypes(), test);
}

/// Sparse tensors get their buffers from the sparsifier.
bool fitsNoMemref(mlir::Type type) {
  const auto tensor = llvm::dyn_cast<mlir::TensorType>(type);
  const auto ranked = llvm::dyn_cast<mlir::RankedTensorType>(type);
  return (tensor && !mlir::BaseMemRefType::isValidElementType(tensor.getElementType())) ||
         (ranked && ranked.getEncoding() &&
          ranked.getEncoding().getDialect().getNamespace() == "sparse_tensor");
}

/// The pass overlooks an op that is dead.
bool isUnknown(Operation *op) {
  return !llvm::isa<mlir::bufferization::BufferizableOpInterface>(op) &&
         !(op->use_empty() && mlir::isMemoryEffectFree(op) &&
           !op->hasTrait<mlir::OpTrait::IsTerminator>());
}

struct Function {
  Operation *op = nullptr;
  bool hasDestinations = false;
  /// The first op that needs `allowUnknownOps`, and the first that not even that helps.
  Operation *unknownOp = nullptr;
  Operation *unfitOp = nullptr;
  /// Those that pass or return tensors.
  std::vector<mlir::func::CallOp> calls;
  Cached<FunctionResult> result;

  Operation *blocker(const Options &options) const {
    return unknownOp && !options.allowUnknownOps ? unknownOp : unfitOp;
  }
};

std::optional<Function> survey(mlir::func::FuncOp root) {
  std::optional<Function> function;
  root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (!hasTensors(op))
      return;
    if (!function)
      function.emplace().op = root;
    function->hasDestinations |= hasDestination(op);
    if (!function->unknownOp && isUnknown(op))
      function->unknownOp = op;
    if (!function->unfitOp && anyType(op, fitsNoMemref))
      function->unfitOp = op;
    if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op))
      function->calls.push_back(call);
  });
  return function;
}

using Functions = llvm::MapVector<Operation *, Function>;

Functions &functionsOf(ParsedUnit &unit) {
  return unit.caches.get<Functions>(DependsOn::owner(), [&](Functions &found) {
    for (Operation *root : unit.ops)
      root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
        if (auto func = llvm::dyn_cast<mlir::func::FuncOp>(op))
          if (std::optional<Function> function = survey(func))
            found.insert({op, std::move(*function)});
        return isFunctionLike(op) ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
      });
  });
}

llvm::hash_code hashOf(const Options &options) {
  return llvm::hash_combine(options.functionBoundaries, options.allowUnknownOps,
                            options.allowReturnAllocsFromLoops, options.checkParallelRegions,
                            options.heuristic);
}

llvm::hash_code hashOf(const CalleeAccesses &summary) {
  const auto all = [](const auto &range) {
    return llvm::hash_combine_range(range.begin(), range.end());
  };
  llvm::hash_code hash =
      llvm::hash_combine(all(summary.read), all(summary.written), summary.argumentOfResult.size());
  for (const auto &[result, argument] : summary.argumentOfResult)
    hash = llvm::hash_combine(hash, result, argument);
  for (const auto &[argument, results] : summary.resultsThatAlias)
    hash = llvm::hash_combine(hash, argument, all(results));
  return hash;
}

class Analyser {
public:
  Analyser(Program &program, const Options &options)
      : program(program), options(options),
        current(program.caches().get<Results>(DependsOn::program(program, hashOf(options)))) {}

  const FunctionResult &resultOf(Operation *op) {
    Function *root = find(op);
    if (!current.contains(root))
      for (const std::vector<Function *> &component : callgraph::findComponents<Function>(
               root, [&](Function &caller) { return pendingCallees(caller); })) {
        // A member must not see the result of another, which would depend on their order.
        std::vector<const FunctionResult *> results;
        results.reserve(component.size());
        for (Function *member : component)
          results.push_back(&analyse(*member));
        for (const auto [member, result] : llvm::zip(component, results))
          current[member] = result;
      }
    return *current.lookup(root);
  }

private:
  /// Those that have been checked since the last edit.
  using Results = llvm::DenseMap<const Function *, const FunctionResult *>;

  Function *find(Operation *op) {
    ParsedUnit *unit = op ? program.unitOf(op) : nullptr;
    if (!unit)
      return nullptr;
    Functions &functions = functionsOf(*unit);
    const auto found = functions.find(op);
    return found == functions.end() ? nullptr : &found->second;
  }

  Function *calleeOf(mlir::func::CallOp call) {
    return find(program.lookup(call, call.getCalleeAttr()).op);
  }

  llvm::ArrayRef<mlir::func::CallOp> callsThatCount(const Function &caller) const {
    if (!options.functionBoundaries || caller.blocker(options))
      return {};
    return caller.calls;
  }

  std::vector<Function *> pendingCallees(Function &caller) {
    std::vector<Function *> callees;
    for (const mlir::func::CallOp call : callsThatCount(caller))
      if (Function *callee = calleeOf(call); callee && !current.contains(callee))
        callees.push_back(callee);
    return callees;
  }

  std::optional<NoDecisions::Kind> obstacleIn(const Function *callee) const {
    using Kind = NoDecisions::Kind;
    if (!callee)
      return Kind::calleeNotParsed;
    const FunctionResult *result = current.lookup(callee);
    if (result && result->stepFailure)
      return Kind::calleeUndecided;
    if (!result || !result->obstacle)
      return std::nullopt;
    const Kind kind = result->obstacle->kind;
    if (kind == Kind::unknownOp || kind == Kind::refused)
      return Kind::callee;
    return kind == Kind::overBudget ? Kind::calleeUndecided : kind;
  }

  const FunctionResult &analyse(Function &function) {
    std::optional<NoDecisions> obstacle;
    if (Operation *blocker = function.blocker(options))
      obstacle = {NoDecisions::Kind::unknownOp, blocker};
    llvm::hash_code key = hashOf(options);
    Summaries summaries;
    bool reachesRecursion = false;
    for (mlir::func::CallOp call : callsThatCount(function)) {
      const Function *callee = calleeOf(call);
      if (const std::optional<NoDecisions::Kind> kind = obstacleIn(callee)) {
        obstacle = {*kind, call};
        key = llvm::hash_combine(key, *kind, call.getOperation());
        break;
      }
      const FunctionResult *result = current.lookup(callee);
      const bool isKnown = result && result->summary;
      reachesRecursion |= !isKnown;
      key = llvm::hash_combine(key, isKnown);
      if (isKnown &&
          summaries.try_emplace(call.getCalleeAttr().getAttr(), &*result->summary).second)
        key = llvm::hash_combine(key, hashOf(*result->summary));
    }
    return function.result.get(DependsOn::inputs(key), [&](FunctionResult &result) {
      result.obstacle = obstacle;
      if (obstacle)
        return;
      const ParsedUnit &unit = *program.unitOf(function.op);
      const Step step{"bufferization", llvm::hash_combine(unit.fingerprint, key), unit.textBytes};
      const std::optional<StepFailure> stepFailure =
          program.guard(step, [&] { result = runOneShot(function.op, summaries, options); });
      result.stepFailure = stepFailure;
      if (reachesRecursion)
        result.summary.reset();
    });
  }

  Program &program;
  const Options &options;
  Results &current;
};

} // namespace

std::vector<Operation *> tensorFunctions(ParsedUnit &unit) {
  const auto ops = llvm::make_first_range(functionsOf(unit));
  return {ops.begin(), ops.end()};
}

bool hasTensors(Operation *op) { return anyType(op, isTensor); }

bool hasDestination(Operation *op) {
  auto styled = llvm::dyn_cast<mlir::DestinationStyleOpInterface>(op);
  return styled && llvm::any_of(styled.getDpsInits().getTypes(), isTensor);
}

bool hasDestinations(ParsedUnit &unit, Operation *function) {
  return functionsOf(unit).find(function)->second.hasDestinations;
}

const FunctionResult &resultOf(Program &program, Operation *function, const Options &options) {
  return Analyser(program, options).resultOf(function);
}

} // namespace irlens::passes::bufferization
