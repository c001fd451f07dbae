// Whole-file answers, and every other method and command.
#include "tests/bench/Editor.h"
#include "tests/bench/Rows.h"
#include "tests/support/Environment.h"

#include <span>

namespace irlens::bench {
namespace {

using namespace std::chrono_literals;

/// Asks a new server about a file on disk, which is what `mlir-opt` starts from too.
class ColdQuery {
public:
  ColdQuery(const Workload &workload, std::string method, std::string list)
      : workload(workload), method(std::move(method)), list(std::move(list)) {}

  double time() const {
    return medianOfFew([&] {
      const auto start = Clock::now();
      LspClient client({.command = workload.irlens({"lsp"})});
      ask(client);
      return millisecondsBetween(start, client.receivedAt());
    });
  }

  double peakMemory() const {
    LspClient client({.command = workload.irlens({"lsp"})});
    return peakMemoryOf(client.process(), [&] { ask(client); });
  }

private:
  void ask(LspClient &client) const {
    if (client.query(method, fileUri(workload.path())).at(list).empty())
      throw std::runtime_error(method + " found no " + list);
  }

  const Workload &workload;
  std::string method;
  /// The member of the result that must not be empty.
  std::string list;
};

Comparison withOpt(const Workload &workload, const std::string &flag, Goal goal) {
  return {"`" + flag + "`", medianOfFew([&] { return timeOf(workload.upstreamOpt(flag)); }), goal};
}

const std::vector<std::string> analyses = {"irlens/callGraph", "irlens/inlineHistory",
                                           "irlens/cseCandidates", "irlens/nextAccess",
                                           "irlens/allocaHoists"};

/// Every method that takes a document, with params for it.
std::vector<std::pair<std::string, Json>> sampleRequests(Editor &editor) {
  RandomEdits &text = editor.text;
  const Cursor cursor = text.cursor();
  const Json value = {{"position", cursor.onOperand}};
  const Json symbol = {{"position", text.symbolUse()},
                       {"context", {{"includeDeclaration", true}}},
                       {"newName", "renamed"}};
  const Json view = {{"range", text.viewAround(cursor.onName.line)},
                     {"context", {{"diagnostics", Json::array()}}}};
  const Json item = {
      {"item", editor.client.query("textDocument/prepareCallHierarchy", editor.uri, symbol).at(0)}};
  const Json whole = Json::object();
  std::vector<std::pair<std::string, Json>> requests = {
      {"textDocument/hover", {{"position", cursor.onName}}},
      {"textDocument/definition", value},
      {"textDocument/documentHighlight", value},
      {"textDocument/completion", value},
      {"textDocument/references", symbol},
      {"textDocument/rename", symbol},
      {"textDocument/prepareRename", symbol},
      {"textDocument/prepareCallHierarchy", symbol},
      {"callHierarchy/incomingCalls", item},
      {"callHierarchy/outgoingCalls", item},
      {"workspace/symbol", {{"query", "a"}}},
      {"textDocument/inlayHint", view},
      {"textDocument/codeAction", view},
      {"textDocument/semanticTokens/range", view},
      {"textDocument/semanticTokens/full", whole},
      {"textDocument/documentLink", whole},
      {"textDocument/documentSymbol", whole},
      {"textDocument/foldingRange", whole},
      {"textDocument/codeLens", whole},
      {"irlens/traceOp", {{"position", cursor.onName}, {"pipeline", "cse"}}},
      {"irlens/runPipeline", {{"pipeline", "cse"}}},
      {"irlens/pipelineStep", {{"pipeline", "cse"}, {"step", 0}, {"range", view["range"]}}},
      {"irlens/afterInlining", {{"position", cursor.onName}}},
      {"irlens/findings", view},
      {"irlens/fixAll", whole},
  };
  for (const std::string &method : analyses)
    requests.emplace_back(method, whole);
  return requests;
}

} // namespace

void measureNextAccess(const Workload &workload, Report &report) {
  if (workload.tools != "mlir")
    return saySkipped(workload.tools + "-opt has no next-access pass to compare with");
  const ColdQuery query(workload, "irlens/nextAccess", "accesses");
  const std::string flag = "--test-next-access";
  report.add(
      {"Next access, whole file, cold", query.time(), withOpt(workload, flag, timesLess(3))});
  report.add(
      {"Next access, peak memory", query.peakMemory(),
       Comparison{"`" + flag + "`", peakMemoryOf(workload.upstreamOpt(flag)), atMostTimes(0.5)},
       "MB"});
}

void measureCse(const Workload &workload, Report &report) {
  report.add({"CSE candidates, whole file, cold",
              ColdQuery(workload, "irlens/cseCandidates", "candidates").time(),
              withOpt(workload, "--cse", timesLess(1.5).aimingFor(2))});
}

void measureFirstPipeline(const Workload &workload, Report &report) {
  const std::string pipeline = "builtin.module(canonicalize,cse)";
  const double first = medianOfFew([&] {
    const auto start = Clock::now();
    LspClient client({.command = workload.irlens({"lsp"})});
    const Json result =
        client.query("irlens/runPipeline", fileUri(workload.path()), {{"pipeline", pipeline}});
    if (!result.at("diagnostics").empty())
      throw std::runtime_error("the pipeline failed: " + result.at("diagnostics").dump());
    return millisecondsBetween(start, client.receivedAt());
  });
  const double opt =
      medianOfFew([&] { return timeOf(workload.upstreamOpt("--pass-pipeline=" + pipeline)); });
  report.add({"A first whole-module pipeline", first,
              Comparison{"`mlir-opt`", opt, timesLess(1).aimingFor(1.5)}});
}

void measureFolder(const Workload &workload, Report &report) {
  constexpr int count = 1000;
  const TempFolder folder;
  std::vector<Path> files;
  files.reserve(count);
  for (int number = 0; number < count; ++number)
    files.emplace_back(folder.write(std::to_string(number) + ".mlir", smallText(number)));
  const double check =
      medianOfFew([&] { return timeOf(workload.irlens({"check", files.front().parent_path()})); });
  // The kinds of file repeat after 30, so this many stand for all.
  constexpr int sample = 240;
  double opt = 0;
  for (const Path &file : std::span(files).first(sample))
    opt += timeOf({llvmTool("mlir-opt"), file, "-o", "/dev/null"}) * count / sample;
  report.add({"`check` on a folder of 1,000 small files", check,
              Comparison{"`mlir-opt` on each", opt, timesLess(12).aimingFor(30)}});
}

void measureInlining(const Workload &workload, Report &report) {
  const ColdQuery query(workload, "irlens/inlineHistory", "calls");
  report.add({"Inline history, whole file, cold", query.time(),
              Comparison{"upstream's open", upstreamOn(workload).open, atMostTimes(10)}});
  report.add({"Inline history, peak memory", query.peakMemory(),
              Comparison{"the limit", 1500, atMostTimes(1)}, "MB"});
}

void measureGrowth(const Workload &workload, Report &report) {
  const auto firstAnswers = [&](int layers) {
    const Workload model{.name = workload.name + "-" + std::to_string(layers),
                         .generate = [=] { return modelText(layers, false); }};
    model.prepare();
    std::vector<double> times;
    times.reserve(analyses.size());
    for (const std::string &method : analyses)
      times.push_back(Samples(3, 1s, [&] {
                        Editor editor(model, Server::irlens);
                        editor.open().untilDiagnostics();
                        return editor.timeOf(method);
                      }).median());
    return times;
  };
  // Both sizes are inside the inliner's budget, which would otherwise cut the larger one short.
  const std::vector<double> shorter = firstAnswers(120);
  const std::vector<double> longer = firstAnswers(1200);
  for (std::size_t i = 0; i < analyses.size(); ++i)
    report.add({"A function ten times as long: `" + analyses[i] + "`", longer[i],
                Comparison{"1,700 lines", shorter[i], atMostTimes(20)}});
}

void measureMethods(const Workload &workload, Report &report) {
  Editor editor(workload, Server::irlens);
  editor.open().untilDiagnostics();
  for (const auto &[method, params] : sampleRequests(editor)) {
    try {
      const double first = editor.timeOf(method, params);
      const double again = Samples(5, 1s, [&] { return editor.timeOf(method, params); }).median();
      report.add({"`" + method + "`, first", first});
      report.add({"`" + method + "`, again", again});
    } catch (const std::exception &failure) {
      report.addFailure(method, failure.what());
    }
  }
}

void measureCommands(const Workload &workload, Report &report) {
  const std::string file = workload.path();
  const std::string line = std::to_string(RandomEdits(workload.text()).cursor().onName.line + 1);
  const std::vector<CommandLine> commands{{"check", file},
                                          {"graph", file},
                                          {"memory", file},
                                          {"explain", file + ":" + line},
                                          {"pipeline", "-p", "cse", file},
                                          {"diff", file, file}};
  for (const CommandLine &command : commands)
    report.add({"`irlens " + command[0] + "`",
                medianOfFew([&] { return timeOf(workload.irlens(command)); })});
  const TempFolder folder;
  report.add({"`irlens format`", medianOfFew([&] {
                return timeOf({irlensProgram(), "format", folder.write("a.mlir", workload.text())});
              })});
}

} // namespace irlens::bench
