#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/BySource.h"
#include "server/cli/check/FileCheck.h"
#include "server/cli/check/Paths.h"
#include "server/features/Analysis.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <deque>
#include <set>
#include <thread>

namespace irlens::check {
namespace {

/// Checks files side by side, and prints them in order.
class CheckRun {
public:
  CheckRun(Client &client, const CheckScope &scope, std::vector<std::string> paths,
           Printer &printer)
      : client(client), scope(scope), paths(std::move(paths)), printer(printer) {}

  int run() {
    startMore();
    client.run();
    bar.clear();
    printer.finish();
    for (const std::string &name : scope.functions)
      if (!functionsFound.contains(name))
        fail(noSuchFunction(name, similarNames[name]), exitMisuse);
    return exitCode;
  }

private:
  void fail(const std::string &message, int code) {
    exitCode = std::max(exitCode, complain(message, code));
  }

  void startMore() {
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    const auto running = [&] {
      return static_cast<std::size_t>(
          std::ranges::count(checks, false, [](auto &check) { return check->isDone(); }));
    };
    // Finished files keep their memory while they wait for their turn.
    while (started < paths.size() && running() < cores && checks.size() < 4 * cores) {
      checks.push_back(std::make_unique<FileCheck>(client, scope, paths[started++]));
      checks.back()->start([this] { onChange(); });
    }
  }

  void onChange() {
    while (!checks.empty() && checks.front()->isDone()) {
      bar.clear();
      print(*checks.front());
      // The finished check is kept alive, since its callback may be what is running.
      lastPrinted = std::move(checks.front());
      checks.pop_front();
    }
    startMore();
    if (!checks.empty())
      bar.show((static_cast<double>(started - checks.size()) + checks.front()->progress) /
                   static_cast<double>(paths.size()),
               checks.front()->report.path);
  }

  void print(FileCheck &check) {
    const std::string uri = check.report.uri;
    bool isInScope = scope.functions.empty();
    for (auto &[name, match] : check.functionMatches) {
      if (!match.definitions.empty()) {
        functionsFound.insert(name);
        isInScope = true;
      }
      similarNames[name].merge(match.similar);
    }
    for (const std::string &failure : check.failures)
      fail(failure, exitMisuse);
    if (check.complaint)
      fail(*check.complaint, exitFailure);
    const bool isWhole = check.failures.empty() && !check.complaint;
    if (std::ranges::count(check.report.diagnostics, protocol::Severity::error,
                           &protocol::Diagnostic::severity) > 0)
      exitCode = std::max(exitCode, exitFailure);
    if (check.fixed > 0 && !check.refusal && isWhole)
      complain("fixed " + counted(check.fixed, "op") + " in " + check.report.path);
    const bool hasContent = !check.report.diagnostics.empty() || !check.report.findings.empty();
    findMovedSources(check.report, Roots::everywhere());
    if (scope.skipsLibraries && check.report.isBySource && !check.refusal)
      check.report.inLibraries = leaveOutLibraries(check.report, client.source(uri));
    if (check.refusal)
      fail(*check.refusal, exitMisuse);
    else if (isInScope && (isWhole || hasContent))
      printer.add(std::move(check.report), client.source(uri));
    client.close(uri);
  }

  Client &client;
  const CheckScope &scope;
  std::vector<std::string> paths;
  Printer &printer;
  std::size_t started = 0;
  std::deque<std::unique_ptr<FileCheck>> checks;
  std::unique_ptr<FileCheck> lastPrinted;
  std::set<std::string> functionsFound;
  std::map<std::string, std::set<std::string>> similarNames;
  ProgressBar bar;
  int exitCode = exitClean;
};

struct BufferizationFlags {
  /// As MLIR spells them, in the order of `BufferizationHeuristic`.
  static std::vector<std::string> heuristics() {
    return {"bottom-up", "top-down", "bottom-up-from-terminators"};
  }

  protocol::BufferizationOptions options() const {
    const std::vector<std::string> names = heuristics();
    return {!lacksFunctionBoundaries, allowsUnknownOps, allowsAllocsFromLoops,
            !ignoresParallelRegions,
            static_cast<protocol::BufferizationHeuristic>(std::ranges::find(names, heuristic) -
                                                          names.begin())};
  }

