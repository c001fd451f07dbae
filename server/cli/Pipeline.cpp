/// `irlens pipeline`: what each pass does to a file, and why passes fail or leave ops behind.
#include "passes/pipeline/Flags.h"
#include "server/cli/Client.h"
#include "server/cli/Diff.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/PipelineReport.h"
#include "server/cli/SourceText.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/diff/Diff.h"
#include "server/features/Wording.h"
#include "server/features/pipeline/Leftovers.h"
#include "server/features/pipeline/Methods.h"
#include "server/features/pipeline/PrintedOps.h"
#include "server/text/Lexer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace irlens {

/// What `--format json` prints.
struct PipelineAnswer : protocol::RunPipelineResult {
  std::optional<protocol::PassFailure> failure;
  std::optional<protocol::LoweringResult> lowering;
};
BOOST_DESCRIBE_STRUCT(PipelineAnswer, (protocol::RunPipelineResult), (failure, lowering))

namespace {

using protocol::Expected;

/// Longer diffs are printed only on request.
constexpr std::ptrdiff_t mostDiffLines = 100;

/// The requests of one command, each of which is waited for.
class Requests {
public:
  Requests(const Toolkit &toolkit, const std::string &path) : client(toolkit) {
    client.open(path, [this](Expected<std::string> opened) { uri = std::move(opened); });
    client.run();
    if (uri)
      keepBarGoing();
  }

  template <typename Result, typename Params>
  Expected<Result> ask(const std::string &method, Params params) {
    params.textDocument.uri = *uri;
    Expected<Result> result;
    client.ask<Result>(
        method, params, [&](auto reply) { result = std::move(reply); },
        [this](std::size_t done, std::size_t total) {
          fraction =
              static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1));
        });
    client.run();
    bar.clear();
    return result;
  }

  const text::Source &source() const { return client.source(*uri); }
  bool isImported() const { return client.isImported(*uri); }
  Expected<std::string> uri;

private:
  /// One pass may take its time.
  void keepBarGoing() {
    using namespace std::chrono_literals;
    client.every(200ms, [this, start = std::chrono::steady_clock::now()] {
      const std::string step = client.activity(*uri, Lane::pipeline);
      bar.show(fraction, (step.empty() ? "" : step + ", ") +
                             std::to_string((std::chrono::steady_clock::now() - start) / 1s) +
                             " s");
    });
  }

  ProgressBar bar;
  double fraction = 0;
  Client client;
};

/// Not every compiler counts ops, but each gives the IR.
void countMissingOps(protocol::RunPipelineResult &result) {
  const auto countIn = [&](std::size_t state) {
    return pipeline::countOps(pipeline::printedOps(result.states->at(state)));
  };
  for (auto [index, step] : llvm::enumerate(result.steps))
    if (result.states && step.status == protocol::StepStatus::ran && !step.opCount)
      pipeline::addCounts(step, countIn(index), countIn(index + 1));
}

class PipelineCommand : public Subcommand {
public:
  Description describe() override {
    return {
        "pipeline",
        "Run passes on a file, and show what each one changes",
        {{"file", &path, "A file of MLIR or LLVM IR, or - for standard input", "FILE", {}, true},
         {"-p,--pass-pipeline", &given,
          "As mlir-opt takes it, or its flags; by default that of the file's mlir_reproducer",
          "PIPELINE"},
         {"--format",
          &format,
          "A summary with short diffs, all diffs, the resulting IR, or the whole result",
          "FORMAT",
          {"summary", "diff", "ir", "json"}},
         {"--step", &onlyStep, "Show the diff of this step alone", "N"},
         {"--before", &before, "Print the IR that this step gets", "N"},
         {"--trace", &traced, "Show what the passes do to the op there", "LINE[:COLUMN]"},
         {"--target", &target, "The dialect that all ops should end in", "DIALECT"},
         {"--reproducer", &reproducerPath,
          "If a pass fails, write the least IR on which it does; - for standard output", "FILE"},
         {"--timeout", &timeout, "A time limit for each pass, in processor time; 0 for none",
          "SECONDS"}},
        "  irlens pipeline -p inline,canonicalize,cse a.mlir\n"
        "  irlens pipeline a.mlir --canonicalize --cse --trace 12\n"
        "  irlens pipeline crash.mlir --reproducer small.mlir",
        /*readsIr=*/true,
        &flags};
  }

  double defaultOptToolSeconds() const override { return timeout > 0 ? timeout : INFINITY; }

