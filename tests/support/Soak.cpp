#include "tests/support/Soak.h"

#include "tests/support/Daemon.h"

#include <csignal>
#include <future>
#include <random>

namespace irlens::test {
namespace {

constexpr std::array methods = {"irlens/diagnostics", "irlens/callGraph", "irlens/inlineHistory",
                                "irlens/cseCandidates", "irlens/nextAccess"};
constexpr int requestCancelled = -32800;

/// Five functions, each of which calls the one before.
std::vector<std::string> startingLines() {
  std::vector<std::string> lines;
  for (int index = 0; index < 5; ++index) {
    lines.push_back("func.func @f" + std::to_string(index) + "(%m: memref<i32>) {");
    lines.emplace_back("  %v = memref.load %m[] : memref<i32>");
    if (index > 0)
      lines.push_back("  call @f" + std::to_string(index - 1) + "(%m) : (memref<i32>) -> ()");
    lines.insert(lines.end(), {"  memref.store %v, %m[] : memref<i32>", "  return", "}"});
  }
  return lines;
}

std::string joined(const std::vector<std::string> &lines) {
  std::string text;
  for (const std::string &line : lines)
    text.append(line).append("\n");
  return text;
}

void require(bool holds, const std::string &what, const Json &evidence) {
  if (!holds)
    throw std::runtime_error(what + ": " + evidence.dump());
}

class StressClient {
public:
  StressClient(const Daemon &daemon, int number, std::string sharedUri)
      : client(daemon.connect(number % 2 == 0 ? daemon.local : daemon.tcp)),
        random(seed() + number), uri(client.open(joined(lines))), sharedUri(std::move(sharedUri)) {}

  StressOutcome run(int operations) {
    for (int done = 0; done < operations; ++done) {
      if (below(2) == 0)
        edit();
      else
        ask();
      if (below(50) == 0)
        killWorker();
      collect(below(12));
    }
    collect(0);
    compareWithFresh();
    client.request("shutdown");
    for (const Json &message : client.pending())
      require(message.contains("method"), "a second reply", message);
    return outcome;
  }

private:
  std::uint32_t below(std::size_t bound) { return random() % bound; }

  /// Adds or removes a line inside a function. One in ten is an error.
  void edit() {
    std::uint32_t at = below(lines.size());
    while (!lines[at].starts_with(' '))
      at = below(lines.size());
    ++outcome.edits;
    if (lines[at].starts_with("  %bad") || (lines[at].starts_with("  %c") && below(2) == 0)) {
      lines.erase(lines.begin() + at);
      client.change(uri, {{at, 0}, {at + 1, 0}}, "");
      return;
    }
    const std::string name = std::to_string(outcome.edits);
    const std::string line =
        below(10) == 0 ? "  %bad" + name + " = arith.addi %none, %none : i32"
                       : "  %c" + name + " = arith.constant " + std::to_string(below(9)) + " : i32";
    lines.insert(lines.begin() + at, line);
    client.change(uri, {{at, 0}, {at, 0}}, line + "\n");
  }

  void ask() {
    const bool shared = below(8) == 0;
    const std::int64_t id = client.send(methods.at(below(methods.size())),
                                        {{"textDocument", {{"uri", shared ? sharedUri : uri}}}});
    const bool cancels = below(10) == 0;
    if (cancels)
      client.notify("$/cancelRequest", {{"id", id}});
    awaited.push_back({id, shared ? 1 : client.version(uri), cancels});
  }

  void collect(std::size_t leaving) {
    for (; awaited.size() > leaving; awaited.pop_front(), ++outcome.replies) {
      const Awaited &request = awaited.front();
      Json reply = client.reply(request.id);
      if (reply.contains("error"))
        require(request.cancelled && reply["error"]["code"] == requestCancelled, "a failure",
                reply);
      else
        require(reply["result"]["version"] == request.version, "another version", reply);
    }
    // Takes the published diagnostics out of the way of later waits.
    if (client.pending().size() > 50)
      client.diagnostics(uri);
  }

  void killWorker() {
    const Json documents = client.request("irlens/status")["perDocument"];
    const Json &pids = documents[below(documents.size())]["workerPids"];
    if (!pids.empty())
      kill(pids[below(pids.size())].get<pid_t>(), SIGKILL);
  }

  void compareWithFresh() {
    LspClient fresh;
    fresh.open(joined(lines), uri);
    require(client.diagnostics(uri) == fresh.diagnostics(uri), "other diagnostics", lines);
    for (const char *method : methods) {
      Json expected = fresh.query(method, uri);
      expected["version"] = client.version(uri);
      const Json difference = Json::diff(expected, client.query(method, uri));
      require(difference.empty(), std::string(method) + " differs from a new server's", difference);
    }
  }

  struct Awaited {
    std::int64_t id;
    std::int64_t version;
    bool cancelled;
  };

  LspClient client;
  std::mt19937 random;
  std::vector<std::string> lines = startingLines();
  std::string uri;
  std::string sharedUri;
  std::deque<Awaited> awaited;
  StressOutcome outcome;
};

} // namespace

StressOutcome runStress(int clients, int operations) {
  const Daemon daemon({"--log=error"});
  const std::string sharedUri = fileUri(daemon.root.write("shared.mlir", joined(startingLines())));
  std::vector<std::future<StressOutcome>> runs(clients);
  for (int number = 0; number < clients; ++number)
    runs[number] = std::async(std::launch::async, [&, number] {
      return StressClient(daemon, number, sharedUri).run((operations + number) / clients);
    });
  StressOutcome total;
  for (std::future<StressOutcome> &run : runs) {
    const StressOutcome outcome = run.get();
    total.edits += outcome.edits;
    total.replies += outcome.replies;
  }
  total.workerRestarts = daemon.status()["workerRestarts"];
  return total;
}

MemoryGrowth runConstantEdits(int earlyEdits, int edits) {
  const Daemon daemon;
  LspClient client = daemon.connect();
  std::vector<std::string> lines = startingLines();
  lines.emplace(lines.begin() + 1);
  const std::string uri = client.open(joined(lines));
  MemoryGrowth growth;
  for (int edit = 1; edit <= edits; ++edit) {
    client.change(uri, {{1, 0}, {2, 0}},
                  "  %c = arith.constant " + std::to_string(edit) + " : i64\n");
    const Json diagnostics = client.diagnostics(uri);
    require(diagnostics.empty(), "an error", diagnostics);
    client.query("irlens/cseCandidates", uri);
    if (edit < earlyEdits || (edit - earlyEdits) % 100 != 0)
      continue;
    const Json memory = client.request("irlens/status")["memory"];
    const double bytes = memory["frontBytes"].get<double>() + memory["workerBytes"].get<double>();
    growth.peakBytes = std::max(growth.peakBytes, bytes);
    if (edit == earlyEdits)
      growth.earlyBytes = bytes;
  }
  return growth;
}

} // namespace irlens::test
