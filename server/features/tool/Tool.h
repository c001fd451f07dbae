/// Answers from a project's own `*-opt` program, for text in dialects that irlens lacks.
#pragma once

#include "protocol/CallGraph.h"
#include "protocol/Cse.h"
#include "protocol/Findings.h"
#include "protocol/Pipeline.h"
#include "server/features/Coverage.h"
#include "server/features/tool/Executable.h"
#include "server/features/tool/OpList.h"

#include "llvm/ADT/DenseMap.h"

namespace irlens::tool {

using protocol::Expected;

/// What one run of the tool gave.
struct Reading {
  Output output;
  /// If it succeeded.
  std::optional<OpList> listing;
};

/// One chunk's text and what the tool has made of it. Lasts until that text changes.
struct ChunkState {
  /// Has the same offsets as the chunk.
  std::string input;
  /// By arguments.
  std::map<std::vector<std::string>, Reading> readings;
  /// For the ops of the reading with no passes.
  std::vector<std::optional<text::Span>> spans;
  /// The state after each step of one pipeline, from 0 steps.
  std::string pipeline;
  std::vector<std::shared_ptr<const Reading>> states;
};

/// A chunk, for one request.
struct ToolChunk {
  /// Runs the tool on `input`, which is this chunk's or an earlier output.
  Expected<Reading> run(std::vector<std::string> arguments, std::string_view input,
                        bool sandboxed) const;
  /// The chunk in generic form after `passes`, which go inside `builtin.module(...)`.
  Expected<const Reading *> after(const std::string &passes, bool sandboxed = false) const;

  /// The next four need `after("")` to have succeeded.
  const std::vector<ListedOp> &ops() const;
  /// The ops that have text of their own, by the first of their `places`.
  llvm::DenseMap<text::Offset, std::size_t> opsByPlace() const;
  /// In the document. Nothing for an op that has no text of its own.
  std::optional<text::Span> span(std::size_t op) const;
  protocol::Range range(std::size_t op) const;
  /// What the tool reported on its standard error.
  std::vector<protocol::Diagnostic> diagnostics(const Output &output,
                                                const std::string &code) const;

  Snapshot &snapshot;
  const Executable &program;
  text::Span extent;
  std::shared_ptr<ChunkState> state;
  /// The chunk is a dump of an op without its module, so that its callers are missing.
  bool isCutOut = false;
};

/// A document, for one request.
struct Tool {
  Tool(Snapshot &snapshot, const Executable &program);
  /// The chunks that overlap `selection` and that the tool accepts.
  Expected<std::vector<ToolChunk>> validChunks(text::Span selection) const;
  /// Gives up on the functions of the other chunks there.
  void giveUpRejected(text::Span selection, Coverage &coverage, std::string_view kind = {}) const;
  /// For a method that has answers for all the other functions.
  std::vector<protocol::Undecided> rejected(text::Span selection) const;

  Snapshot &snapshot;
  std::vector<ToolChunk> chunks;
  /// The text has an op, type or attribute of a dialect that is not registered.
  bool isForeign = false;
};

Expected<protocol::DiagnosticsResult> diagnose(const Tool &tool, const protocol::DocumentParams &);
Expected<protocol::CseResult> cseCandidates(const Tool &tool, const protocol::QueryParams &params);
Expected<protocol::CallGraphResult> callGraph(const Tool &tool,
                                              const protocol::CallGraphParams &params);
Expected<protocol::InlineHistoryResult> inlineHistory(const Tool &tool,
                                                      const protocol::InlineHistoryParams &params);
/// The same, but what has no answer goes to `coverage`.
Expected<protocol::InlineHistoryResult> judgeCalls(const Tool &tool,
                                                   const protocol::InlineHistoryParams &params,
                                                   Coverage &coverage, std::string_view kind);
/// The tool's findings on calls and redundant ops, and irlens's own of the other kinds.
protocol::FindingsResult findings(const Tool &tool, protocol::FindingsParams params);
Expected<protocol::RunPipelineResult> runPipeline(const Tool &tool,
                                                  const protocol::RunPipelineParams &params);
Expected<protocol::PipelineStepResult> pipelineStep(const Tool &tool,
                                                    const protocol::PipelineStepParams &params);

} // namespace irlens::tool
