/// Runs a plan one step at a time, each over the whole input, so that there is a state between any
/// two steps.
#pragma once

#include "passes/common/Program.h"
#include "passes/pipeline/Origins.h"
#include "passes/pipeline/Plan.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"

#include <unordered_map>

namespace irlens::passes::pipeline {

/// IR that passes may change.
struct Subject {
  mlir::OwningOpRef<mlir::ModuleOp> root;
  /// Added in pre-order.
  Origins origins;
  /// Ops that are there only for others to refer to. No pass runs on them.
  llvm::DenseSet<mlir::Operation *> bystanders;
  /// A hash of the subject's text, the same in every process.
  std::uint64_t fingerprint = 0;
};

struct PassMessage {
  struct Note {
    std::string text;
    std::optional<std::size_t> origin;
  };

  mlir::DiagnosticSeverity severity = mlir::DiagnosticSeverity::Error;
  std::string text;
  std::optional<std::size_t> origin;
  std::vector<Note> notes;
  std::size_t step = 0;

  static PassMessage from(const mlir::Diagnostic &diagnostic, const Origins &origins);
};

struct RunResult {
  /// For each step that was started.
  std::vector<bool> changed;
  /// The last step that was started did not succeed, and the IR is of no use.
  bool failed = false;
  std::optional<StepFailure> stepFailure;
  std::vector<PassMessage> messages;
  /// Ops directly in the module, under a function-level plan.
  std::size_t ranOn = 0;
  std::size_t reused = 0;

  struct Part {
    std::size_t origin = 0;
    /// For each step; empty if the plan does not run on this op.
    std::vector<bool> changed;
  };
  /// The ops directly in the module, if a function-level plan ran to its end and added none.
  std::vector<Part> parts;
};

/// What function-level plans made of the ops directly in a module. For one context.
class FunctionResults {
public:
  struct Result {
    mlir::OwningOpRef<mlir::Operation *> op;
    std::vector<bool> changed;
    /// With origins counted from the function's own.
    std::vector<PassMessage> messages;
  };

  std::shared_ptr<const Result> find(std::size_t key);
  void add(std::size_t key, Result result);
  /// Forgets what was not used lately, once there is much more than the `live` results.
  void trim(std::size_t live);

private:
  std::unordered_map<std::size_t, std::shared_ptr<const Result>> recent, older;
};

struct RunOptions {
  /// As `Program::guard`.
  llvm::function_ref<std::optional<StepFailure>(const Step &, llvm::function_ref<void()>)> guard;
  /// Called with the number of steps done, from 0. The run stops when it returns false.
  llvm::function_ref<bool(std::size_t)> proceed;
  /// Spares the functions that are as they were, but then only the last state is complete.
  FunctionResults *results = nullptr;
  /// If false, no step counts as `changed`, which spares hashing the IR. Needed for `results`.
  bool findsChanges = true;
};

/// Lets MLIR use threads while it lives, as `mlir-opt` does, if `root` is a module of so many `ops`
/// that they pay. Its verifier and some passes then take several functions at once.
class AllCores {
public:
  AllCores(mlir::Operation *root, std::size_t ops);
  AllCores(const AllCores &) = delete;
  AllCores &operator=(const AllCores &) = delete;
  ~AllCores() { context.disableMultithreading(); }

private:
  mlir::MLIRContext &context;
};

RunResult run(const Plan &plan, Subject &subject, const RunOptions &options);

} // namespace irlens::passes::pipeline