  int run(const Toolkit &toolkit) override {
    const std::array modes = {onlyStep.has_value(), before.has_value(), traced.has_value(),
                              reproducerPath.has_value()};
    if (std::ranges::count(modes, true) > 1)
      return complain("give only one of --step, --before, --trace and --reproducer");
    if (std::error_code error;
        reproducerPath && std::filesystem::equivalent(*reproducerPath, path, error))
      return complain("the reproducer would replace " + path + "; name another file");
    choosePipeline();
    Requests requests(toolkit, path);
    if (!requests.uri)
      return complain(requests.uri.error().message);
    // From here on it is only printed.
    path = documentName(path, requests.isImported());
    if (traced)
      return trace(requests);
    return reproducerPath ? reproduce(requests) : runAll(requests);
  }

private:
  void choosePipeline() {
    for (const llvm::StringRef flag : flags) {
      const llvm::StringRef name = flag.ltrim('-').split('=').first;
      if (name != "split-input-file" && name != "allow-unregistered-dialect" &&
          name != "run-reproducer" && passes::pipeline::isDriverFlag(name))
        complain("ignoring " + flag.str() + ", which is no pass");
    }
    const std::string fromFlags = passes::pipeline::pipelineOfFlags(flags);
    if (fromFlags.empty())
      pipeline = given.value_or(std::string(pipeline::runReproducer));
    else
      pipeline = passes::pipeline::joinPipelines(
          {passes::pipeline::pipelineOfPasted(given.value_or("")), fromFlags});
  }

  template <typename Params>
  Params params() const {
    Params made;
    made.pipeline = pipeline;
    made.timeout = timeout;
    return made;
  }

  int trace(Requests &requests) const {
    const auto [lineText, columnText] = llvm::StringRef(*traced).split(':');
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    if (lineText.getAsInteger(10, line) ||
        (!columnText.empty() && columnText.getAsInteger(10, column)))
      return complain("--trace takes LINE or LINE:COLUMN");
    if (line == 0 || line > requests.source().lineCount())
      return complain(path + " has no line " + std::to_string(line));
    const std::string text = requests.source().text(requests.source().line(line - 1));
    const text::Token first = text::Lexer(text).nextCode();
    if (first.kind == text::TokenKind::end)
      return complain("there is no op on line " + std::to_string(line));
    auto asked = params<protocol::TraceOpParams>();
    asked.position = {line - 1, std::max<std::uint32_t>(first.offset + 1, column) - 1};
    const auto result = requests.ask<protocol::TraceOpResult>("irlens/traceOp", asked);
    if (!result)
      return complain(result.error().message);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    else
      printTrace(std::cout, path, *result);
    return result->complete ? exitClean : exitFailure;
  }

  int reproduce(Requests &requests) const {
    const auto result = requests.ask<protocol::ReproducerResult>(
        "irlens/reproducer", params<protocol::ReproducerParams>());
    if (!result)
      return complain(result.error().message);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    if (!result->reproducer)
      return complain("every pass succeeds, so there is no reproducer", exitClean);
    const protocol::Reproducer &found = *result->reproducer;
    const bool isFile = *reproducerPath != "-";
    if (isFile && !(std::ofstream(*reproducerPath, std::ios::binary) << found.text << std::flush))
      return complain("cannot write " + *reproducerPath);
    if (format == "json")
      return exitFailure;
    printDiagnostic(std::cerr, path, found.error);
    if (isFile)
      std::cout << "Wrote " << printable(*reproducerPath) << ", with " << found.opsAfter
                << " of the " << counted(found.opsBefore, "op") << " that " << printable(found.pass)
                << " got.\n";
    else
      std::cout << found.text;
    return found.stopped ? complain("it is cut no further, since " + *found.stopped, exitFailure)
                         : exitFailure;
  }

  int runAll(Requests &requests) const {
    const bool isOneStep = onlyStep || before;
    const bool explains = !isOneStep && (format == "summary" || format == "json");
    auto asked = params<protocol::RunPipelineParams>();
    asked.states = isOneStep || format == "summary" || format == "diff";
    asked.statistics = explains;
    Expected<protocol::RunPipelineResult> ran =
        requests.ask<protocol::RunPipelineResult>("irlens/runPipeline", asked);
    if (!ran)
      return complain(ran.error().message);
    if (const auto complaint = complaintIfOtherText(path, requests.source(), ran->diagnostics))
      return complain(*complaint, exitFailure);
    PipelineAnswer answer{std::move(*ran)};
    const std::uint32_t chosen = onlyStep.value_or(before.value_or(0));
    if (isOneStep && (chosen == 0 || chosen > answer.steps.size()))
      return complain("there is no step " + std::to_string(chosen) + " in a pipeline of " +
                      std::to_string(answer.steps.size()));
    std::vector<protocol::LineOrigin> origins;
    if (const auto error = explains ? explain(requests, answer, origins) : std::nullopt)
      return complain(error->message);

    if (format == "json")
      std::cout << protocol::encode(answer).text << '\n';
    else
      showAsText(answer, origins);
    return llvm::is_contained(
               llvm::map_range(answer.diagnostics, std::mem_fn(&protocol::Diagnostic::severity)),
               protocol::Severity::error)
               ? exitFailure
               : exitClean;
  }

