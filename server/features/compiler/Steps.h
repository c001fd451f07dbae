/// Pipelines through the user's compiler: one run for each step, each on the output of the one
/// before. The locations in an output say where its ops come from.
#pragma once

#include "passes/pipeline/Plan.h"
#include "protocol/Pipeline.h"
#include "server/compiler/Compiler.h"
#include "server/compiler/Listing.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/DenseMap.h"

namespace irlens::steps {

using protocol::Expected;

/// The IR after some steps.
struct State {
  /// The step that led here, as the compiler took it.
  std::string passes;
  compiler::Output output;
  /// If it succeeded.
  std::optional<compiler::Listing> listing;
  std::string plain;
};
using States = std::vector<std::shared_ptr<const State>>;

/// One chunk's text and its states. Lasts until that text changes.
struct ChunkRuns;

struct ForeignChunk {
  /// With passes, in the sandbox.
  Expected<compiler::Output> run(std::string_view text, const std::string &passes,
                                 compiler::Form form) const;
  /// Where in the document a place in the compiler's input is.
  text::Offset offsetOf(std::uint32_t line, std::uint32_t column) const;
  /// The text of each op, by where its name is.
  llvm::DenseMap<text::Offset, text::Span> opSpans() const;

  Snapshot &snapshot;
  compiler::Compiler &compiler;
  text::Span extent;
  std::shared_ptr<ChunkRuns> runs;
};

/// A document and a pipeline, for one request.
struct Pipeline {
  /// The states after 0 to `count` steps. They end early with one that has no listing.
  Expected<States> statesOf(const ForeignChunk &chunk, std::size_t count) const;

  Snapshot &snapshot;
  std::string text;
  passes::pipeline::PipelineOutline outline;
  std::vector<ForeignChunk> chunks;
};

/// Nothing if irlens has all the dialects and passes itself, or if no compiler has them either.
Expected<std::optional<Pipeline>> pipelineForCompiler(Snapshot &snapshot, const std::string &text);

Expected<protocol::RunPipelineResult> runPipeline(const Pipeline &all,
                                                  const protocol::RunPipelineParams &params);
Expected<protocol::PipelineStepResult> pipelineStep(const Pipeline &all,
                                                    const protocol::PipelineStepParams &params);
Expected<protocol::TraceOpResult> traceOp(const Pipeline &all,
                                          const protocol::TraceOpParams &params);

} // namespace irlens::steps
