#include "passes/pipeline/Run.h"

#include "passes/common/Threads.h"
#include "passes/compat/Clone.h"
#include "passes/compat/Transforms.h"
#include "passes/pipeline/Digest.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

#include "llvm/Support/xxhash.h"

namespace irlens::passes::pipeline {
namespace {

/// About what a printed op takes.
constexpr std::size_t bytesPerOp = 100;

std::size_t countOps(mlir::Operation *root) {
  std::size_t count = 0;
  root->walk([&](mlir::Operation *) { ++count; });
  return count;
}

/// Covers what a pass on `function` may see: the function, and the heads of the symbols it names.
llvm::hash_code inputHash(mlir::Operation *function, const mlir::SymbolTable &symbols) {
  llvm::hash_code hash = digest(function);
  forEachAttribute(function, [&](mlir::Attribute attribute) {
    if (const auto name = llvm::dyn_cast<mlir::SymbolRefAttr>(attribute))
      if (mlir::Operation *symbol = symbols.lookup(name.getRootReference()))
        hash = llvm::hash_combine(hash, shallowHash(symbol));
  });
  return hash;
}

/// Such a result is out of date as soon as the function moves.
bool quotesLocations(mlir::Operation *function) {
  bool quotes = false;
  forEachAttribute(function, [&](mlir::Attribute attribute) {
    if (const auto text = llvm::dyn_cast<mlir::StringAttr>(attribute))
      quotes = quotes || text.getValue().contains("loc(\"");
  });
  return quotes;
}

void forEachOrigin(PassMessage &message, llvm::function_ref<void(std::size_t &)> visit) {
  if (message.origin)
    visit(*message.origin);
  for (PassMessage::Note &note : message.notes)
    if (note.origin)
      visit(*note.origin);
}

/// As in `mlir-opt`, every dialect that any pass needs is there before the first one starts.
void prepareContext(const Plan &plan, mlir::MLIRContext &context) {
  mlir::DialectRegistry needed;
  for (const Plan::Step &step : plan.steps)
    step.pass->getDependentDialects(needed);
  context.appendDialectRegistry(needed);
  for (const llvm::StringRef name : needed.getDialectNames())
    context.getOrLoadDialect(name);
  compat::enableRemarks(context);
}

class Runner {
public:
  Runner(const Plan &plan, Subject &subject, const RunOptions &options)
      : plan(plan), subject(subject), options(options), root(*subject.root),
        fingerprint(subject.fingerprint ^ llvm::xxh3_64bits(plan.text)) {}

  RunResult run() {
    prepareContext(plan, *root.getContext());
    if (plan.depth() > 0)
      findFunctions();
    const std::size_t siblings = root.getBody()->getOperations().size();
    for (std::size_t step = 0; options.proceed(step); ++step) {
      if (step == plan.steps.size()) {
        // A pass that adds to the module has left more than its function's result can hold.
        finish(/*keepResults=*/siblings == root.getBody()->getOperations().size());
        break;
      }
      runStep(step);
      if (outcome.failed)
        break;
    }
    collect();
    return std::move(outcome);
  }

private:
  /// An op directly in the module, that a function-level plan runs on or in.
  struct Function {
    mlir::Operation *op = nullptr;
    std::size_t part = 0;
    std::size_t origin = 0;
    std::size_t ops = 0;
    std::size_t key = 0;
    std::shared_ptr<const FunctionResults::Result> known;
    std::vector<bool> changed;
    std::vector<PassMessage> messages;
  };

