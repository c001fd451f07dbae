/// A textual pipeline, flattened into one step for each pass.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir {
class Operation;
class Pass;
} // namespace mlir

namespace irlens::passes::pipeline {

/// An op name, or `any`, that passes are nested on.
struct Anchor {
  std::string name;
  /// Tells apart the nestings of one pipeline.
  unsigned id = 0;
};

/// A pass, or a named pipeline, as it was written.
struct Element {
  /// Outermost first, without the top module.
  std::vector<Anchor> anchors;
  std::string name;
  /// Without the braces.
  std::string options;

  /// Such as `builtin.module/func.func`.
  std::string anchorPath() const;
  /// A pipeline of this element alone, as `--pass-pipeline` takes it.
  std::string alone() const;
};

struct PipelineOutline {
  std::vector<Element> elements;
  /// The pipeline was wrapped in `builtin.module(...)`, so no pass is nested unless it says so.
  bool anchored = false;
};

/// Reads the structure alone, so the passes need not be registered. Takes what `pipelineOfPasted`
/// does.
llvm::Expected<PipelineOutline> outline(llvm::StringRef pasted);

/// Upstream's. Not done at start-up, since most processes never run a pipeline.
void registerPasses();
/// Whether upstream or a plugin has a pass or a pipeline of this name.
bool isRegistered(llvm::StringRef name);
/// Prints their names on `llvm::outs()`, as `mlir-opt --list-passes` does. MLIR has no other list.
void printRegistered();

/// Belongs to no context.
class Plan {
public:
  struct Step : Element {
    std::shared_ptr<const mlir::Pass> pass;
    /// As `Element::alone`, also for a pass out of a named pipeline.
    std::string pipeline;
    std::unique_ptr<mlir::Pass> instantiate() const;
  };

  /// Named pipelines are expanded into their passes.
  static llvm::Expected<Plan> parse(llvm::StringRef text);

  /// How deep below the top module the shallowest step is; from 1, the plan is function-level.
  std::size_t depth() const;
  /// Whether a pass manager would run the passes under `anchor` on `op`.
  bool matches(const Anchor &anchor, mlir::Operation *op) const;

  std::string text;
  std::vector<Step> steps;
};

} // namespace irlens::passes::pipeline
