// The shared daemon.
#include "tests/bench/Editor.h"
#include "tests/bench/Rows.h"

namespace irlens::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view token = "a-token-for-the-benchmark";

/// Posts one request on a connection that stays open, and returns how long the reply took.
double post(Stream &connection, const std::string &method, const Json &params) {
  const std::string body =
      Json{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}}.dump();
  const auto start = Clock::now();
  connection.write("POST /rpc HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
                   "Authorization: Bearer " +
                   std::string(token) + "\r\nContent-Length: " + std::to_string(body.size()) +
                   "\r\n\r\n" + body);
  connection.readUntil("Content-Length: ");
  const std::string reply = connection.read(std::stoull(connection.readUntil("\r\n\r\n")));
  const double time = millisecondsBetween(start, Clock::now());
  if (!Json::parse(reply, nullptr, false).contains("result"))
    throw std::runtime_error(method + " failed: " + reply);
  return time;
}

} // namespace

void measureHttp(const Workload &workload, Report &report) {
  const double opt = medianOfFew([&] { return timeOf(workload.upstreamOpt("--cse")); });
  const TempFolder folder;
  Process daemon(workload.irlens({"serve", "--listen", "http://127.0.0.1:0", "--root",
                                  workload.path().parent_path(), "--token-file",
                                  folder.write("token", token)}));
  daemon.stream().readUntil("listening on ");
  Stream connection = Stream::connect(daemon.stream().readUntil("\n"));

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

} // namespace irlens::bench