  void findFunctions() {
    const mlir::SymbolTable symbols(root);
    const llvm::hash_code common = llvm::hash_combine(plan.text, shallowHash(root));
    for (mlir::Operation &op : root) {
      const auto reaches = [&](const Plan::Step &step) {
        return plan.matches(step.anchors.front(), &op);
      };
      parts.push_back({subject.origins.find(op.getLoc()).value_or(0)});
      if (subject.bystanders.contains(&op) || llvm::none_of(plan.steps, reaches))
        continue;
      Function &function = functions.emplace_back();
      function.op = &op;
      function.part = parts.size() - 1;
      function.origin = parts.back().origin;
      function.changed.resize(plan.steps.size());
      function.ops = countOps(&op);
      if (options.results) {
        function.key = llvm::hash_combine(common, inputHash(&op, symbols));
        function.known = options.results->find(function.key);
      }
      ++(function.known ? outcome.reused : outcome.ranOn);
    }
  }

  void runStep(std::size_t index) {
    const Plan::Step &step = plan.steps[index];
    mlir::PassManager manager(root.getContext());
    manager.addPass(step.instantiate());
    outcome.changed.push_back(false);
    const auto runOn = [&](mlir::Operation *target, std::vector<PassMessage> &messages) {
      const std::size_t ops = countOps(target);
      const AllCores cores(target, ops);
      std::optional<llvm::hash_code> before = std::exchange(rootDigest, std::nullopt);
      if (options.findsChanges && (!before || target != root))
        before = digest(target);
      const auto work = [&] {
        const mlir::LogicalResult result = manager.run(target);
        if (mlir::succeeded(result) && target->hasTrait<mlir::OpTrait::SymbolTable>())
          subject.origins.unwrapInAttributes(target);
        return result;
      };
      if (!attempt(index, target, ops, messages, work) || !options.findsChanges)
        return false;
      const llvm::hash_code after = digest(target);
      if (target == root)
        rootDigest = after;
      return after != before;
    };
    if (functions.empty()) {
      forEachTarget(root, step.anchors, [&](mlir::Operation *target) {
        if (runOn(target, outcome.messages))
          outcome.changed.back() = true;
      });
    }
    for (Function &function : functions) {
      if (function.known || !plan.matches(step.anchors.front(), function.op))
        continue;
      forEachTarget(function.op, llvm::ArrayRef(step.anchors).drop_front(),
                    [&](mlir::Operation *target) {
                      if (runOn(target, function.messages))
                        function.changed[index] = true;
                    });
    }
  }

  void forEachTarget(mlir::Operation *op, llvm::ArrayRef<Anchor> anchors,
                     llvm::function_ref<void(mlir::Operation *)> visit) {
    if (anchors.empty())
      return visit(op);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Operation &child : region.getOps())
        if (!subject.bystanders.contains(&child) && plan.matches(anchors.front(), &child))
          forEachTarget(&child, anchors.drop_front(), visit);
  }

  /// Does `work` in the name of a step, on a `target` of so many `ops`. True if it succeeds.
  bool attempt(std::size_t index, mlir::Operation *target, std::size_t ops,
               std::vector<PassMessage> &messages, llvm::function_ref<mlir::LogicalResult()> work) {
    // Each further hang would cost the whole time limit again.
    if (outcome.stepFailure)
      return false;
    const std::optional<std::size_t> origin = subject.origins.find(target->getLoc());
    bool explained = false;
    const auto report = [&](PassMessage message) {
      message.step = index;
      if (!message.origin)
        message.origin = origin;
      explained = explained || message.severity == mlir::DiagnosticSeverity::Error;
      messages.push_back(std::move(message));
    };
    const mlir::ScopedDiagnosticHandler handler(root.getContext(), [&](mlir::Diagnostic &said) {
      report(PassMessage::from(said, subject.origins));
    });

    const std::string name = "the pass '" + plan.steps[index].name + "'";
    const Step step{name.c_str(), fingerprint + (std::uint64_t{index} << 32) + origin.value_or(0),
                    ops * bytesPerOp};
    bool succeeded = false;
    outcome.stepFailure = options.guard(step, [&] { succeeded = mlir::succeeded(work()); });
    if (succeeded)
      return true;
    outcome.failed = true;
    if (outcome.stepFailure || !explained)
      report({.text = outcome.stepFailure ? outcome.stepFailure->message : name + " failed"});
    return false;
  }

