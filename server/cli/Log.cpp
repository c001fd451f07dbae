/// `irlens log`: what each pass in a log of IR dumps did.
#include "protocol/Log.h"
#include "server/cli/Client.h"
#include "server/cli/Diff.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/Timeline.h"
#include "server/features/logs/InEditors.h"
#include "server/platform/Memory.h"

#include <charconv>
#include <filesystem>
#include <iostream>
#include <sstream>

namespace irlens {
namespace {

using protocol::Expected;

class LogCommand : public Subcommand {
public:
  Description describe() override {
    return {"log",
            "Show what each pass changed, from a log of IR dumps in any dialect",
            {{"file",
              &path,
              "A log, the folder of --mlir-print-ir-tree-dir, or - for standard input",
              "PATH",
              {},
              /*required=*/true},
             {"--function", &function, "Only what happens to this symbol", "NAME"},
             {"--op", &op, "Only the passes that add or remove such ops", "NAME"},
             {"--step", &step, "The diff of one step", "N"},
             {"--blame", &blamed,
              "The pass that brought in the op on this line; FILE:LINE in a folder", "LINE"},
             {"--format", &format, "How to print the answer", "FORMAT", {"text", "json"}}},
            "  mlir-opt --mlir-print-ir-after-all ... 2> a.log\n"
            "  irlens log a.log\n"
            "  irlens log a.log --op ttg.convert_layout\n"
            "  irlens log a.log --blame 5120"};
  }

  int run(const Toolkit &toolkit) override {
    if (function && function->starts_with('@'))
      function->erase(0, 1);
    if ((blamed && (step || op || function)) || (step && op))
      return complain("--blame goes with no other question, and --step only with --function");
    // A log is read without MLIR.
    platform::returnLibraryPages();
    if (step)
      return answer<protocol::LogStepResult>(
          toolkit, "irlens/logStep", protocol::LogStepParams{{}, *step, function},
          [](const auto &result) { return renderStep(result.step) + renderDiff(result); });
    if (blamed)
      return blame(toolkit);
    return answer<protocol::LogResult>(
        toolkit, "irlens/log", protocol::LogParams{{}, function, op},
        [this](const auto &result) { return renderTimeline(result, op); });
  }

private:
  int blame(const Toolkit &toolkit) const {
    protocol::LogBlameParams params;
    const std::size_t digits = blamed->rfind(':') + 1;
    const char *end = blamed->data() + blamed->size();
    const auto [stop, error] = std::from_chars(blamed->data() + digits, end, params.line);
    if (stop != end || error != std::errc())
      return complain("--blame takes a line, or FILE:LINE in a folder, not '" + *blamed + "'");
    if (digits > 0)
      params.file = blamed->substr(0, digits - 1);
    return answer<protocol::LogBlameResult>(
        toolkit, "irlens/logBlame", params, [](const auto &result) {
          std::istringstream lines(logs::describeBlame(result));
          std::string text;
          for (std::string line; std::getline(lines, line);)
            text += (text.empty() ? "" : "  ") + printable(line) + '\n';
          return text;
        });
  }

  template <typename Result, typename Params, typename Render>
  int answer(const Toolkit &toolkit, const std::string &method, Params params,
             Render render) const {
    Client client(toolkit);
    Expected<Result> result;
    const auto ask = [&](const Expected<std::string> &uri) {
      if (!uri) {
        result = uri.error();
        return;
      }
      params.log.uri = *uri;
      client.ask<Result>(method, params, [&](Expected<Result> reply) {
        if (!reply && !isReadError(reply.error()))
          reply = protocol::Error{.message = path + ": " + reply.error().message};
        result = std::move(reply);
      });
    };
    // An open document has an index, which costs more than the timeline. But a pipe must be opened.
    if (std::error_code ignored; path != "-" && (std::filesystem::is_regular_file(path, ignored) ||
                                                 std::filesystem::is_directory(path, ignored)))
      ask(uriOfPath(path));
    else
      client.open(path, ask);
    client.run();
    if (!result)
      return complain(result.error().message);
    std::cout << (format == "json" ? protocol::encode(*result).text + '\n' : render(*result));
    return exitClean;
  }

  std::string path;
  std::optional<std::string> function;
  std::optional<std::string> op;
  std::optional<std::uint32_t> step;
  std::optional<std::string> blamed;
  std::string format = "text";
};

} // namespace

std::unique_ptr<Subcommand> makeLogCommand() { return std::make_unique<LogCommand>(); }

} // namespace irlens
