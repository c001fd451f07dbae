// The daemon's transports, shared documents and life.
#include "tests/daemon/Fixtures.h"
#include "tests/support/Soak.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace irlens::test {
namespace {

bool holdsNothing(const Json &status) { return status["documents"] == 0; }

/// Watches processes that need not be our children.
class Deaths {
public:
  explicit Deaths(const std::vector<pid_t> &pids) {
    for (const pid_t pid : pids)
      handles.emplace_back(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), "pidfd_open");
  }
  bool allCome() const {
    return !handles.empty() && std::ranges::all_of(handles, [](const Descriptor &handle) {
      pollfd exited{.fd = handle.get(), .events = POLLIN};
      return poll(&exited, 1, millisecondsUntil(Clock::now() + patience)) == 1;
    });
  }

private:
  std::vector<Descriptor> handles;
};

TEST_CASE("query and lsp --connect work over each transport") {
  Daemon daemon;
  const std::string inRoot = daemon.root.write("in.mlir", badText);
  const std::string outside = daemon.home.write("out.mlir", "\xEF\xBB\xBF" + std::string(badText));
  for (const std::string &address : {daemon.local, daemon.tcp, daemon.http}) {
    CAPTURE(address);
    const auto query = [&](const std::string &method, const std::string &file) {
      return runIrlens(
          {"query", "--connect", address, "--token-file", daemon.tokenFile, method, file},
          {.input = std::string(file == "-" ? badText : "")});
    };
    for (const std::string &file : {inRoot, outside, std::string("-")})
      CHECK(Json::parse(query("irlens/diagnostics", file).out)["diagnostics"].size() == 1);
    CHECK(query("irlens/none", inRoot).status == 1);
    CHECK(contains(query("irlens/diagnostics", outside + "x").err, "No such file"));

    LspClient editor(
        {.arguments = {"lsp", "--connect", address, "--token-file", daemon.tokenFile}});
    CHECK(editor.diagnostics(editor.open(manyFunctions(9000).append("?"))).size() == 1);
    CHECK(editor.request("irlens/status")["pid"] == daemon.process.pid());
    CHECK(editor.shutDown() == 0);
  }
  LspClient orphan({.arguments = {"--connect", daemon.local}});
  kill(daemon.process.pid(), SIGTERM);
  CHECK(orphan.process().wait() == 1);
  CHECK(contains(orphan.process().errors(), "closed the connection"));
  CHECK(runIrlens({"query", "--connect", daemon.local, "irlens/status"}).status == 2);
}

TEST_CASE("HTTP takes batches, chunks, pipelining and any cut") {
  const Daemon daemon;
  const Json notification = {{"jsonrpc", "2.0"}, {"method", "initialized"}};
  const Json replies = daemon.post({requestOf(diagnosticsMethod, sent(badText), "a"), notification,
                                    7, requestOf(diagnosticsMethod, sent(goodText), "b")});
  REQUIRE(replies.size() == 3);
  CHECK(replies[0]["result"]["diagnostics"].size() == 1);
  CHECK(replies[1]["error"]["code"] == -32600);
  CHECK(replies[2]["result"]["diagnostics"].empty());

  Stream connection = Stream::connect(daemon.http);
  CHECK(Daemon::post(connection, notification.dump()).status == 204);
  const std::string body = requestOf(diagnosticsMethod, sent(badText)).dump();
  const std::string plain = postHeader(body.size(), Daemon::token) + body;
  std::string chunked = "POST /rpc HTTP/1.1\r\nhost: a\r\nauthorization: bearer " +
                        std::string(Daemon::token) +
                        "\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n";
  for (const char byte : body)
    chunked.append("1\r\n").append(1, byte).append("\r\n");
  const std::string three = plain + chunked + "0\r\n\r\n" + plain;
  for (const std::size_t step : {three.size(), std::size_t{1}, std::size_t{7}}) {
    for (std::size_t at = 0; at < three.size(); at += step)
      connection.write(three.substr(at, step));
    for (const int status : {200, 100, 200, 200})
      CHECK(readHttpResponse(connection).status == status);
  }
}

