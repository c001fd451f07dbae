/// `irlens pipeline`: what each pass does to a file, as a diff.
#include "protocol/Pipeline.h"
#include "server/cli/Client.h"
#include "server/cli/Command.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/Terminal.h"

#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>

#include <algorithm>
#include <deque>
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

/// LLVM has no line diff that scales; its own `doSystemDiff` runs this program too.
bool showDiff(const std::string &pass, const std::string &before, const std::string &after) {
  // Files in memory, which `diff` inherits and which no signal can leave behind.
  std::deque<llvm::raw_fd_ostream> files;
  std::vector<std::string> paths;
  for (const std::string *text : {&before, &after}) {
    const int descriptor = memfd_create("ir", 0);
    if (descriptor < 0)
      return false;
    files.emplace_back(descriptor, /*shouldClose=*/true, /*unbuffered=*/true) << *text;
    paths.push_back("/dev/fd/" + std::to_string(descriptor));
  }
  std::cout.flush();
  const llvm::ErrorOr<std::string> diff = llvm::sys::findProgramByName("diff");
  // It exits with 1 if the texts differ.
  return diff &&
         llvm::is_contained(
             {0, 1},
             llvm::sys::ExecuteAndWait(
                 *diff, {"diff", "--unified", wantsColour() ? "--color=always" : "--color=never",
                         "--label=before " + pass, "--label=after " + pass, paths[0], paths[1]}));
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
              {"diff", "ir", "json"}}},
            "  irlens pipeline -p inline,canonicalize,cse a.mlir"};
  }

  int run(const Toolkit &toolkit) override {
    Client client(toolkit);
    ProgressBar bar;
    Expected<std::string> uri;
    Expected<protocol::RunPipelineResult> result;
    client.open(path, [&](Expected<std::string> opened) {
      uri = std::move(opened);
      if (!uri)
        return;
      protocol::RunPipelineParams params;
      params.textDocument.uri = *uri;
      params.pipeline = pipeline;
      params.states = format == "diff";
      client.ask<protocol::RunPipelineResult>(
          "irlens/runPipeline", params, [&](auto reply) { result = std::move(reply); },
          bar.follow(path));
    });
    client.run();
    bar.clear();
    return uri ? show(result, client.source(*uri)) : complain(uri.error().message);
  }

private:
  int show(const Expected<protocol::RunPipelineResult> &result, const text::Source &source) const {
    if (!result)
      return complain(result.error().message,
                      result.error().code == protocol::ErrorCode::invalidParams ? exitMisuse
                                                                                : exitFailure);
    if (const auto complaint = complaintIfOtherText(path, source, result->diagnostics))
      return complain(*complaint, exitFailure);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    else if (!showAsText(*result))
      return complain("cannot run 'diff'", exitFailure);
    const auto &diagnostics = result->diagnostics;
    return std::ranges::find(diagnostics, protocol::Severity::error,
                             &protocol::Diagnostic::severity) == diagnostics.end()
               ? exitClean
               : exitFailure;
  }

  bool showAsText(const protocol::RunPipelineResult &result) const {
    if (format == "ir")
      std::cout << result.output;
    for (std::size_t i = 0; format == "diff" && i < result.steps.size(); ++i) {
      const protocol::PipelineStep &step = result.steps[i];
      std::cout << "# " << i + 1 << '/' << result.steps.size() << ' ' << step.pass << " on "
                << step.anchor << ": " << verdictOf(step) << '\n';
      if (step.changed && !showDiff(step.pass, result.states->at(i), result.states->at(i + 1)))
        return false;
    }
    std::cout.flush();
    std::cerr << result.log;
    for (const protocol::Diagnostic &diagnostic : result.diagnostics)
      std::cerr << placeOf(path, diagnostic.range.start) << nameOf(diagnostic.severity) << ": "
                << printable(diagnostic.message) << " [" << diagnostic.code << "]\n";
    return true;
  }

  std::string path;
  std::string pipeline;
  std::string format = "diff";
};

} // namespace

std::unique_ptr<Command> makePipelineCommand() { return std::make_unique<PipelineCommand>(); }

} // namespace irlens