  void finish(bool keepResults) {
    for (Function &function : functions) {
      if (function.known) {
        root.getBody()->getOperations().insert(function.op->getIterator(),
                                               compat::clone(function.known->op.get()));
        function.op->erase();
      } else if (options.results && keepResults) {
        remember(function);
      }
    }
    if (keepResults)
      outcome.parts = std::move(parts);
    if (options.results)
      options.results->trim(functions.size());
    // A pass manager checks the module too, after the passes nested in it.
    if (!plan.steps.empty() && !plan.steps.back().anchors.empty() && subject.bystanders.empty())
      attempt(plan.steps.size() - 1, root, subject.origins.size(), outcome.messages,
              [&] { return mlir::verify(root, /*verifyRecursively=*/false); });
  }

  void remember(const Function &function) {
    std::vector<PassMessage> messages = function.messages;
    bool contained = true;
    for (PassMessage &message : messages)
      forEachOrigin(message, [&](std::size_t &origin) {
        origin -= function.origin;
        contained = contained && origin < function.ops;
      });
    if (contained && !quotesLocations(function.op))
      options.results->add(function.key,
                           {compat::clone(function.op), function.changed, std::move(messages)});
  }

  /// Merges what is known of each function into the outcome.
  void collect() {
    const std::size_t started = outcome.changed.size();
    for (Function &function : functions) {
      if (function.known) {
        function.changed = function.known->changed;
        function.messages = function.known->messages;
        for (PassMessage &message : function.messages)
          forEachOrigin(message, [&](std::size_t &origin) { origin += function.origin; });
      }
      if (!outcome.parts.empty())
        outcome.parts[function.part].changed = function.changed;
      for (std::size_t step = 0; step < started; ++step)
        outcome.changed[step] = outcome.changed[step] || function.changed[step];
      for (PassMessage &message : function.messages)
        if (message.step < started)
          outcome.messages.push_back(std::move(message));
    }
    llvm::stable_sort(outcome.messages,
                      [](const PassMessage &a, const PassMessage &b) { return a.step < b.step; });
  }

  const Plan &plan;
  Subject &subject;
  const RunOptions &options;
  mlir::ModuleOp root;
  const std::uint64_t fingerprint;
  std::vector<Function> functions;
  std::vector<RunResult::Part> parts;
  /// Set if the last pass ran on the root.
  std::optional<llvm::hash_code> rootDigest;
  RunResult outcome;
};

} // namespace

PassMessage PassMessage::from(const mlir::Diagnostic &diagnostic, const Origins &origins) {
  PassMessage message{diagnostic.getSeverity(), diagnostic.str(),
                      origins.find(diagnostic.getLocation())};
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    message.notes.push_back({note.str(), origins.find(note.getLocation())});
  return message;
}

std::shared_ptr<const FunctionResults::Result> FunctionResults::find(std::size_t key) {
  recent.insert(older.extract(key));
  const auto found = recent.find(key);
  return found == recent.end() ? nullptr : found->second;
}

void FunctionResults::add(std::size_t key, Result result) {
  recent[key] = std::make_shared<const Result>(std::move(result));
}

void FunctionResults::trim(std::size_t live) {
  constexpr std::size_t slack = 64;
  if (recent.size() > live + slack)
    older = std::exchange(recent, {});
}

AllCores::AllCores(mlir::Operation *root, std::size_t ops) : context(*root->getContext()) {
  constexpr std::size_t fewestOps = 10'000;
  if (root->getParentOp() == nullptr && ops >= fewestOps)
    context.setThreadPool(threadPool());
}

RunResult run(const Plan &plan, Subject &subject, const RunOptions &options) {
  return Runner(plan, subject, options).run();
}

} // namespace irlens::passes::pipeline
