/// `irlens/runPipeline`, `irlens/pipelineStep` and `irlens/traceOp`.
#include "passes/pipeline/Trace.h"
#include "server/features/Coverage.h"
#include "server/features/ExpectedErrors.h"
#include "server/features/Features.h"
#include "server/features/pipeline/Chunks.h"
#include "server/features/pipeline/Fates.h"
#include "server/features/pipeline/KeptOutput.h"
#include "server/features/pipeline/Methods.h"
#include "server/features/pipeline/PassTimer.h"
#include "server/features/pipeline/StepSides.h"
#include "server/platform/StandardStreams.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <array>

namespace irlens {
namespace {

using passes::pipeline::Plan;
using passes::pipeline::RunResult;
using pipeline::KeptOutput;
using pipeline::PipelineInput;
using protocol::Expected;

/// Takes what passes print, for as long as the result lives.
platform::CapturedOutput captureOutput() {
  return platform::CapturedOutput([] { llvm::outs().flush(); });
}

Expected<Plan> makePlan(Snapshot &snapshot, const std::string &text) {
  const auto output = captureOutput();
  Expected<Plan> result = protocol::Error{};
  // Some passes check their options by aborting.
  const auto stepFailure =
      snapshot.guard({"setting up the pipeline", llvm::xxh3_64bits(text)}, [&] {
        llvm::Expected<Plan> plan = Plan::parse(text);
        if (plan) {
          result = std::move(*plan);
          return;
        }
        const std::string message = llvm::toString(plan.takeError()) + '\n' + output.text();
        result = protocol::Error{protocol::ErrorCode::invalidParams,
                                 llvm::StringRef(message).trim().str()};
      });
  if (stepFailure)
    return protocol::Error{protocol::ErrorCode::invalidParams, stepFailure->message};
  return result;
}

std::optional<text::Span> selectionOf(const View &view, const protocol::QueryParams &params) {
  return params.range ? std::optional(view.span(*params.range)) : std::nullopt;
}

/// `watch` sees the state after each number of steps, from 0, and the seconds that the last one
/// took, until it returns false. Without it, functions that have not changed are not run again.
RunResult runOn(Snapshot &snapshot, const Plan &plan, std::optional<double> timeout,
                PipelineInput &input, llvm::function_ref<bool(std::size_t, double)> watch = nullptr,
                bool findsChanges = true) {
  pipeline::PassTimer timer(snapshot, timeout);
  const auto guard = [&](const passes::Step &step, llvm::function_ref<void()> work) {
    return timer.guard(step, work);
  };
  const auto proceed = [&](std::size_t done) {
    const double seconds = timer.startPass();
    if (watch)
      input.subject.origins.restoreDropped(*input.subject.root);
    return (!watch || watch(done, seconds)) && snapshot.checkpoint(done, plan.steps.size());
  };
  return passes::pipeline::run(plan, input.subject,
                               {guard, proceed, watch ? nullptr : input.results, findsChanges});
}

protocol::StepStatus statusOfLastStep(const RunResult &outcome) {
  if (!outcome.stepFailure)
    return outcome.failed ? protocol::StepStatus::failed : protocol::StepStatus::ran;
  switch (outcome.stepFailure->cause) {
  case passes::StepFailure::Cause::deadline:
    return protocol::StepStatus::deadline;
  case passes::StepFailure::Cause::memory:
    return protocol::StepStatus::memory;
  case passes::StepFailure::Cause::crashed:
    break;
  }
  return protocol::StepStatus::crashed;
}

void addSteps(const RunResult &outcome, protocol::RunPipelineResult &result) {
  for (const auto [index, changed] : llvm::enumerate(outcome.changed))
    pipeline::mergeStep(result.steps[index], changed,
                        index + 1 == outcome.changed.size() ? statusOfLastStep(outcome)
                                                            : protocol::StepStatus::ran);
  result.ranOn += outcome.ranOn;
  result.reused += outcome.reused;
}

/// Adds the messages of the passes, and tells the step that did not succeed which is its error.
void addMessages(const View &view, const RunResult &outcome, const Plan &plan,
                 const PipelineInput &input, protocol::RunPipelineResult &result) {
  std::optional<std::uint32_t> error;
  for (const passes::pipeline::PassMessage &message : outcome.messages) {
    if (outcome.failed && message.step + 1 == outcome.changed.size() &&
        message.severity == mlir::DiagnosticSeverity::Error &&
        (outcome.stepFailure ? message.text == outcome.stepFailure->message : !error))
      error = result.diagnostics.size();
    result.diagnostics.push_back(input.describe(message, plan.steps[message.step].name));
    // As in the text's own diagnostics, an error that a test announces is no fault.
    protocol::Diagnostic &added = result.diagnostics.back();
    if (added.severity == protocol::Severity::error &&
        isAnnounced(view.source, {.span = view.span(added.range), .message = added.message}))
      added.severity = protocol::Severity::information;
  }
  if (!error)
    return;
  protocol::PipelineStep &step = result.steps[outcome.changed.size() - 1];
  if (!step.error || statusOfLastStep(outcome) > step.status)
    step.error = error;
}

/// Gives the chunk's output, and adds all else to `result`.
std::string runChunk(Snapshot &snapshot, const text::Chunk &chunk, const Plan &plan,
                     const protocol::RunPipelineParams &params,
                     protocol::RunPipelineResult &result) {
  const bool withStates = params.states.value_or(false);
  const bool withStatistics = params.statistics.value_or(false);
  const bool mayKeep = !params.range && !withStates && !withStatistics;
  const auto run = [&](PipelineInput &input) {
    return runOn(snapshot, plan, params.timeout, input);
  };
  if (const auto kept = mayKeep ? KeptOutput::find(snapshot, chunk, plan) : nullptr)
    if (const std::optional<RunResult> outcome = kept->update(snapshot, chunk, plan, run)) {
      addSteps(*outcome, result);
      return kept->text();
    }

