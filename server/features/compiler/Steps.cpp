#include "server/features/compiler/Steps.h"

#include "server/features/pipeline/Chunks.h"
#include "server/text/Functions.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::steps {
namespace {

using compiler::ListedOp;
using compiler::Output;

protocol::StepStatus statusOf(Output::End end) {
  switch (end) {
  case Output::End::succeeded:
    return protocol::StepStatus::ran;
  case Output::End::deadline:
    return protocol::StepStatus::deadline;
  case Output::End::memory:
    return protocol::StepStatus::memory;
  case Output::End::crashed:
    return protocol::StepStatus::crashed;
  default:
    return protocol::StepStatus::failed;
  }
}

void report(const ForeignChunk &chunk, const Output &output, const std::string &code,
            protocol::RunPipelineResult &result) {
  using Level = compiler::PrintedMessage::Level;
  Snapshot &snapshot = chunk.snapshot;
  const std::size_t before = result.diagnostics.size();
  for (const compiler::PrintedMessage &message : output.messages) {
    const bool isPlaced = message.isInInput();
    const protocol::Range range = snapshot.range(pipeline::tokenAt(
        snapshot.source, chunk.extent, isPlaced ? message.line : 1, isPlaced ? message.column : 1));
    if (message.level != Level::note) {
      const protocol::Severity severity = message.level == Level::error ? protocol::Severity::error
                                          : message.level == Level::warning
                                              ? protocol::Severity::warning
                                              : protocol::Severity::information;
      result.diagnostics.push_back({range, severity, code, chunk.compiler.name(), message.text});
    } else if (result.diagnostics.size() > before) {
      auto &notes = result.diagnostics.back().relatedInformation;
      (notes ? *notes : notes.emplace()).push_back({{snapshot.client.uri, range}, message.text});
    }
  }
  if (output.messages.empty())
    result.log += output.log;
  if (!output.succeeded() && (!output.firstError() || output.end != Output::End::failed))
    result.diagnostics.push_back({.range = snapshot.range({chunk.extent.begin, chunk.extent.begin}),
                                  .code = code,
                                  .message = "in '" + code + "', " + output.failure});
}

std::optional<text::Offset> originOf(const ForeignChunk &chunk, const ListedOp &op) {
  if (op.places.empty())
    return std::nullopt;
  return chunk.offsetOf(op.places.front().line, op.places.front().column);
}

protocol::PrintedIr withOrigins(const ForeignChunk &chunk, const State &state) {
  protocol::PrintedIr printed{state.plain, {}};
  const auto spans = chunk.opSpans();
  for (const ListedOp &op : state.listing->ops)
    if (const auto origin = originOf(chunk, op); origin && spans.contains(*origin))
      printed.origins.push_back(
          {state.listing->plainLine(op), chunk.snapshot.range(spans.lookup(*origin))});
  return printed;
}

/// Where the functions start that `range` overlaps.
llvm::DenseSet<text::Offset> functionsAt(const ForeignChunk &chunk,
                                         const std::optional<protocol::Range> &range) {
  llvm::DenseSet<text::Offset> starts;
  if (!range)
    return starts;
  const text::Source &source = chunk.snapshot.source;
  const text::Span selection = chunk.snapshot.span(*range);
  for (const text::Unit *unit : source.unitsIn(selection))
    for (const text::WrittenFunction &function : text::functionsIn(source, *unit))
      if (function.name && chunk.extent.contains(function.span.begin) &&
          pipeline::overlaps(function.span, selection))
        starts.insert(function.span.begin);
  return starts;
}

/// The lines of the ops that come from these places.
std::vector<llvm::StringRef> linesOf(const ForeignChunk &chunk, const State &state,
                                     const llvm::DenseSet<text::Offset> &starts) {
  llvm::SmallVector<llvm::StringRef> all;
  llvm::StringRef(state.plain).split(all, '\n');
  std::vector<llvm::StringRef> lines;
  for (const ListedOp &op : state.listing->ops)
    if (const auto origin = originOf(chunk, op); origin && starts.contains(*origin))
      llvm::append_range(lines, llvm::ArrayRef(all).slice(state.listing->plainLine(op),
                                                          op.lastLine - op.line + 1));
  return lines;
}

/// Whether the functions that start at `starts` differ, or with none of those, anything.
bool differ(const ForeignChunk &chunk, const State &before, const State &after,
            const llvm::DenseSet<text::Offset> &starts) {
  if (before.plain == after.plain)
    return false;
  const std::vector<llvm::StringRef> lines = linesOf(chunk, before, starts);
  return lines.empty() || lines != linesOf(chunk, after, starts);
}

/// The steps had places in the text for locations. Passes may read the text's own, so where it has
/// any, they all run once more on the text as it is.
Expected<Output> finalOutput(const ForeignChunk &chunk, const States &states) {
  const std::string written = chunk.snapshot.source.text(chunk.extent);
  if (compiler::trailingLocations(written).empty())
    return chunk.run(states.back()->output.ir, "", compiler::Form::plain);
  const auto passesOf = [](const std::shared_ptr<const State> &state) { return state->passes; };
  return chunk.run(written, llvm::join(llvm::map_range(llvm::drop_begin(states), passesOf), ","),
                   compiler::Form::plain);
}

bool isSelected(const ForeignChunk &chunk, const std::optional<protocol::Range> &range) {
  return !range || pipeline::overlaps(chunk.extent, chunk.snapshot.span(*range));
}

} // namespace