  /// Adds why a pass failed, with the `origins` of its input, or why lowering did not finish.
  std::optional<protocol::Error> explain(Requests &requests, PipelineAnswer &answer,
                                         std::vector<protocol::LineOrigin> &origins) const {
    countMissingOps(answer);
    if ((answer.failure = pipeline::failureOf(answer))) {
      auto asked = params<protocol::PipelineStepParams>();
      asked.step = answer.failure->step;
      auto sides = requests.ask<protocol::PipelineStepResult>("irlens/pipelineStep", asked);
      if (!sides)
        return sides.error();
      answer.failure->input = std::move(sides->before.text);
      origins = std::move(sides->before.origins);
    }
    if (answer.steps.empty() || pipeline::whyIncomplete(answer))
      return std::nullopt;
    const protocol::LoweringResult left = pipeline::findLeftovers(
        {answer.output, {}}, pipeline::LoweringTarget::of(
                                 *pipeline::resolvePipeline(requests.source(), pipeline), target));
    if (left.left.empty() && left.casts.empty())
      return std::nullopt;
    auto asked = params<protocol::LoweringParams>();
    asked.target = target;
    asked.step = answer.steps.size() - 1;
    auto lowering = requests.ask<protocol::LoweringResult>("irlens/explainLowering", asked);
    if (!lowering)
      return lowering.error();
    answer.lowering = std::move(*lowering);
    return std::nullopt;
  }

  void showAsText(const PipelineAnswer &answer,
                  const std::vector<protocol::LineOrigin> &origins) const {
    const bool isSummary = format == "summary" && !onlyStep && !before;
    if (isSummary)
      printSummary(std::cout, answer.steps);
    if (answer.lowering)
      printLowering(std::cout, path, *answer.lowering);
    if (before && answer.steps[*before - 1].status == protocol::StepStatus::skipped)
      complain("step " + std::to_string(*before) + " did not run");
    else if (before)
      std::cout << answer.states->at(*before - 1);
    else if (onlyStep && format == "ir")
      std::cout << answer.states->at(*onlyStep);
    else if (format == "ir")
      std::cout << answer.output;
    else
      showDiffs(answer, isSummary);
    std::cout.flush();
    std::cerr << answer.log;
    for (const protocol::Diagnostic &diagnostic : answer.diagnostics)
      printDiagnostic(std::cerr, path, diagnostic);
    if (answer.failure)
      printFailingInput(std::cout, *answer.failure, origins);
  }

  void showDiffs(const PipelineAnswer &answer, bool isSummary) const {
    std::string shown;
    for (const auto [index, step] : llvm::enumerate(answer.steps)) {
      if ((onlyStep && index + 1 != *onlyStep) || (isSummary && !step.changed) || !std::cout)
        continue;
      shown += "# " + std::to_string(index + 1) + '/' + std::to_string(answer.steps.size()) + ' ' +
               printable(step.pass + " on " + step.anchor) + ": " + std::string(verdictOf(step)) +
               '\n';
      // Each op that came or went takes a line, and comparing large texts takes a while.
      std::int64_t fewestLines = 0;
      for (const auto &[name, count] : step.ops.value_or(protocol::OpCounts()))
        fewestLines += std::abs(count);
      const bool isLong = isSummary && fewestLines > mostDiffLines;
      if (step.changed && !isLong)
        shown += renderDiff(diff::compare(answer.states->at(index), answer.states->at(index + 1)));
      if (!isSummary) {
        std::cout << std::exchange(shown, {});
      } else if (isLong || std::ranges::count(shown, '\n') > mostDiffLines) {
        shown = "The diffs are long: --step N shows one, and --format diff all.\n";
        break;
      }
    }
    std::cout << (shown.empty() ? "" : "\n") << shown;
  }

  std::string path;
  std::optional<std::string> given;
  std::vector<std::string> flags;
  /// From those two.
  std::string pipeline;
  std::string format = "summary";
  std::optional<std::uint32_t> onlyStep;
  std::optional<std::uint32_t> before;
  std::optional<std::string> traced;
  std::optional<std::string> target;
  std::optional<std::string> reproducerPath;
  double timeout = 0;
};

} // namespace

std::unique_ptr<Subcommand> makePipelineCommand() { return std::make_unique<PipelineCommand>(); }

} // namespace irlens
