/// The tools `pipeline`, `log` and `diff`.

#include "server/cli/Diff.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/PipelineReport.h"
#include "server/cli/Timeline.h"
#include "server/cli/mcp/Tool.h"
#include "server/diff/Diff.h"
#include "server/features/Wording.h"
#include "server/features/logs/InEditors.h"
#include "server/text/Lexer.h"

#include <algorithm>
#include <sstream>

namespace irlens::mcp {
namespace {

using protocol::PipelineArguments;
using protocol::RunPipelineResult;

Answer answerOf(std::string_view text) {
  Answer answer;
  answer.addLines(text);
  return answer;
}

Answer answerOf(const protocol::DiffResult &diff) {
  Answer answer = answerOf(renderDiff(diff));
  answer.head = {counted(diff.changes.size(), "change") + (diff.ops.empty() ? "" : ": ") +
                 diff::describeCounts(diff.ops)};
  return answer;
}

template <typename Params>
Params paramsFor(const OpenFile &file, const PipelineArguments &arguments) {
  Params params;
  params.textDocument.uri = file.uri;
  params.pipeline = arguments.pipeline;
  if constexpr (requires { params.range; })
    params.range = file.ranges.front();
  return params;
}

void trace(ToolCall &call, const OpenFile &file, const PipelineArguments &arguments) {
  const std::uint32_t line = *arguments.trace;
  const bool exists = line != 0 && line <= file.source->lineCount();
  const std::string text = exists ? file.source->text(file.source->line(line - 1)) : "";
  const text::Token first = text::Lexer(text).nextCode();
  if (first.kind == text::TokenKind::end)
    return call.fail("there is no op on line " + std::to_string(line));
  auto params = paramsFor<protocol::TraceOpParams>(file, arguments);
  params.position = {line - 1, static_cast<std::uint32_t>(first.offset)};
  call.ask<protocol::TraceOpResult>("irlens/traceOp", params, [&call, file](const auto &result) {
    std::ostringstream out;
    printTrace(out, file.name(), result);
    call.reply(answerOf(out.str()));
  });
}

void showStep(ToolCall &call, const OpenFile &file, const PipelineArguments &arguments,
              const RunPipelineResult &run) {
  const std::uint32_t number = *arguments.step;
  if (number == 0 || number > run.steps.size())
    return call.fail("there is no step " + std::to_string(number) + " in a pipeline of " +
                     std::to_string(run.steps.size()));
  if (const protocol::PipelineStep &step = run.steps[number - 1];
      step.status != protocol::StepStatus::ran)
    return call.fail("step " + std::to_string(number) + " has no result (" +
                     std::string(verdictOf(step)) + "); without step, the answer says why");
  auto params = paramsFor<protocol::PipelineStepParams>(file, arguments);
  params.step = number - 1;
  call.ask<protocol::PipelineStepResult>("irlens/pipelineStep", params, [&call](const auto &sides) {
    Answer answer = answerOf(diff::compare(sides.before.text, sides.after.text));
    answer.head.front().insert(0, sides.pass + " made ");
    answer.head.emplace_back("The numbers are lines of the IR as MLIR prints it, not of the file.");
    call.reply(answer);
  });
}

void summarise(ToolCall &call, const OpenFile &file, const PipelineArguments &arguments,
               const RunPipelineResult &run) {
  std::ostringstream out;
  for (const protocol::Diagnostic &diagnostic : run.diagnostics)
    printDiagnostic(out, file.name(), diagnostic);
  printSummary(out, run.steps);
  out << run.log;
  Answer answer = answerOf(out.str());
  std::map<std::string, std::size_t> verdicts;
  for (const protocol::PipelineStep &step : run.steps)
    ++verdicts[std::string(verdictOf(step))];
  answer.head = {run.steps.empty() ? "No steps."
                                   : "Steps: " + tally(verdicts) + ". step gives the diff of one."};
  if (const auto errors = std::ranges::count(run.diagnostics, protocol::Severity::error,
                                             &protocol::Diagnostic::severity))
    answer.head.push_back(counted(errors, "error") + ", so not all passes ran on all of the file.");
  if (!arguments.target || std::ranges::any_of(run.steps, [](const protocol::PipelineStep &step) {
        return step.status != protocol::StepStatus::ran;
      }))
    return call.reply(answer);
  auto params = paramsFor<protocol::LoweringParams>(file, arguments);
  params.target = arguments.target;
  call.ask<protocol::LoweringResult>(
      "irlens/explainLowering", params, [&call, file, answer](const auto &lowering) mutable {
        std::ostringstream left;
        printLowering(left, file.name(), lowering, /*listsAll=*/true);
        const Answer first = answerOf(left.str().empty() ? "Lowering finished." : left.str());
        answer.entries.insert(answer.entries.begin(), first.entries.begin(), first.entries.end());
        call.reply(answer);
      });
}

void runPipeline(ToolCall &call, const PipelineArguments &arguments) {
  if (arguments.trace && (arguments.step || arguments.target || arguments.function))
    return call.fail("trace goes with none of step, target and function");
  if (arguments.step && arguments.target)
    return call.fail("give only one of step and target");
  call.open(arguments.path, arguments.function, [&call, arguments](const OpenFile &file) {
    if (file.ranges.size() > 1)
      return call.reply(choiceAmong(file));
    if (arguments.trace)
      return trace(call, file, arguments);
    auto params = paramsFor<protocol::RunPipelineParams>(file, arguments);
    params.statistics = !arguments.step;
    call.ask<RunPipelineResult>("irlens/runPipeline", params, [=, &call](const auto &run) {
      (arguments.step ? showStep : summarise)(call, file, arguments, run);
    });
  });
}

void runLog(ToolCall &call, const protocol::LogArguments &arguments) {
  const protocol::TextDocument log{uriOfPath(ToolCall::absolute(arguments.path))};
  std::optional<std::string> function = arguments.function;
  if (function && function->starts_with('@'))
    function->erase(0, 1);
  if ((arguments.blame && (arguments.step || arguments.op || function)) ||
      (arguments.step && arguments.op))
    return call.fail("blame goes with no other question, and step only with function");
  if (arguments.file && !arguments.blame)
    return call.fail("file goes with blame");
  if (arguments.step)
    return call.ask<protocol::LogStepResult>(
        "irlens/logStep", protocol::LogStepParams{log, *arguments.step, function},
        [&call](const auto &result) {
          call.reply(answerOf(renderStep(result.step) + renderDiff(result)));
        });
  if (arguments.blame)
    return call.ask<protocol::LogBlameResult>(
        "irlens/logBlame", protocol::LogBlameParams{log, *arguments.blame, arguments.file},
        [&call](const auto &result) { call.reply(answerOf(logs::describeBlame(result))); });
  call.ask<protocol::LogResult>("irlens/log", protocol::LogParams{log, function, arguments.op},
                                [&call, op = arguments.op](const auto &result) {
                                  call.reply(answerOf(renderTimeline(result, op)));
                                });
}

/// A diff would take any text for ops. Only a file whose name leaves a doubt is parsed.
void openIr(ToolCall &call, const std::string &path,
            const std::function<void(const OpenFile &)> &then) {
  call.open(path, {}, [&call, then](const OpenFile &file) {
    if (isMlirPath(file.path) || isLlvmPath(file.path))
      then(file);
    else
      call.diagnose(file, [file, then](const auto &) { then(file); });
  });
}

void runDiff(ToolCall &call, const protocol::DiffArguments &arguments) {
  openIr(call, arguments.before, [&call, arguments](const OpenFile &before) {
    openIr(call, arguments.after, [&call, before](const OpenFile &after) {
      call.ask<protocol::DiffResult>("irlens/diff", protocol::DiffParams{{before.uri}, {after.uri}},
                                     [&call](const auto &diff) { call.reply(answerOf(diff)); });
    });
  });
}

} // namespace

Tool pipelineTool() {
  return makeTool(
      "pipeline",
      "Runs passes on a copy of the file, and says what each one changed or why it failed.",
      {{"pipeline", "As mlir-opt takes it, such as inline,canonicalize,cse"},
       {"step", "Give the diff of this step instead. From 1"},
       {"trace", "Say instead what the passes do to the op on this line"},
       {"target", "The dialect that all ops should end in. Adds what is left, and passes to add"}},
      runPipeline);
}

Tool logTool() {
  return makeTool("log",
                  "What each pass changed, from a log of --mlir-print-ir-after-all in any dialect.",
                  {{"path", "The log, or the folder of --mlir-print-ir-tree-dir"},
                   {"function", "Only what happens to this symbol"},
                   {"op", "Only the passes that add or remove ops of this name"},
                   {"step", "Give the diff of this step instead. From 1"},
                   {"blame", "Say instead which pass brought in the op on this line"},
                   {"file", "For blame in a folder, the file that has the line"}},
                  runLog);
}

Tool diffTool() {
  return makeTool("diff", "Compares two files of IR op by op, whatever the names and locations.",
                  {{"before", "A file of MLIR or LLVM IR"}, {"after", "Another"}}, runDiff);
}

} // namespace irlens::mcp
