// Life with few processes, threads and descriptors, and with processes that stand still.
#include "tests/daemon/Fixtures.h"
#include "tests/support/Endless.h"

#include <unistd.h>

#include <regex>
#include <thread>

namespace irlens::test {
namespace {

namespace fs = std::filesystem;

/// Runs irlens under one of `prlimit`'s limits, with a count of processes that is its own.
class Confined {
public:
  Confined() {
    // The kernel holds root to no limit on processes, and another user may not see the build.
    fs::permissions(folder.path(), fs::perms::others_exec | fs::perms::others_read,
                    fs::perm_options::add);
    fs::copy_file(irlensProgram(), program);
    fs::permissions(program, fs::perms::others_exec | fs::perms::others_read,
                    fs::perm_options::add);
  }

  bool isPossible() const {
    // The sanitizers need threads and descriptors of their own.
    if (!__has_feature(address_sanitizer) && run(command("--nproc=9", {"--version"})).status == 0)
      return true;
    saySkipped("limits on processes and descriptors, which cannot be set here");
    return false;
  }

  CommandLine command(const std::string &limit, const CommandLine &arguments = {}) const {
    // An earlier command's processes count against their user until init has reaped them.
    static int commands = 0;
    const std::string unused = std::to_string(60000 + ((getpid() + commands++) % 5000));
    CommandLine line = geteuid() == 0 ? CommandLine{"setpriv", "--reuid=" + unused,
                                                    "--regid=" + unused, "--clear-groups"}
                                      : CommandLine{"unshare", "--map-current-user"};
    line.insert(line.end(), {"prlimit", limit, program});
    line.insert(line.end(), arguments.begin(), arguments.end());
    return line;
  }

private:
  TempFolder folder;
  std::string program = folder.path() / "irlens";
};

/// Has one error, on line `line`, and one op for CSE.
std::string textWithErrorOn(int line) {
  return std::string(line, '\n') + "func.func @bad() { return %x : i8 }\n" +
         "func.func @f() { %dead = arith.constant 1 : i8\nreturn }\n";
}

/// Opens all at once, and then edits each and asks about it.
void useDocuments(LspClient &client, int count) {
  std::vector<std::string> uris(count);
  for (int index = 0; index < count; ++index)
    uris[index] = client.open(textWithErrorOn(index));
  for (int index = 0; index < count; ++index)
    CHECK(client.diagnostics(uris[index]).at(0)["range"]["start"]["line"] == index);
  for (int index = 0; index < count; ++index) {
    client.change(uris[index], {}, "\n");
    const Json found = client.query("irlens/cseCandidates", uris[index]);
    CHECK(found["candidates"].at(0)["range"]["start"]["line"] == index + 2);
    CHECK(client.diagnostics(uris[index]).at(0)["range"]["start"]["line"] == index + 1);
  }
}

/// A number of `/proc/PID/FILE`, in bytes.
double bytesIn(pid_t pid, const std::string &file, const std::string &field) {
  const std::string text = readFile("/proc/" + std::to_string(pid) + "/" + file);
  return 1024 * std::stod(text.substr(text.find(field + ":") + field.size() + 1));
}

/// Until the server and its workers all wait for something, of which they send no event.
void awaitRest(const Process &server) {
  std::vector<pid_t> family = server.descendants();
  family.push_back(server.pid());
  const auto sleeps = [](pid_t pid) {
    return contains(readFile("/proc/" + std::to_string(pid) + "/stat"), ") S ");
  };
  for (int calm = 0; calm < 20; calm = std::ranges::all_of(family, sleeps) ? calm + 1 : 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

TEST_CASE("idle documents give their workers up, and answer rightly afterwards") {
  LspClient client;
  useDocuments(client, 50);
  const Json status = client.request("irlens/status");
  CHECK(client.process().descendants().size() <= 40);
  CHECK(status["documents"] == 50);
  CHECK(status["workerRestarts"] == 0);
}

TEST_CASE("the daemon keeps the workers that were used last") {
  const Daemon daemon({"--max-workers=2"});
  LspClient client = daemon.connect();
  for (const char *uri : {"untitled:a", "untitled:b", "untitled:a", "untitled:c"})
    client.request(diagnosticsMethod, sent(goodText, uri));
  const Json documents = daemon.status()["perDocument"];
  REQUIRE(documents.size() == 3);
  for (const Json &document : documents)
    CHECK(document["workerPids"].empty() == (document["uri"] == "untitled:b"));
}

TEST_CASE("documents take turns where processes or descriptors are few") {
  const Confined confined;
  if (!confined.isPossible())
    return;
  // The first leaves room for the front, the zygote and one worker, and for no thread.
  for (const char *limit : {"--nproc=3", "--nproc=40", "--nofile=16"}) {
    CAPTURE(limit);
    LspClient client({.command = confined.command(limit)});
    useDocuments(client, 20);
    const std::string large = client.open(manyFunctions(12000).append(badText));
    CHECK(client.diagnostics(large).at(0)["code"] == "parse");
    CHECK(client.query("irlens/runPipeline", client.open(manyFunctions(6000)),
                       {{"pipeline", "cse"}})["steps"][0]["status"] == "ran");
    CHECK(client.request("irlens/status")["workerRestarts"] == 0);
    CHECK(client.shutDown() == 0);
  }
}

TEST_CASE("with no room for a worker, a request fails with the cause and the text still answers") {
  const Confined confined;
  if (!confined.isPossible())
    return;
  for (const auto &[limit, cause] :
       {std::pair("--nproc=1", "too many processes"), std::pair("--nproc=2", "too many processes"),
        std::pair("--nofile=10", "too many open files")}) {
    CAPTURE(limit);
    LspClient client({.command = confined.command(limit)});
    const std::string uri = client.open(manyFunctions(12000));
    const Json notice = client.diagnostics(uri).at(0);
    CHECK(notice["code"] == "notChecked");
    CHECK(contains(notice["message"].dump(), cause));
    CHECK(contains(client.errorOf("irlens/callGraph", named(uri)).dump(), cause));
    CHECK(client.query("textDocument/documentSymbol", client.open(goodText)).size() == 1);
    CHECK(client.shutDown() == 0);
  }
}

TEST_CASE("under any limit, a command gives its usual output or names the limit") {
  const Confined confined;
  if (!confined.isPossible())
    return;
  const Launch launch{.input = manyFunctions(2000) + "func.func @g() { %dead = arith.constant 1 "
                                                     ": i8\nreturn }",
                      .folder = "/"};
  const auto withoutTimes = [](const std::string &text) {
    return std::regex_replace(text, std::regex(R"( +\d+\.\d+ )"), " ");
  };
  for (const CommandLine &arguments :
       {CommandLine{"check", "--only=cse", "-"}, CommandLine{"graph", "-"},
        CommandLine{"pipeline", "-p", "cse", "-"}}) {
    const std::string usual = runIrlens(arguments, launch).out;
    for (const std::string limit : {"--nproc=1", "--nproc=2", "--nproc=3", "--nofile=5",
                                    "--nofile=7", "--nofile=9", "--nofile=12"}) {
      const Outcome outcome = run(confined.command(limit, arguments), launch);
      INFO(arguments[0], " ", limit, ": ", outcome.err);
      // The IR is good, so 1 would be a wrong verdict.
      CHECK((outcome.status == 0 || outcome.status == 2));
      if (outcome.status == 0 || limit == "--nproc=3" || limit == "--nofile=12")
        CHECK(withoutTimes(outcome.out) == withoutTimes(usual));
      else
        CHECK(
            contains(outcome.err, limit.starts_with("--nproc") ? "many processes" : "open files"));
    }
  }
}

TEST_CASE("a daemon that is out of descriptors tells a client so, and takes others later") {
  if (__has_feature(address_sanitizer))
    return saySkipped("a limit on descriptors, since the sanitizers need some");
  const TempFolder folder;
  Process daemon({"prlimit", "--nofile=20", irlensProgram(), "serve", "--listen",
                  "unix:" + (folder.path() / "socket").string()});
  const std::string address = listeningAddress(daemon);
  std::deque<LspClient> clients;
  Json reply;
  while (!reply.contains("error")) {
    LspClient &client =
        clients.emplace_back(ClientOptions{.address = address, .initialize = false});
    client.send("initialize", Json::object());
    reply = client.waitFor([](const Json &) { return true; });
  }
  CHECK(contains(messageOf(reply), "too many open files"));
  for (; clients.size() > 1; clients.pop_front()) {
    clients.front().stream().closeOutput();
    clients.front().stream().readToEnd();
  }
  LspClient later({.address = address});
  CHECK(later.diagnostics(later.open(badText)).at(0)["code"] == "parse");
}

TEST_CASE("a stopped zygote holds up nothing, and a stopped worker is replaced without blame") {
  LspClient client;
  const std::string uri = client.open(goodText);
  client.diagnostics(uri);
  for (const pid_t pid : client.process().descendants())
    kill(pid, SIGSTOP);
  client.replaceAll(uri, badText);
  CHECK(client.diagnostics(client.open(badText)).at(0)["code"] == "parse");
  CHECK(client.diagnostics(uri).at(0)["code"] == "parse");
  CHECK(client.request("irlens/status")["workerRestarts"] == 1);
}

TEST_CASE("edits do not pile up for an idle worker that is stopped") {
  LspClient client;
  const std::string uri = client.open(textWithErrorOn(0));
  client.diagnostics(uri);
  client.query("irlens/cseCandidates", uri);
  const auto workers = [&] {
    return client.request("irlens/status")["perDocument"][0]["workerPids"];
  };
  const pid_t analyser = workers().at(1);
  REQUIRE(kill(analyser, SIGSTOP) == 0);
  for (int round = 0; round < 30; ++round)
    client.replaceAll(uri, "//" + std::string(500'000, "ab"[round % 2]) + textWithErrorOn(1));
  CHECK(std::ranges::count(workers(), Json(analyser)) == 0);
  const Json found = client.query("irlens/cseCandidates", uri);
  CHECK(found["candidates"].at(0)["range"]["start"]["line"] == 2);
}

TEST_CASE("the work of a request that timed out stops") {
  const Daemon daemon({"--request-timeout=1"});
  const Json endless = sent(endlessInlining);
  CHECK(contains(messageOf(daemon.post(requestOf("irlens/inlineHistory", endless))), "time limit"));
  const Json status = daemon.statusOnce(
      [](const Json &status) { return status["perDocument"].at(0)["pendingRequests"] == 0; });
  // It would have been replaced on reaching the limit for a step.
  CHECK(status["workerRestarts"] == 0);
}

TEST_CASE("a client on stdio that does not read is waited for, and loses no reply") {
  std::string method;
  SUBCASE("that the front gives") { method = "textDocument/documentSymbol"; }
  SUBCASE("that a worker gives") { method = "irlens/callGraph"; }
  LspClient client;
  const std::string uri =
      client.open("func.func @" + std::string(1 << 20, 'f') + "() {\n  return\n}\n");
  client.diagnostics(uri);
  client.query(method, uri);
  const auto frontBytes = [&] { return bytesIn(client.process().pid(), "status", "RssAnon"); };
  const double before = frontBytes();
  constexpr int requests = 120;
  for (int count = 0; count < requests; ++count)
    client.send(method, named(uri));
  awaitRest(client.process());
  if (!__has_feature(address_sanitizer))
    CHECK(frontBytes() - before < 50e6);

  client.replaceAll(uri, std::string(200'000, '\n').append(badText));
  int replies = 0;
  while (replies < requests) {
    Stream &stream = client.stream();
    stream.readUntil("Content-Length: ");
    replies += stream.read(std::stoull(stream.readUntil("\r\n\r\n"))).size() > 1 << 20 ? 1 : 0;
  }
  CHECK(client.query(diagnosticsMethod, uri)["diagnostics"].at(0)["range"]["start"]["line"] ==
        200'001);
}

TEST_CASE("the memory of documents counts no page twice") {
  const Daemon daemon;
  LspClient client = daemon.connect();
  for (int index = 0; index < 12; ++index)
    client.request(diagnosticsMethod, sent(goodText, "untitled:" + std::to_string(index)));
  const double counted = daemon.status()["memory"]["documentBytes"];
  double real = 0;
  for (const pid_t pid : daemon.process.descendants())
    real += bytesIn(pid, "smaps_rollup", "Pss_Anon");
  CHECK(counted < 1.2 * real);
  CHECK(counted > 0.3 * real);
}

} // namespace
} // namespace irlens::test
