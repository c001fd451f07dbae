/// Running passes on the live text. No method here keeps state for a client: each names the
/// pipeline again, and answers for the document as it is then.
#pragma once

#include "protocol/Diagnostics.h"

namespace irlens::protocol {

/// With `range`, the IR that is shown is that of the functions, or other ops directly in a module,
/// that overlap it. A function-level pipeline then runs on those alone, which is the quick way to
/// follow edits.
struct PipelineParams : QueryParams {
  /// As `mlir-opt --pass-pipeline` takes it. Without the outer `builtin.module(...)`, as in
  /// `canonicalize,cse`, each pass is nested where it fits, like a flag of `mlir-opt`. Flags, or
  /// a whole command, do too. A client may leave it out to mean that of the `mlir_reproducer`.
  std::string pipeline;
  /// Seconds of processor time for each pass; 0 for no limit. By default there is none for a client
  /// that shows progress, whose user can cancel, and 60 or more for any other.
  std::optional<double> timeout;
};
BOOST_DESCRIBE_STRUCT(PipelineParams, (QueryParams), (pipeline, timeout))

/// `irlens/runPipeline`. A pipeline that does not parse is an `invalidParams` error.
struct RunPipelineParams : PipelineParams {
  /// Asks for all `states` at once, which is cheaper than `irlens/pipelineStep` for each.
  std::optional<bool> states;
  /// Asks for times and counts of ops. Every function is then run anew.
  std::optional<bool> statistics;
};
BOOST_DESCRIBE_STRUCT(RunPipelineParams, (PipelineParams), (states, statistics))

/// Over several `// -----` chunks, a step has the last of these that any chunk gave it.
enum class StepStatus : std::uint8_t { skipped, ran, failed, crashed, deadline, memory };
BOOST_DESCRIBE_ENUM(StepStatus, skipped, ran, failed, crashed, deadline, memory)

/// One pass, over all the ops that it is nested on.
struct PipelineStep {
  /// Such as `canonicalize`.
  std::string pass;
  /// The ops that it is nested on, such as `builtin.module/func.func`.
  std::string anchor;
  /// With a `range`, whether it changed the functions there.
  bool changed = false;
  /// `skipped`: the text has errors, or an earlier step did not succeed.
  StepStatus status = StepStatus::skipped;
  /// The step alone, with its options, as `--pass-pipeline` takes it.
  std::optional<std::string> pipeline;
  /// The index in `RunPipelineResult::diagnostics` of the error that ended it.
  std::optional<std::uint32_t> error;
  /// With `statistics`: processor time, the verifier's included, and the number of ops after it.
  std::optional<double> seconds;
  std::optional<std::uint64_t> opCount;
  /// With `statistics`: how many ops of each name it added, or removed if negative.
  std::optional<std::map<std::string, std::int64_t>> ops;
};
BOOST_DESCRIBE_STRUCT(PipelineStep, (),
                      (pass, anchor, changed, status, pipeline, error, seconds, opCount, ops))

struct RunPipelineResult {
  std::int64_t version = 0;
  /// What `mlir-opt --split-input-file` prints, so nothing for a chunk that failed.
  std::string output;
  std::vector<PipelineStep> steps;
  /// Errors in the text, and what passes reported, on source ranges. `code` is the pass's name.
  std::vector<Diagnostic> diagnostics;
  /// What passes wrote to their standard output and error.
  std::string log;
  /// For a function-level pipeline: how many functions it ran on, and how many it did not need to.
  std::uint32_t ranOn = 0;
  std::uint32_t reused = 0;
  /// The IR after each number of steps, from 0. A chunk that failed stays as it last was.
  std::optional<std::vector<std::string>> states;
};
BOOST_DESCRIBE_STRUCT(RunPipelineResult, (),
                      (version, output, steps, diagnostics, log, ranOn, reused, states))

/// `irlens/pipelineStep`
struct PipelineStepParams : PipelineParams {
  /// An index into `RunPipelineResult::steps`.
  std::uint32_t step = 0;
  /// In place of the printed IR, asks for the texts of two `DiffSide`s, for a viewer that compares
  /// lines.
  std::optional<bool> sides;
};
BOOST_DESCRIBE_STRUCT(PipelineStepParams, (PipelineParams), (step, sides))

/// The op that starts on `line` of printed IR (from 0) came from the source op at `range`.
struct LineOrigin {
  std::uint32_t line = 0;
  Range range;
};
BOOST_DESCRIBE_STRUCT(LineOrigin, (), (line, range))

struct PrintedIr {
  std::string text;
  /// Ordered by line. Ops whose origin a pass dropped are left out.
  std::vector<LineOrigin> origins;
};
BOOST_DESCRIBE_STRUCT(PrintedIr, (), (text, origins))

/// A side has no text for a chunk that did not get that far.
struct PipelineStepResult {
  std::int64_t version = 0;
  std::string pass;
  PrintedIr before;
  PrintedIr after;
};
BOOST_DESCRIBE_STRUCT(PipelineStepResult, (), (version, pass, before, after))

/// `irlens/traceOp`: what the pipeline does to the innermost op at `position`.
struct TraceOpParams : PositionParams {
  std::string pipeline;
  /// As in `PipelineParams`.
  std::optional<double> timeout;
};
BOOST_DESCRIBE_STRUCT(TraceOpParams, (PositionParams), (pipeline, timeout))

/// `modified`: other operands, attributes or types. `replaced`: other ops stand for it now.
/// `merged`: it is gone, and its users take an equal op instead.
enum class OpFate : std::uint8_t { moved, modified, copied, replaced, merged, removed };
BOOST_DESCRIBE_ENUM(OpFate, moved, modified, copied, replaced, merged, removed)

struct OpEvent {
  std::uint32_t step = 0;
  std::string pass;
  OpFate fate = OpFate::modified;
  /// The names of the ops that stand for it after the step, without repeats. Once a named op such
  /// as `linalg.matmul` is gone, those from its unwritten body are among them.
  std::vector<std::string> ops;
  /// The source op that it was `merged` with.
  std::optional<Range> into;
};
BOOST_DESCRIBE_STRUCT(OpEvent, (), (step, pass, fate, ops, into))

struct TraceOpResult {
  std::int64_t version = 0;
  Range range;
  std::string name;
  /// In step order; empty if no step touched the op.
  std::vector<OpEvent> events;
  /// False if a step did not succeed, so that those after it are unknown.
  bool complete = true;
};
BOOST_DESCRIBE_STRUCT(TraceOpResult, (), (version, range, name, events, complete))

/// The one argument of `irlens.runPipeline`, the command of a lens on a `// RUN:` line. The client
/// implements it, by asking `irlens/runPipeline`.
struct RunPipelineArgument {
  std::string uri;
  std::string pipeline;
};
BOOST_DESCRIBE_STRUCT(RunPipelineArgument, (), (uri, pipeline))

} // namespace irlens::protocol
