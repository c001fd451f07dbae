/// Pipelines through the tool: one run for each step, each on the output of the one before.
#include "passes/compat/Messages.h"
#include "passes/pipeline/Plan.h"
#include "server/features/pipeline/Chunks.h"
#include "server/features/tool/Tool.h"
#include "server/text/Functions.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace irlens::tool {
namespace {

using passes::pipeline::Element;
using passes::pipeline::Outline;

Expected<Outline> outlineOf(const std::string &pipeline) {
  llvm::Expected<Outline> outline = passes::pipeline::outline(pipeline);
  if (!outline)
    return protocol::Error{protocol::ErrorCode::invalidParams, llvm::toString(outline.takeError())};
  return std::move(*outline);
}

/// A client's words only ever go inside this one argument, never into the name of a flag.
std::string pipelineFlag(const Element &element) {
  std::string flag = "--pass-pipeline=builtin.module(";
  for (const passes::pipeline::Anchor &anchor : element.anchors)
    flag += anchor.name + '(';
  flag += element.name + (element.options.empty() ? "" : '{' + element.options + '}');
  return flag + std::string(element.anchors.size() + 1, ')');
}

Expected<Reading> runStep(const ToolChunk &chunk, Element element, bool mayNest,
                          std::string_view input) {
  Expected<Reading> reading =
      chunk.run({"--mlir-print-debuginfo", pipelineFlag(element)}, input, /*sandboxed=*/true);
  if (!reading || reading->listing || !mayNest)
    return reading;
  // Only the tool knows which op a pass is for, and it says so when it refuses another.
  const llvm::StringRef wanted =
      compat::subjectOf(reading->output.err, compat::Message::passRestricted);
  if (wanted.empty())
    return reading;
  element.anchors.push_back({wanted.str()});
  return runStep(chunk, std::move(element), false, input);
}

using States = std::vector<std::shared_ptr<const Reading>>;

/// The states after 0 to `count` steps. They end early with one that has no listing.
Expected<States> statesOf(const ToolChunk &chunk, const std::string &pipeline,
                          const Outline &outline, std::size_t count) {
  States states = chunk.state->pipeline == pipeline ? chunk.state->states : States();
  while (states.size() <= count && (states.empty() || states.back()->listing)) {
    Expected<Reading> next = states.empty()
                                 ? chunk.run({"--mlir-print-debuginfo"}, chunk.state->input, false)
                                 : runStep(chunk, outline.elements[states.size() - 1],
                                           !outline.anchored, states.back()->output.out);
    if (!next)
      return next.error();
    states.push_back(std::make_shared<const Reading>(std::move(*next)));
  }
  chunk.state->pipeline = pipeline;
  chunk.state->states = states;
  return states;
}

protocol::StepStatus statusOf(Output::End end) {
  switch (end) {
  case Output::End::succeeded:
    return protocol::StepStatus::ran;
  case Output::End::failed:
    return protocol::StepStatus::failed;
  case Output::End::deadline:
    return protocol::StepStatus::deadline;
  case Output::End::memory:
    return protocol::StepStatus::memory;
  case Output::End::crashed:
    break;
  }
  return protocol::StepStatus::crashed;
}

void report(const ToolChunk &chunk, const Reading &reading, const std::string &code,
            protocol::RunPipelineResult &result) {
  const std::vector<protocol::Diagnostic> found = chunk.diagnostics(reading.output, code);
  llvm::append_range(result.diagnostics, found);
  if (found.empty())
    result.log += reading.output.err;
  if (!reading.listing && (found.empty() || reading.output.end != Output::End::failed))
    result.diagnostics.push_back(
        {.range = chunk.snapshot.range({chunk.extent.begin, chunk.extent.begin}),
         .code = code,
         .message = "in '" + code + "', " + reading.output.message});
}

Expected<protocol::PrintedIr> withOrigins(const ToolChunk &chunk, const OpList &listing) {
  const Expected<const Reading *> written = chunk.after("");
  if (!written)
    return written.error();
  protocol::PrintedIr printed{listing.plain, {}};
  if (!(*written)->listing)
    return printed;
  const auto opAt = chunk.opsByPlace();
  for (const ListedOp &op : listing.ops)
    if (!op.places.empty() && opAt.contains(op.places.front()))
      printed.origins.push_back({op.line, chunk.range(opAt.lookup(op.places.front()))});
  return printed;
}

/// Where in the chunk the functions start that `range` overlaps.
llvm::DenseSet<text::Offset> functionsAt(const ToolChunk &chunk,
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
        starts.insert(function.span.begin - chunk.extent.begin);
  return starts;
}

/// The lines of the ops that come from these places. Nothing if a pass has dropped all places.
std::optional<std::vector<llvm::StringRef>> linesOf(const OpList &listing,
                                                    const llvm::DenseSet<text::Offset> &starts) {
  if (llvm::all_of(listing.ops, [](const ListedOp &op) { return op.places.empty(); }))
    return std::nullopt;
  llvm::SmallVector<llvm::StringRef> all;
  llvm::StringRef(listing.plain).split(all, '\n');
  const auto indentOf = [&](std::size_t line) { return all[line].find_first_not_of(' '); };
  std::vector<llvm::StringRef> lines;
  for (const ListedOp &op : listing.ops) {
    if (op.places.empty() || !starts.contains(op.places.front()))
      continue;
    lines.push_back(all[op.line]);
    // A block's label is indented as the op around it is.
    for (std::size_t line = op.line + 1; line < all.size() && (indentOf(line) > indentOf(op.line) ||
                                                               all[line].ltrim().starts_with("^"));
         ++line)
      lines.push_back(all[line]);
  }
  return lines;
}

/// Whether the functions that start at `starts` differ, or with none of those, anything.
bool differ(const OpList &before, const OpList &after, const llvm::DenseSet<text::Offset> &starts) {
  if (before.plain == after.plain)
    return false;
  if (starts.empty())
    return true;
  const auto lines = linesOf(before, starts);
  return !lines || lines->empty() || lines != linesOf(after, starts);
}

} // namespace

