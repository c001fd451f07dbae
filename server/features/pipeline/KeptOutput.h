#pragma once

#include "server/features/pipeline/Input.h"

namespace irlens::pipeline {

/// The text that a function-level pipeline last gave for a whole chunk. While edits stay inside
/// function bodies and leave the module's aliases as they are, those functions are run alone and
/// their text is put in, so that the chunk is neither parsed nor printed.
class KeptOutput {
public:
  /// Null if nothing is kept for this chunk and pipeline.
  static std::shared_ptr<KeptOutput> find(Snapshot &snapshot, const text::Chunk &chunk,
                                          const passes::pipeline::Plan &plan);
  /// Keeps the `output` of a run on a whole chunk, if it can be taken apart.
  static void keep(Snapshot &snapshot, const text::Chunk &chunk, const passes::pipeline::Plan &plan,
                   const PipelineInput &input, const passes::pipeline::RunResult &outcome,
                   std::string_view output);

  using Run = llvm::function_ref<passes::pipeline::RunResult(PipelineInput &)>;
  /// Brings it up to date, and gives the outcome for the chunk. Nothing if that takes a whole run.
  std::optional<passes::pipeline::RunResult> update(Snapshot &snapshot, const text::Chunk &chunk,
                                                    const passes::pipeline::Plan &plan, Run run);
  std::string text() const;

private:
  /// An op directly in the module.
  struct Part {
    std::string printed;
    /// For each step; empty if the pipeline does not run on it.
    std::vector<bool> changed;
  };
  /// A function that can be run alone.
  struct Function {
    std::size_t part = 0;
    /// Of its source text up to the first op of its body.
    std::uint64_t headHash = 0;
    std::vector<text::NameKey> aliases;
  };

  bool rerun(Snapshot &snapshot, const text::Piece &piece, Function &function,
             const passes::pipeline::Plan &plan, Run run);

  std::string pipeline;
  /// Of the chunk's pieces of source text, and the functions by their place among those.
  std::vector<std::uint64_t> pieceHashes;
  std::map<std::size_t, Function> functions;
  /// The aliases and the module's first line, its ops, and its end.
  std::string head;
  std::vector<Part> parts;
  std::string tail;
  /// The definition of each alias, in `head`.
  llvm::DenseMap<llvm::StringRef, llvm::StringRef> aliases;
};

} // namespace irlens::pipeline