TEST_CASE("what a connection opens is private, and goes with it") {
  const Daemon daemon({"--drain-timeout=0.2"});
  const std::string uri = fileUri(daemon.root.write("a.mlir", goodText));
  for (const std::string &address : {daemon.local, daemon.tcp}) {
    std::optional<LspClient> owner = daemon.connect(address);
    CHECK(owner->diagnostics(owner->open(badText, uri)).size() == 1);
    CHECK(!daemon.status()["perDocument"][0].contains("uri"));
    const Deaths workers(owner->request("irlens/status")["perDocument"][0]["workerPids"]);
    const FrozenWorkers frozen(*owner, uri);
    owner->send(diagnosticsMethod, named(uri));
    owner.reset();
    daemon.statusOnce(holdsNothing);
    CHECK(workers.allCome());
  }
  LspClient owner = daemon.connect();
  owner.diagnostics(owner.open(badText, uri));
  CHECK(daemon.post(requestOf(diagnosticsMethod, sent(badText, uri)))["result"]["diagnostics"]
            .size() == 1);
  CHECK(daemon.connect().query(diagnosticsMethod, uri)["diagnostics"].empty());
}

TEST_CASE("a shared document stays parsed, and follows its text") {
  const Daemon daemon;
  std::string text = manyFunctions(200);
  std::function<Json()> params;
  SUBCASE("on disk") {
    params = [&] { return named(fileUri(daemon.root.write("a.mlir", text))); };
  }
  SUBCASE("sent again") {
    params = [&] { return sent(text); };
  }
  std::int64_t parsedBefore = 0;
  const auto expect = [&](int version, std::size_t errors, std::int64_t mostParsed) {
    const Json result = daemon.post(requestOf(diagnosticsMethod, params()))["result"];
    CHECK(result["version"] == version);
    CHECK(result["diagnostics"].size() == errors);
    const Json status = daemon.status();
    CHECK(status["documents"] == 1);
    const std::int64_t parsed = status["parsedUnits"];
    CHECK(parsed - std::exchange(parsedBefore, parsed) <= mostParsed);
  };
  expect(1, 0, 250);
  CHECK(parsedBefore >= 200);
  expect(1, 0, 0);
  // The size stays the same.
  text.replace(text.find("return", text.size() / 2), 6, "retorn");
  expect(2, 1, 1);
  text.replace(text.find("return"), 6, "retorn");
  text.replace(text.rfind("return"), 6, "retorn");
  expect(3, 3, 2);
}

TEST_CASE("each of many texts for one URI gets its own answer") {
  const Daemon daemon;
  LspClient client = daemon.connect();
  client.request(diagnosticsMethod, sent(goodText));
  const FrozenWorkers frozen(client, "untitled:sent");
  const std::int64_t held = client.send(diagnosticsMethod, sent(goodText));
  Json batch;
  for (int lines = 0; lines < 20; ++lines)
    batch.push_back(requestOf(diagnosticsMethod, sent(std::string(lines, '\n') + "?")));
  for (int line = 0; const Json &reply : daemon.post(batch))
    CHECK(reply["result"]["diagnostics"].at(0)["range"]["start"]["line"] == line++);
  frozen.thaw();
  CHECK(client.reply(held)["result"]["diagnostics"].empty());
}

TEST_CASE("one client's stuck work holds up nobody else, on the same file either") {
  const Daemon daemon;
  const std::string uri = fileUri(daemon.root.write("a.mlir", goodText));
  LspClient stuck = daemon.connect();
  const Json expected = stuck.query("irlens/callGraph", uri);
  const FrozenWorkers frozen(stuck, uri);
  const std::int64_t id = stuck.send("irlens/callGraph", named(uri));
  stuck.request("irlens/status");

  CHECK(daemon.post(requestOf("irlens/callGraph", sent(goodText)))["result"] == expected);
  CHECK(daemon.post(requestOf("irlens/callGraph", named(uri)))["result"] == expected);
  CHECK(daemon.status()["workerRestarts"] == 0);
  frozen.thaw();
  CHECK(stuck.reply(id)["result"] == expected);
  CHECK(daemon.status()["documents"] == 2);
}

TEST_CASE("a batch about more documents than the daemon may hold takes turns") {
  const Daemon daemon({"--max-documents=40"});
  Json batch;
  for (int index = 0; index < 100; ++index)
    batch.push_back(requestOf(diagnosticsMethod, sent("", "untitled:" + std::to_string(index))));
  const Json replies = daemon.post(batch);
  CHECK(std::ranges::count_if(replies,
                              [](const Json &reply) { return reply.contains("result"); }) == 100);
}