Expected<protocol::RunPipelineResult> runPipeline(const Tool &tool,
                                                  const protocol::RunPipelineParams &params) {
  const Expected<Outline> outline = outlineOf(params.pipeline);
  if (!outline)
    return outline.error();
  protocol::RunPipelineResult result{.version = tool.snapshot.version};
  for (const Element &element : outline->elements)
    result.steps.push_back({element.name, element.anchorPath()});

  pipeline::JoinedIr output;
  for (const ToolChunk &chunk : tool.chunks) {
    if (params.range && !pipeline::overlaps(chunk.extent, tool.snapshot.span(*params.range)))
      continue;
    const Expected<States> states = statesOf(chunk, params.pipeline, *outline, result.steps.size());
    if (!states)
      return states.error();
    report(chunk, *states->front(), "parse", result);
    const llvm::DenseSet<text::Offset> selected = functionsAt(chunk, params.range);
    for (std::size_t done = 1; done < states->size(); ++done) {
      const Reading &now = *(*states)[done];
      const OpList &before = *(*states)[done - 1]->listing;
      protocol::PipelineStep &step = result.steps[done - 1];
      report(chunk, now, step.pass, result);
      pipeline::mergeStep(step, now.listing && differ(before, *now.listing, selected),
                          statusOf(now.output.end));
    }
    if (params.states.value_or(false)) {
      std::vector<std::string> texts;
      for (const auto &state : *states)
        if (state->listing)
          texts.push_back(state->listing->plain);
      pipeline::mergeStates(result, texts);
    }
    // The tool prints it once more, since aliases are numbered differently without debug info.
    Expected<Reading> last = Reading();
    if (states->back()->listing)
      last = chunk.run({}, states->back()->output.out, false);
    if (!last)
      return last.error();
    output.add({std::move(last->output.out), {}});
  }
  result.output = std::move(output.whole.text);
  return result;
}

Expected<protocol::PipelineStepResult> pipelineStep(const Tool &tool,
                                                    const protocol::PipelineStepParams &params) {
  const Expected<Outline> outline = outlineOf(params.pipeline);
  if (!outline)
    return outline.error();
  if (params.step >= outline->elements.size())
    return pipeline::noSuchStep(params.step, outline->elements.size());
  std::array<pipeline::JoinedIr, 2> sides;
  for (const ToolChunk &chunk : tool.chunks) {
    if (params.range && !pipeline::overlaps(chunk.extent, tool.snapshot.span(*params.range)))
      continue;
    const Expected<States> states = statesOf(chunk, params.pipeline, *outline, params.step + 1);
    if (!states)
      return states.error();
    for (const auto [offset, side] : llvm::enumerate(sides)) {
      const std::size_t done = params.step + offset;
      Expected<protocol::PrintedIr> printed = protocol::PrintedIr();
      if (done < states->size() && (*states)[done]->listing)
        printed = withOrigins(chunk, *(*states)[done]->listing);
      if (!printed)
        return printed.error();
      side.add(std::move(*printed));
    }
  }
  return protocol::PipelineStepResult{tool.snapshot.version, outline->elements[params.step].name,
                                      std::move(sides[0].whole), std::move(sides[1].whole)};
}

} // namespace irlens::tool