Expected<protocol::RunPipelineResult> runPipeline(const Pipeline &all,
                                                  const protocol::RunPipelineParams &params) {
  protocol::RunPipelineResult result{.version = all.snapshot.version};
  for (const passes::pipeline::Element &element : all.outline.elements)
    result.steps.push_back({element.name, element.anchorPath()});

  pipeline::JoinedIr output;
  for (const ForeignChunk &chunk : all.chunks) {
    if (!isSelected(chunk, params.range))
      continue;
    const Expected<States> states = all.statesOf(chunk, result.steps.size());
    if (!states)
      return states.error();
    report(chunk, states->front()->output, "parse", result);
    const llvm::DenseSet<text::Offset> selected = functionsAt(chunk, params.range);
    for (std::size_t done = 1; done < states->size(); ++done) {
      const State &now = *(*states)[done];
      protocol::PipelineStep &step = result.steps[done - 1];
      report(chunk, now.output, step.pass, result);
      pipeline::mergeStep(step, now.listing && differ(chunk, *(*states)[done - 1], now, selected),
                          statusOf(now.output.end));
    }
    if (params.states.value_or(false)) {
      std::vector<std::string> texts;
      for (const auto &state : *states)
        if (state->listing)
          texts.push_back(state->plain);
      pipeline::mergeStates(result, texts);
    }
    Expected<Output> last = states->back()->listing ? finalOutput(chunk, *states) : Output();
    if (!last)
      return last.error();
    if (!last->succeeded())
      report(chunk, *last, "parse", result);
    output.add({std::move(last->ir), {}});
  }
  result.output = std::move(output.whole.text);
  return result;
}

Expected<protocol::PipelineStepResult> pipelineStep(const Pipeline &all,
                                                    const protocol::PipelineStepParams &params) {
  if (params.step >= all.outline.elements.size())
    return pipeline::noSuchStep(params.step, all.outline.elements.size());
  std::array<pipeline::JoinedIr, 2> sides;
  for (const ForeignChunk &chunk : all.chunks) {
    if (!isSelected(chunk, params.range))
      continue;
    const Expected<States> states = all.statesOf(chunk, params.step + 1);
    if (!states)
      return states.error();
    for (const auto [offset, side] : llvm::enumerate(sides)) {
      const std::size_t done = params.step + offset;
      side.add(done < states->size() && (*states)[done]->listing
                   ? withOrigins(chunk, *(*states)[done])
                   : protocol::PrintedIr());
    }
  }
  return protocol::PipelineStepResult{all.snapshot.version, all.outline.elements[params.step].name,
                                      std::move(sides[0].whole), std::move(sides[1].whole)};
}

} // namespace irlens::steps