  PipelineInput input(snapshot, chunk, plan, selectionOf(snapshot, params));
  std::vector<std::string> states;
  // The passes then run on more than is shown, and what they change elsewhere does not count.
  const bool showsPart = params.range && !input.isPartialCopy();
  std::vector<llvm::hash_code> digests;
  pipeline::OpCounts counts;
  const auto watch = [&](std::size_t done, double seconds) {
    if (withStatistics) {
      const pipeline::OpCounts before = std::exchange(counts, input.countOps());
      if (done > 0) {
        protocol::PipelineStep &step = result.steps[done - 1];
        step.seconds = step.seconds.value_or(0) + seconds;
        pipeline::addCounts(step, before, counts);
      }
    }
    if (withStates)
      states.push_back(input.print(false).text);
    if (showsPart)
      digests.push_back(input.digest());
    return true;
  };
  RunResult outcome{.failed = true};
  if (input.isValid())
    outcome = withStates || withStatistics || showsPart
                  ? runOn(snapshot, plan, params.timeout, input, watch, !showsPart)
                  : run(input);
  for (std::size_t done = 1; done < digests.size(); ++done)
    outcome.changed[done - 1] = digests[done] != digests[done - 1];
  if (withStates)
    pipeline::mergeStates(result, states);
  std::string output;
  if (!outcome.failed)
    output = withStates ? std::move(states.back()) : input.print(false).text;
  llvm::append_range(result.diagnostics, input.diagnostics);
  addMessages(snapshot, outcome, plan, input, result);
  addSteps(outcome, result);
  if (mayKeep && !outcome.failed)
    KeptOutput::keep(snapshot, chunk, plan, input, outcome, output);
  return output;
}

Expected<protocol::RunPipelineResult> runPipeline(Snapshot &snapshot,
                                                  const protocol::RunPipelineParams &params) {
  const Expected<Plan> plan = makePlan(snapshot, params.pipeline);
  if (!plan)
    return plan.error();
  protocol::RunPipelineResult result{.version = snapshot.version};
  for (const Plan::Step &step : plan->steps)
    result.steps.push_back(
        {.pass = step.name, .anchor = step.anchorPath(), .pipeline = step.pipeline});

  const auto log = captureOutput();
  pipeline::JoinedIr output;
  const std::optional<text::Span> selection = selectionOf(snapshot, params);
  for (const text::Chunk *chunk : pipeline::chunksIn(snapshot.source, selection)) {
    if (!snapshot.checkpoint(0, plan->steps.size()))
      break;
    output.add({runChunk(snapshot, *chunk, *plan, params, result), {}});
  }
  result.output = std::move(output.whole.text);
  result.log = log.text();
  return result;
}

Expected<protocol::PipelineStepResult> showStep(Snapshot &snapshot,
                                                const protocol::PipelineStepParams &params) {
  const Expected<Plan> plan = makePlan(snapshot, params.pipeline);
  if (!plan)
    return plan.error();
  if (params.step >= plan->steps.size())
    return pipeline::noSuchStep(params.step, plan->steps.size());

  const auto ignored = captureOutput();
  pipeline::JoinedIr before;
  pipeline::JoinedIr after;
  const std::optional<text::Span> selection = selectionOf(snapshot, params);
  for (const text::Chunk *chunk : pipeline::chunksIn(snapshot.source, selection)) {
    PipelineInput input(snapshot, *chunk, *plan, selection);
    std::array<protocol::PrintedIr, 2> sides;
    const auto watch = [&](std::size_t done, double) {
      if (done >= params.step)
        sides[done - params.step] = input.print(true);
      return done <= params.step;
    };
    if (input.isValid())
      runOn(snapshot, *plan, params.timeout, input, watch, /*findsChanges=*/false);
    before.add(std::move(sides[0]));
    after.add(std::move(sides[1]));
  }
  return protocol::PipelineStepResult{snapshot.version, plan->steps[params.step].name,
                                      std::move(before.whole), std::move(after.whole)};
}

Expected<protocol::TraceOpResult> traceOp(Snapshot &snapshot,
                                          const protocol::TraceOpParams &params) {
  const Expected<Plan> plan = makePlan(snapshot, params.pipeline);
  if (!plan)
    return plan.error();
  const text::Offset offset = snapshot.offset(params.position);
  protocol::Error noOp{protocol::ErrorCode::requestFailed, "there is no op at this position"};
  const auto chunks = pipeline::chunksIn(snapshot.source, text::Span{offset, offset});
  if (chunks.empty())
    return noOp;
  PipelineInput input(snapshot, *chunks.front(), *plan, text::Span{offset, offset});
  if (!input.isValid()) {
    const auto error = std::ranges::find(input.diagnostics, protocol::Severity::error,
                                         &protocol::Diagnostic::severity);
    return protocol::Error{protocol::ErrorCode::requestFailed,
                           error == input.diagnostics.end()
                               ? "the text has errors"
                               : "no pass can run: " +
                                     gapOfError(error->range, error->message).why};
  }
  const std::optional<std::size_t> origin = input.originAt(offset);
  if (!origin)
    return noOp;

  const auto ignored = captureOutput();
  protocol::TraceOpResult result{snapshot.version, snapshot.range(input.spans[*origin])};
  // An op that has no text of its own has the span of the op around it.
  const passes::pipeline::Traced traced(
      *input.subject.root, input.subject.origins, *origin,
      [&](std::size_t inner) { return input.spans[inner] == input.spans[*origin]; });
  result.name = traced.name;
  passes::pipeline::Descendants previous;
  const auto watch = [&](std::size_t done, double) {
    passes::pipeline::Descendants now(*input.subject.root, input.subject.origins, traced);
    const auto change = now.since(previous);
    if (const auto fate = done == 0 ? std::nullopt : pipeline::onTheWire(change.fate))
      result.events.push_back(
          {static_cast<std::uint32_t>(done - 1), plan->steps[done - 1].name, *fate, now.names,
           change.into ? std::optional(snapshot.range(input.spans[*change.into])) : std::nullopt});
    previous = std::move(now);
    return !previous.names.empty();
  };
  result.complete =
      !runOn(snapshot, *plan, params.timeout, input, watch, /*findsChanges=*/false).failed;
  return result;
}

std::vector<std::string> listPasses(Snapshot &, const protocol::Nothing &) {
  const auto output = captureOutput();
  passes::pipeline::printRegistered();
  const std::string list = output.text();
  std::vector<std::string> names;
  for (llvm::StringRef line : llvm::split(list, '\n'))
    if (line.consume_front("  --"))
      names.push_back(line.split(' ').first.str());
  return names;
}

} // namespace

void addPipelines(MethodTable &methods) {
  pipeline::addForwarded(methods, "irlens/runPipeline", runPipeline);
  methods.addPart("irlens/pipelineStep", showStep, Sandboxing::always);
  pipeline::addWithPipeline<protocol::PipelineStepParams>(methods, "irlens/pipelineStep",
                                                          pipeline::answerStep);
  pipeline::addForwarded(methods, "irlens/traceOp", traceOp);
  methods.addPart(pipeline::listPassesPart, listPasses, Sandboxing::always);
  pipeline::addLowering(methods);
  pipeline::addReproducer(methods);
}

} // namespace irlens