  bool lacksFunctionBoundaries = false;
  bool allowsUnknownOps = false;
  bool allowsAllocsFromLoops = false;
  bool ignoresParallelRegions = false;
  std::string heuristic = "bottom-up";
};

class CheckCommand : public Subcommand {
public:
  Description describe() override {
    std::vector<std::string> kinds = findingKinds();
    kinds.emplace_back("errors");
    return {
        "check",
        "Report errors, and what the optimiser will do and why. Exits with 1 on errors in the IR",
        {{"paths",
          &arguments,
          "MLIR or LLVM IR files, folders, or - for standard input",
          "PATH",
          {},
          /*required=*/true},
         {"--format", &format, "How to print the report", "FORMAT", {"text", "json", "sarif"}},
         {"--only", &only, "Only findings of this kind; errors are always reported. Repeats",
          "KIND", kinds},
         {"--function", &functions,
          "Only this function: a symbol, or the end of a demangled name. Repeats", "NAME"},
         {"--source", &bySource, "Report on the lines of the source, where the IR has locations"},
         {"--fix", &fixes,
          "First merge duplicates, remove dead ops and stores, and hoist allocas, in the files "
          "themselves"},
         {"--all", &showsAll, "Show every finding, however large the file"},
         {"--inline-threshold", &inliner.threshold, "As inlining-threshold in mlir-opt --inline",
          "PERCENT"},
         {"--inline-max-iterations", &inliner.maxIterations,
          "As max-iterations in mlir-opt --inline", "COUNT"},
         {"--inline-default-pipeline", &inliner.defaultPipeline,
          "As default-pipeline in mlir-opt --inline", "PIPELINE"},
         {"--inline-budget", &inliner.budget,
          "The size past which inlining into a function is left undecided", "OPS"},
         {"--bufferize-no-function-boundaries", &bufferization.lacksFunctionBoundaries,
          "As mlir-opt --one-shot-bufferize without bufferize-function-boundaries"},
         {"--bufferize-allow-unknown-ops", &bufferization.allowsUnknownOps,
          "As its allow-unknown-ops"},
         {"--bufferize-allow-return-allocs-from-loops", &bufferization.allowsAllocsFromLoops,
          "As its allow-return-allocs-from-loops"},
         {"--bufferize-no-check-parallel-regions", &bufferization.ignoresParallelRegions,
          "As its check-parallel-regions=false"},
         {"--bufferize-analysis-heuristic", &bufferization.heuristic, "As its analysis-heuristic",
          "ORDER", BufferizationFlags::heuristics()}},
        "  irlens check --only inlining --function main a.mlir    Why is a call not inlined?\n"
        "  irlens check --only cse --function main a.mlir         Why do two loads not merge?\n"
        "  irlens check --only nextAccess --function main a.mlir  What reads a buffer next?\n"
        "  irlens check --source a.mlir                           Remarks on the source's lines\n"
        "  irlens check --format sarif tests > irlens.sarif"};
  }

  int run(const Toolkit &toolkit) override {
    if (fixes && std::ranges::count(arguments, "-") > 0)
      return complain("--fix rewrites files, so it cannot take standard input");
    Paths paths = expand(arguments, fixes ? Wanted::mlir : Wanted::anyIr);
    int exitCode = exitClean;
    for (const std::string &complaint : paths.complaints)
      exitCode = complain(complaint);
    Client client(toolkit, {.inliner = inliner, .bufferization = bufferization.options()});
    const CheckScope scope = makeScope(paths.files.size());
    return std::max(exitCode,
                    CheckRun(client, scope, std::move(paths.files), *makePrinter()).run());
  }

private:
  CheckScope makeScope(std::size_t files) const {
    constexpr std::uint32_t readableLines = 200;
    CheckScope scope{.bySource = bySource, .detailsFunctions = format == "sarif", .fixes = fixes};
    scope.kinds = only.empty() ? findingKinds() : only;
    std::erase(scope.kinds, "errors");
    scope.functions = functions;
    scope.skipsLibraries = !showsAll && functions.empty() && format != "json";
    if (showsAll || format == "json" || (format == "text" && !only.empty()))
      scope.maxDetailedLines = UINT32_MAX;
    else if (format == "text" && files == 1)
      scope.maxDetailedLines = readableLines;
    return scope;
  }

  std::unique_ptr<Printer> makePrinter() const {
    constexpr std::size_t readableCount = 20;
    if (format == "text")
      return makeTextPrinter(showsAll || !functions.empty() ? SIZE_MAX : readableCount);
    return format == "json" ? makeJsonPrinter() : makeSarifPrinter();
  }

  std::vector<std::string> arguments;
  std::string format = "text";
  std::vector<std::string> only;
  std::vector<std::string> functions;
  bool fixes = false;
  bool showsAll = false;
  bool bySource = false;
  protocol::InlinerOptions inliner;
  BufferizationFlags bufferization;
};

} // namespace
} // namespace irlens::check

namespace irlens {

std::unique_ptr<Subcommand> makeCheckCommand() { return std::make_unique<check::CheckCommand>(); }

} // namespace irlens
