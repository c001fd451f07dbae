#include "passes/bufferization/OneShot.h"

#include "passes/bufferization/Causes.h"
#include "passes/compat/Bufferization.h"
#include "passes/pipeline/Copy.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

namespace irlens::passes::bufferization {
namespace {

namespace oneshot = mlir::bufferization;
using mlir::Operation;
using mlir::Value;
using mlir::func::FuncOp;
using oneshot::func_ext::FuncAnalysisState;
using oneshot::func_ext::FuncOpAnalysisState;

/// MLIR compares each read of a buffer with each write, for each op on that buffer. Its work is
/// counted in the questions that it asks about ops.
constexpr std::uint64_t baseBudget = 3'000'000;
constexpr std::uint64_t budgetPerOp = 300;
/// Each note that MLIR adds to an op copies all of the op's attributes.
constexpr std::size_t mostNotes = 32;

class Run {
public:
  Run(Operation *function, const Options &given)
      : module(mlir::ModuleOp::create(function->getLoc())) {
    copy = llvm::cast<FuncOp>(pipeline::exactCopy(function, copies));
    module->push_back(copy);
    // Errors and new ops have only a location to tell where they belong.
    const auto file = mlir::StringAttr::get(function->getContext());
    function->walk([&](Operation *op) {
      copies.lookup(op)->setLoc(mlir::FileLineColLoc::get(file, originals.size(), 0));
      originals.push_back(op);
    });
    budget = baseBudget + (budgetPerOp * originals.size());
    configure(given);
  }

  FunctionResult decide(const Summaries &callees) {
    mlir::MLIRContext *context = copy.getContext();
    for (const char *dialect : {"bufferization", "memref", "tensor"})
      context->getOrLoadDialect(dialect);
    NoDecisions refusal{NoDecisions::Kind::refused, originals.back()};
    const mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error && refusal.message.empty())
        refusal = {refusal.kind, originalAt(diagnostic.getLocation()), diagnostic.str()};
    });

    separateReads();
    oneshot::OneShotAnalysisState state(*module, options);
    bool succeeds = false;
    FunctionResult result;
    if (options.bufferizeFunctionBoundaries) {
      auto &functions = state.addExtension<FuncAnalysisState>();
      declareCallees(callees, functions);
      succeeds = mlir::succeeded(oneshot::analyzeModuleOp(*module, state));
      result.summary = summaryIn(functions);
    } else {
      succeeds = mlir::succeeded(oneshot::analyzeOp(*module, state));
    }
    if (succeeds && budget > 0) {
      result.decisions = readDecisions(state);
      succeeds = mlir::succeeded(compat::insertTensorCopies(copy, state));
      addYieldedCopies(result.decisions);
    }
    if (budget == 0)
      return {.obstacle = NoDecisions{NoDecisions::Kind::overBudget, originals.back()}};
    return succeeds ? result : FunctionResult{.obstacle = refusal};
  }