TEST_CASE("idle shared documents are evicted, and open ones are not") {
  SUBCASE("for memory") {
    const Daemon daemon({"--max-memory=1"});
    LspClient client = daemon.connect();
    // The open document alone is over the limit, however small a worker is.
    client.diagnostics(client.open(std::string(goodText) + "\n// " + std::string(2 << 20, 'x')));
    for (const int evictions : {1, 2}) {
      CHECK(client.request(diagnosticsMethod, sent(badText))["diagnostics"].size() == 1);
      CHECK(daemon
                .statusOnce([&](const Json &status) {
                  return status["evictions"] == evictions;
                })["perDocument"]
                .at(0)["origin"] == "opened");
    }
  }
  SUBCASE("for their number, least recently used first") {
    const Daemon daemon({"--max-documents=2"});
    LspClient client = daemon.connect();
    for (const char *uri : {"untitled:a", "untitled:b", "untitled:a", "untitled:c"})
      client.request(diagnosticsMethod, sent(goodText, uri));
    CHECK(!contains(daemon.status().dump(), "untitled:b"));
    CHECK(contains(daemon.status().dump(), "untitled:a"));
    for (int count = 0; count < 3; ++count)
      client.open(goodText);
    CHECK(contains(client.notification("window/showMessage").dump(), "limit of 2 documents"));
    CHECK(
        contains(client.errorOf(diagnosticsMethod, sent(goodText)).dump(), "limit of 2 documents"));
  }
}

TEST_CASE("SIGTERM drains, and leaves nothing behind") {
  bool thaws = true;
  SUBCASE("work that ends") {}
  SUBCASE("work that does not") { thaws = false; }
  Daemon daemon({thaws ? "--drain-timeout=100" : "--drain-timeout=0.2"});
  std::optional<LspClient> idle = daemon.connect();
  std::optional<LspClient> client = daemon.connect();
  const StuckDocument document(*client);
  const Deaths family(daemon.process.descendants());
  const std::int64_t id = client->send(diagnosticsMethod, named(document.uri));
  client->request("irlens/status");

  kill(daemon.process.pid(), SIGTERM);
  CHECK(idle->stream().atEnd());
  CHECK_THROWS(Stream::connect(daemon.local));
  if (thaws) {
    CHECK(client->errorOf("irlens/status")["code"] == -32803);
    document.workers.thaw();
    CHECK(client->reply(id).contains("result"));
  } else {
    CHECK(client->reply(id)["error"]["code"] == -32803);
  }
  idle.reset();
  client.reset();
  CHECK(daemon.process.wait() == 0);
  CHECK(family.allCome());
  CHECK(!std::filesystem::exists(daemon.home.path() / "socket"));
}

TEST_CASE("a killed daemon takes its workers along, and its socket blocks no restart") {
  Daemon daemon;
  LspClient client = daemon.connect();
  const StuckDocument document(client);
  const Deaths family(daemon.process.descendants());
  CHECK(contains(runIrlens({"serve", "--listen", daemon.local}).err, "another daemon"));
  CHECK(contains(runIrlens({"serve", "--listen", "unix:" + daemon.tokenFile}).err, "not a socket"));
  CHECK(daemon.connect().request("irlens/status")["documents"] == 1);

  kill(daemon.process.pid(), SIGKILL);
  daemon.process.wait();
  CHECK(family.allCome());
  Process restarted({irlensProgram(), "serve", "--listen", daemon.local});
  CHECK(listeningAddress(restarted) == daemon.local);
  CHECK(daemon.connect().request("irlens/status")["pid"] == restarted.pid());
}

TEST_CASE("many clients lose nothing while workers are killed") {
  const StressOutcome outcome = runStress(8, scaled(1600));
  CHECK(outcome.edits + outcome.replies == scaled(1600));
  CHECK(outcome.workerRestarts > 0);
}

TEST_CASE("memory stays level as new constants come and go") {
  if (__has_feature(address_sanitizer)) {
    saySkipped("the memory run, since ASan holds on to what is freed");
    return;
  }
  const MemoryGrowth growth = runConstantEdits(1000, scaled(3000));
  CHECK(growth.peakBytes < 1.5 * growth.earlyBytes);
}

} // namespace
} // namespace irlens::test
