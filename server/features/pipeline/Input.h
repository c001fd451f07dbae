/// Copies of a chunk's IR for passes to change, and their way back to text.
#pragma once

#include "passes/pipeline/Run.h"
#include "protocol/Pipeline.h"
#include "server/features/pipeline/PrintedOps.h"
#include "server/ir/Snapshot.h"

namespace irlens::pipeline {

/// A context for one chunk and one pipeline, like that of a run of `mlir-opt`.
struct PipelineContext;

class PipelineInput {
public:
  /// With a `selection`, it may hold only the functions that overlap it.
  PipelineInput(Snapshot &snapshot, const text::Chunk &chunk, const passes::pipeline::Plan &plan,
                std::optional<text::Span> selection);

  /// False if the text has errors.
  bool isValid() const { return static_cast<bool>(subject.root); }
  /// Whether the input holds only the selected functions.
  bool isPartialCopy() const { return !workspace; }
  /// What the selection shows of the IR as it is now, or all of it.
  protocol::PrintedIr print(bool withOrigins);
  /// A hash of what `print` would give.
  llvm::hash_code digest();
  /// The ops of what `print` would give, without the module around a selection.
  OpCounts countOps();
  protocol::Diagnostic describe(const passes::pipeline::PassMessage &message,
                                std::string code) const;
  /// The origin of the innermost op at `offset`.
  std::optional<std::size_t> originAt(text::Offset offset) const;

private:
  bool copyFunctions(const passes::pipeline::Plan &plan);
  bool nestsTooDeeply();
  void parseChunk(const passes::pipeline::Plan &plan);
  void parse(const std::string &text);
  void parseText(const std::string &text);
  void addOrigin(mlir::Operation *op, text::Span span);
  bool showsAll();
  void forEachSelected(mlir::Operation *parent, llvm::function_ref<void(mlir::Operation &)> visit);

  Snapshot &snapshot;
  const text::Chunk &chunk;
  std::optional<text::Span> selection;
  /// Of the chunk, without its marker.
  text::Span extent;
  /// Tells one guarded printing from another.
  std::uint64_t prints;
  std::shared_ptr<PipelineContext> workspace;
  /// The names of the selected symbols, by which they are still known once a pass drops locations.
  llvm::DenseSet<mlir::Attribute> selectedNames;
  /// Stays true once it is, so that the steps after it are all compared in the same view.
  bool selectionSharesValues = false;

public:
  /// Declared after the workspace, whose context it may live in.
  passes::pipeline::Subject subject;
  /// Where each origin is in the text.
  std::vector<text::Span> spans;
  /// Null if earlier results cannot be used.
  passes::pipeline::FunctionResults *results = nullptr;
  std::vector<protocol::Diagnostic> diagnostics;
};

} // namespace irlens::pipeline
