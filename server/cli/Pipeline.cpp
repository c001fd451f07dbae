/// `irlens pipeline`: what each pass does to a file, as a diff.
#include "protocol/Pipeline.h"
#include "server/cli/Client.h"
#include "server/cli/Command.h"

#include <algorithm>
#include <iostream>

namespace irlens {
namespace {

using protocol::Expected;

std::string_view verdictOf(const protocol::PipelineStep &step) {
  if (step.status != protocol::StepStatus::ran)
    return protocol::nameOf(step.status);
  return step.changed ? "changed" : "unchanged";
}

std::string_view nameOf(protocol::Severity severity) {
  if (severity == protocol::Severity::error)
    return "error";
  return severity == protocol::Severity::warning ? "warning" : "remark";
}

class PipelineCommand : public Command {
public:
  Description describe() override {
    return {"pipeline",
            "Run passes on a file, and show what each one changes",
            {{"file", &path, "An MLIR file, or - for standard input", "FILE", {}, true},
             {"-p,--pass-pipeline", &pipeline, "As mlir-opt takes it", "PIPELINE", {}, true},
             {"--format",
              &format,
              "A diff for each pass, the resulting IR, or the whole result",
              "FORMAT",
              {"diff", "ir", "json"}}}};
  }

  int run(const Toolkit &toolkit) override {
    Client client(toolkit);
    int exitCode = exitFailure;
    client.open(path, [&](const Expected<std::string> &uri) {
      if (!uri) {
        exitCode = complain(uri.error().message);
        return;
      }
      protocol::RunPipelineParams params;
      params.textDocument.uri = *uri;
      params.pipeline = pipeline;
      params.diffs = format != "ir";
      client.ask<protocol::RunPipelineResult>(
          "irlens/runPipeline", params,
          [&](const Expected<protocol::RunPipelineResult> &result) { exitCode = show(result); });
    });
    client.run();
    return exitCode;
  }

private:
  int show(const Expected<protocol::RunPipelineResult> &result) const {
    if (!result)
      return complain(result.error().message,
                      result.error().code == protocol::ErrorCode::invalidParams ? exitMisuse
                                                                                : exitFailure);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    else
      showAsText(*result);
    const auto &diagnostics = result->diagnostics;
    return std::ranges::find(diagnostics, protocol::Severity::error,
                             &protocol::Diagnostic::severity) == diagnostics.end()
               ? exitClean
               : exitFailure;
  }

  void showAsText(const protocol::RunPipelineResult &result) const {
    if (format == "ir")
      std::cout << result.output;
    for (std::size_t i = 0; format == "diff" && i < result.steps.size(); ++i) {
      const protocol::PipelineStep &step = result.steps[i];
      std::cout << "# " << i + 1 << '/' << result.steps.size() << ' ' << step.pass << " on "
                << step.anchor << ": " << verdictOf(step) << '\n';
      if (step.diff)
        std::cout << "--- before " << step.pass << "\n+++ after " << step.pass << '\n'
                  << *step.diff;
    }
    std::cout.flush();
    std::cerr << result.log;
    for (const protocol::Diagnostic &diagnostic : result.diagnostics)
      std::cerr << path << ':' << diagnostic.range.start.line + 1 << ':'
                << diagnostic.range.start.character + 1 << ": " << nameOf(diagnostic.severity)
                << ": " << diagnostic.message << " [" << diagnostic.code << "]\n";
  }

  std::string path;
  std::string pipeline;
  std::string format = "diff";
};

} // namespace

std::unique_ptr<Command> makePipelineCommand() { return std::make_unique<PipelineCommand>(); }

} // namespace irlens