private:
  void configure(const Options &given) {
    using Order = oneshot::OneShotBufferizationOptions::AnalysisHeuristic;
    options.bufferizeFunctionBoundaries = given.functionBoundaries;
    options.allowUnknownOps = given.allowUnknownOps;
    options.allowReturnAllocsFromLoops = given.allowReturnAllocsFromLoops;
    options.checkParallelRegions = given.checkParallelRegions;
    if (given.heuristic == Heuristic::topDown)
      options.analysisHeuristic = Order::TopDown;
    else if (given.heuristic == Heuristic::bottomUpFromTerminators)
      options.analysisHeuristic = Order::BottomUpFromTerminators;
    options.printConflicts = true;
    options.opFilter.denyOperation([this](Operation *op) { return !admits(op); });
  }

  /// The filter is the one place where MLIR calls back. Once it denies every op, the analysis has
  /// nothing left to compare, and soon ends.
  bool admits(Operation *op) {
    if (budget == 0) {
      options.printConflicts = false;
      return false;
    }
    --budget;
    if (op->getRawDictionaryAttrs().size() > mostNotes)
      conflicts.takeFrom(op);
    return op == copy || op->getBlock() != module->getBody();
  }

  /// An argument or a constant that is only ever read can be in no conflict, yet MLIR lists all its
  /// reads for each one. So each read but the first gets a value of its own.
  void separateReads() {
    llvm::SmallVector<Value> sources(copy.getArguments());
    copy->walk([&](Operation *op) {
      if (op->hasTrait<mlir::OpTrait::ConstantLike>())
        llvm::append_range(sources, op->getResults());
    });
    const oneshot::AnalysisState state(options);
    const auto onlyLooks = [&](mlir::OpOperand &use) {
      Operation *user = use.getOwner();
      return !llvm::isa<mlir::CallOpInterface>(user) && options.dynCastBufferizableOp(user) &&
             !user->hasTrait<mlir::OpTrait::IsTerminator>() &&
             !state.bufferizesToMemoryWrite(use) &&
             state.getAliasingValues(use).getNumAliases() == 0;
    };
    for (const Value source : sources) {
      if (!llvm::isa<mlir::TensorType>(source.getType()) || source.use_empty() ||
          source.hasOneUse() || !llvm::all_of(source.getUses(), onlyLooks))
        continue;
      bool isRead = false;
      for (mlir::OpOperand &use : llvm::make_early_inc_range(source.getUses())) {
        if (!isRead && state.bufferizesToMemoryRead(use)) {
          isRead = true;
          continue;
        }
        mlir::OperationState standIn(copy.getLoc(),
                                     mlir::UnrealizedConversionCastOp::getOperationName());
        standIn.addTypes(source.getType());
        use.set(mlir::OpBuilder::atBlockBegin(&copy.front()).create(standIn)->getResult(0));
      }
    }
  }

  /// The filter denies these declarations, so MLIR leaves their summaries as they are given.
  void declareCallees(const Summaries &callees, FuncAnalysisState &functions) {
    llvm::DenseSet<mlir::StringAttr> declared{copy.getSymNameAttr()};
    copy.walk([&](mlir::func::CallOp call) {
      const mlir::StringAttr name = call.getCalleeAttr().getAttr();
      if (!declared.insert(name).second)
        return;
      FuncOp callee = FuncOp::create(call.getLoc(), name, call.getCalleeType());
      callee.setPrivate();
      module->push_back(callee);
      const CalleeAccesses *summary = callees.lookup(name);
      if (!summary)
        return;
      functions.startFunctionAnalysis(callee);
      functions.readBbArgs[callee].insert(summary->read.begin(), summary->read.end());
      functions.writtenBbArgs[callee].insert(summary->written.begin(), summary->written.end());
      for (const auto &[result, argument] : summary->argumentOfResult)
        functions.equivalentFuncArgs[callee][result] = argument;
      for (const auto &[argument, results] : summary->resultsThatAlias)
        llvm::append_range(functions.aliasingReturnVals[callee][argument], results);
      functions.analyzedFuncOps[callee] = FuncOpAnalysisState::Analyzed;
    });
  }

  std::optional<CalleeAccesses> summaryIn(FuncAnalysisState &functions) const {
    if (functions.analyzedFuncOps.lookup(copy) != FuncOpAnalysisState::Analyzed)
      return std::nullopt;
    CalleeAccesses summary;
    for (const std::int64_t argument : functions.readBbArgs[copy])
      summary.read.insert(argument);
    for (const std::int64_t argument : functions.writtenBbArgs[copy])
      summary.written.insert(argument);
    for (const auto &[result, argument] : functions.equivalentFuncArgs[copy])
      summary.argumentOfResult[result] = argument;
    for (const auto &[argument, results] : functions.aliasingReturnVals[copy])
      summary.resultsThatAlias[argument].assign(results.begin(), results.end());
    return summary;
  }

  /// The function itself for any other location.
  Operation *originalAt(mlir::Location location) const {
    const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(location);
    const bool isOurs = place && place.getFilename().empty() && place.getLine() < originals.size();
    return isOurs ? originals[place.getLine()] : originals.back();
  }

  Operation *originalOf(Operation *op) const { return op ? originalAt(op->getLoc()) : nullptr; }

  std::vector<Decision> readDecisions(const oneshot::OneShotAnalysisState &state) {
    copy->walk([&](Operation *op) { conflicts.takeFrom(op); });
    Causes causes(state, conflicts);
    std::vector<Decision> decisions;
    for (Operation *original : originals) {
      oneshot::BufferizableOpInterface op = options.dynCastBufferizableOp(copies.lookup(original));
      if (!op)
        continue;
      for (mlir::OpOperand &operand : op->getOpOperands())
        if (llvm::isa<mlir::TensorType>(operand.get().getType()))
          if (const std::optional<Decision> decision = decisionOn(operand, state, causes))
            decisions.push_back(*decision);
      for (const Value result : op->getResults())
        if (llvm::isa<mlir::TensorType>(result.getType()) && op.bufferizesToAllocation(result))
          decisions.push_back({op, result, Verdict::allocation, Cause::newTensor});
    }

    llvm::DenseMap<Value, Value> originalValues;
    for (const auto &[original, copied] : copies.getValueMap())
      originalValues[copied] = original;
    for (Decision &each : decisions) {
      for (Operation **op : {&each.op, &each.write, &each.read, &each.parallel})
        *op = originalOf(*op);
      for (Value *value : {&each.tensor, &each.view, &each.readOnly, &each.inserted})
        *value = originalValues.lookup(*value);
    }
    return decisions;
  }

  /// Nothing for an operand that is only read.
  static std::optional<Decision>
  decisionOn(mlir::OpOperand &operand, const oneshot::OneShotAnalysisState &state, Causes &causes) {
    Decision decision{operand.getOwner(), operand.get()};
    if (!state.isInPlace(operand)) {
      decision.verdict = state.canOmitTensorCopy(operand) ? Verdict::allocation : Verdict::copy;
      decision.view = viewMadeOf(operand, state);
      causes.explain(operand, decision);
    } else if (state.bufferizesToMemoryWrite(operand)) {
      decision.inserted = insertedFromElsewhere(operand, state);
    } else if (viewMadeOf(operand, state)) {
      decision.cause = Cause::viewed;
    } else {
      return std::nullopt;
    }
    return decision;
  }

  /// The result that is nothing but a view of the operand, or null.
  static Value viewMadeOf(mlir::OpOperand &operand, const oneshot::OneShotAnalysisState &state) {
    const oneshot::AliasingValueList aliases = state.getAliasingValues(operand);
    if (aliases.getNumAliases() != 1 || state.bufferizesToMemoryWrite(operand))
      return {};
    const Value view = aliases.getAliases().front().value;
    const bool isView = view.getDefiningOp() == operand.getOwner() &&
                        state.getAliasingOpOperands(view).getNumAliases() == 1;
    return isView ? view : Value();
  }

  static Value insertedFromElsewhere(mlir::OpOperand &destination,
                                     const oneshot::OneShotAnalysisState &state) {
    auto insertion = llvm::dyn_cast<mlir::SubsetInsertionOpInterface>(destination.getOwner());
    if (!insertion || &insertion.getDestinationOperand() != &destination)
      return {};
    const Value source = insertion.getSourceOperand().get();
    if (!llvm::isa<mlir::TensorType>(source.getType()))
      return {};
    const auto areSame = [&](Value a, Value b) {
      return state.areEquivalentBufferizedValues(a, b);
    };
    bool isThere = false;
    state.applyOnEquivalenceClass(
        source, [&](Value same) { isThere |= insertion.isEquivalentSubset(same, areSame); });
    return isThere ? Value() : source;
  }

  /// A loop adds copies of its own before its terminator, of which the analysis says nothing.
  void addYieldedCopies(std::vector<Decision> &decisions) const {
    llvm::DenseSet<std::pair<Operation *, Value>> decided;
    for (const Decision &decision : decisions)
      decided.insert({decision.op, decision.tensor});
    for (Operation *original : originals) {
      if (!original->hasTrait<mlir::OpTrait::IsTerminator>())
        continue;
      for (const auto [before, after] :
           llvm::zip(original->getOperands(), copies.lookup(original)->getOperands()))
        if (originalOf(after.getDefiningOp()) == original && !decided.contains({original, before}))
          decisions.push_back({original, before, Verdict::copy, Cause::yielded});
    }
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::IRMapping copies;
  FuncOp copy;
  /// By the line of the copy's location. The function is last.
  std::vector<Operation *> originals;
  oneshot::OneShotBufferizationOptions options;
  std::uint64_t budget = 0;
  Conflicts conflicts;
};

} // namespace

FunctionResult runOneShot(Operation *function, const Summaries &callees, const Options &options) {
  return Run(function, options).decide(callees);
}

} // namespace irlens::passes::bufferization
