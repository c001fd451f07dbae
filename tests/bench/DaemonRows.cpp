// The shared daemon.
#include "tests/bench/Editor.h"
#include "tests/bench/Rows.h"
#include "tests/support/Daemon.h"
#include "tests/support/Soak.h"

namespace irlens::bench {
namespace {

using namespace std::chrono_literals;

/// Posts one request on a connection that stays open, and returns how long the reply took.
double post(Stream &connection, const std::string &method, const Json &params) {
  const std::string body = requestOf(method, params).dump();
  const auto start = Clock::now();
  const HttpResponse response = Daemon::post(connection, body);
  const double time = millisecondsBetween(start, Clock::now());
  if (!response.json().contains("result"))
    throw std::runtime_error(method + " failed: " + response.body);
  return time;
}

} // namespace

void measureHttp(const Workload &workload, Report &report) {
  const double opt = medianOfFew([&] { return timeOf(workload.upstreamOpt("--cse")); });
  const TempFolder folder;
  Process daemon(workload.irlens({"serve", "--listen", "http://127.0.0.1:0", "--root",
                                  workload.path().parent_path(), "--token-file",
                                  folder.write("token", Daemon::token)}));
  Stream connection = Stream::connect(listeningAddress(daemon));

  RandomEdits text(workload.text());
  const std::string method = "irlens/cseCandidates";
  Json params = {{"textDocument", {{"uri", fileUri(workload.path())}}}};
  report.add({"HTTP: CSE candidates, whole file, cold", post(connection, method, params)});
  const Samples queries(200, 2s, [&] {
    params["range"] = text.viewAround(text.cursor().onName.line);
    return post(connection, method, params);
  });
  report.add({"HTTP: CSE candidates of 60 lines, warm", queries.median(),
              Comparison{"`--cse`", opt, timesLess(100)}});
}

void measureSoak(const Workload & /*workload*/, Report &report) {
  const auto start = Clock::now();
  const StressOutcome outcome = runStress(64, 100'000);
  report.add({"64 clients, 100,000 edits and queries, " + std::to_string(outcome.workerRestarts) +
                  " workers killed, nothing lost",
              millisecondsBetween(start, Clock::now())});
  constexpr double megabyte = 1e6;
  const MemoryGrowth growth = runConstantEdits(1000, 50'000);
  report.add({"Peak private memory over 50,000 new constants", growth.peakBytes / megabyte,
              Comparison{"after 1,000", growth.earlyBytes / megabyte, atMostTimes(1.5)}, "MB"});
}

} // namespace irlens::bench
