/// `irlens pipeline`: what each pass does to a file, as a diff.
#include "protocol/Pipeline.h"
#include "server/cli/Client.h"
#include "server/cli/Diff.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/diff/Diff.h"

#include <algorithm>
#include <cmath>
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

/// Keeps the bar going while one pass takes its time. Gives what the request should report to.
Client::OnProgress showProgress(Client &client, const std::string &uri, ProgressBar &bar) {
  using namespace std::chrono_literals;
  const auto fraction = std::make_shared<double>();
  client.every(200ms, [&client, &bar, uri, fraction, start = std::chrono::steady_clock::now()] {
    const std::string step = client.activity(uri, Lane::pipeline);
    bar.show(*fraction, (step.empty() ? "" : step + ", ") +
                            std::to_string((std::chrono::steady_clock::now() - start) / 1s) + " s");
  });
  return [fraction](std::size_t done, std::size_t total) {
    *fraction = static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1));
  };
}

class PipelineCommand : public Subcommand {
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
              {"diff", "ir", "json"}},
             {"--timeout", &timeout, "A time limit for each pass, in processor time; 0 for none",
              "SECONDS"}},
            "  irlens pipeline -p inline,canonicalize,cse a.mlir"};
  }

  double defaultOptToolSeconds() const override { return timeout > 0 ? timeout : INFINITY; }

  int run(const Toolkit &toolkit) override {
    std::optional<std::string> complaint;
    const Expected<protocol::RunPipelineResult> result = ask(toolkit, complaint);
    if (!result)
      return complain(result.error().message);
    if (complaint)
      return complain(*complaint, exitFailure);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    else if (const std::optional<std::string> problem = showAsText(*result))
      return complain(*problem);
    const auto &diagnostics = result->diagnostics;
    return std::ranges::find(diagnostics, protocol::Severity::error,
                             &protocol::Diagnostic::severity) == diagnostics.end()
               ? exitClean
               : exitFailure;
  }

private:
  /// Sets `complaint` if the text is not MLIR.
  Expected<protocol::RunPipelineResult> ask(const Toolkit &toolkit,
                                            std::optional<std::string> &complaint) const {
    ProgressBar bar;
    Client client(toolkit);
    Expected<std::string> uri;
    Expected<protocol::RunPipelineResult> result;
    client.open(path, [&](Expected<std::string> opened) {
      uri = std::move(opened);
      if (!uri)
        return;
      protocol::RunPipelineParams params;
      params.textDocument.uri = *uri;
      params.pipeline = pipeline;
      params.timeout = timeout;
      params.states = format == "diff";
      client.ask<protocol::RunPipelineResult>(
          "irlens/runPipeline", params, [&](auto reply) { result = std::move(reply); },
          showProgress(client, *uri, bar));
    });
    client.run();
    if (!uri)
      return uri.error();
    if (result)
      complaint = complaintIfOtherText(path, client.source(*uri), result->diagnostics);
    return result;
  }

  /// Gives the reason if the steps could not be shown.
  std::optional<std::string> showAsText(const protocol::RunPipelineResult &result) const {
    if (format == "ir")
      std::cout << result.output;
    for (std::size_t i = 0; format == "diff" && std::cout && i < result.steps.size(); ++i) {
      const protocol::PipelineStep &step = result.steps[i];
      std::cout << "# " << i + 1 << '/' << result.steps.size() << ' ' << step.pass << " on "
                << step.anchor << ": " << verdictOf(step) << '\n';
      if (!step.changed)
        continue;
      std::cout << renderDiff(diff::compare(result.states->at(i), result.states->at(i + 1)));
    }
    std::cout.flush();
    std::cerr << result.log;
    for (const protocol::Diagnostic &diagnostic : result.diagnostics)
      std::cerr << placeOf(path, diagnostic.range.start) << nameOf(diagnostic.severity) << ": "
                << printable(diagnostic.message) << " [" << diagnostic.code << "]\n";
    return std::nullopt;
  }

  std::string path;
  std::string pipeline;
  std::string format = "diff";
  double timeout = 0;
};

} // namespace

std::unique_ptr<Subcommand> makePipelineCommand() { return std::make_unique<PipelineCommand>(); }

} // namespace irlens
