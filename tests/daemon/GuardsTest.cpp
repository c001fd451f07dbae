// Who gets in, what they may read, and what they may cost.
#include "tests/daemon/Fixtures.h"

#include <sys/stat.h>

namespace irlens::test {
namespace {

namespace fs = std::filesystem;

constexpr fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;

LspClient stranger(const std::string &address) {
  return LspClient({.address = address, .initialize = false});
}

/// The message of the error with no id, after which the daemon must close the connection.
std::string lastWords(LspClient &client) {
  std::string message = messageOf(client.reply(nullptr));
  CHECK(client.stream().atEnd());
  return message;
}

HttpResponse respondTo(const Daemon &daemon, std::string_view bytes) {
  Stream connection = Stream::connect(daemon.http);
  connection.write(bytes);
  HttpResponse response = readHttpResponse(connection);
  CHECK(connection.atEnd());
  return response;
}

std::string refusalOf(CommandLine arguments, const Launch &launch = {}) {
  arguments.insert(arguments.begin(), "serve");
  const Outcome outcome = runIrlens(std::move(arguments), launch);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  return outcome.err;
}

TEST_CASE("the default socket and token are the owner's alone") {
  const TempFolder runtime;
  const Launch launch{.environment = {{"XDG_RUNTIME_DIR", runtime.path()}}};
  const Path folder = runtime.path() / "irlens";
  {
    Process daemon({"sh", "-c", R"(umask 0 && exec "$0" serve)", irlensProgram()}, launch);
    CHECK(listeningAddress(daemon) == "unix:" + (folder / "socket").string());
    CHECK(fs::status(folder / "socket").permissions() == ownerOnly);
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
    CHECK(runIrlens({"query", "irlens/status"}, launch).status == 0);
  }
  Process daemon({irlensProgram(), "serve", "--listen=tcp://localhost:0", "--log=verbose"}, launch);
  const std::string address = listeningAddress(daemon);
  CHECK(fs::status(folder / "token").permissions() == ownerOnly);
  const std::string token = readFile(folder / "token").substr(0, 64);
  CHECK(token.size() == 64);
  CHECK(runIrlens({"query", "--connect", address, "irlens/status"}, launch).status == 0);
  CHECK(contains(daemon.errors(), "initialize"));
  CHECK(!contains(daemon.errors(), token));

  fs::permissions(folder, fs::perms::all);
  CHECK(contains(refusalOf({}, launch), "only you can enter"));
  CHECK(
      contains(refusalOf({"--listen=tcp://127.0.0.1:0", "--token-file", runtime.write("t", "\n")}),
               "not empty"));
}

TEST_CASE("TCP and HTTP need the token") {
  const Daemon daemon;
  const std::string almost(Daemon::token.substr(1));
  for (const Json &first :
       {requestOf("irlens/status"), requestOf("initialize", Json::object()),
        requestOf("initialize", {{"initializationOptions", {{"token", almost}}}}),
        requestOf("irlens/status", {{"initializationOptions", {{"token", Daemon::token}}}})}) {
    LspClient client = stranger(daemon.tcp);
    client.sendBody(first.dump());
    client.sendBody(requestOf("irlens/status", nullptr, 2).dump());
    CHECK(contains(messageOf(client.reply(1)), "unauthorized"));
    CHECK(client.stream().atEnd());
  }
  for (const std::string &request :
       {postHeader(2, almost), postHeader(2, ""), std::string("POST /rpc HTTP/1.0\r\n\r\n"),
        std::string("GET /rpc HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: lsp\r\n\r\n")})
    CHECK(respondTo(daemon, request).status == 401);
  CHECK(respondTo(daemon, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n").status == 200);

  // A proxy may put several clients' requests on one connection.
  Stream kept = Stream::connect(daemon.http);
  CHECK(Daemon::post(kept, requestOf("irlens/status").dump()).status == 200);
  kept.write(postHeader(2, almost));
  CHECK(readHttpResponse(kept).status == 401);
}

TEST_CASE("only loopback goes without TLS, and clients verify it") {
  const TempFolder folder;
  const std::string token = "--token-file=" + folder.write("token", Daemon::token);
  // Each is refused before anything is bound.
  for (const char *address : {"tcp://0.0.0.0:0", "http://[::]:0", "https://127.0.0.1:0"})
    CHECK(contains(refusalOf({"--listen", address, token}), "needs TLS"));
  if (!findProgram("openssl") || !findProgram("curl"))
    return;
  const std::string own = certify(folder, "own", "IP:127.0.0.1");
  const std::string other = certify(folder, "other", "DNS:other.invalid");
  const auto serve = [&](const std::string &certificate) {
    return Process({irlensProgram(), "serve", "--listen=tcp://127.0.0.1:0",
                    "--listen=http://127.0.0.1:0", token, "--tls-cert", certificate, "--tls-key",
                    certificate + ".key"});
  };
  const auto query = [&](const std::string &address, const std::string &trusted) {
    return runIrlens({"query", "--connect", address, token, "--tls-ca", trusted,
                      std::string(diagnosticsMethod), "-"},
                     {.input = manyFunctions(3000)});
  };

  Process daemon = serve(own);
  const std::string tls = listeningAddress(daemon);
  const std::string https = listeningAddress(daemon);
  for (const std::string &address : {tls, https}) {
    CHECK(contains(query(address, own).out, R"("diagnostics":[])"));
    CHECK(contains(query(address, other).err, "not trusted"));
    CHECK(contains(runIrlens({"query", "--connect", address, token, "x"}).err, "not trusted"));
  }
  CHECK(contains(outputOf({"curl", "-sSf", "--noproxy", "*", "--cacert", own, https + "/healthz"}),
                 "ok"));
  LspClient editor({.arguments = {"--connect", https, token, "--tls-ca", own}});
  CHECK(editor.diagnostics(editor.open(badText)).size() == 1);
  CHECK(runIrlens({"query", "--connect", "tcp" + tls.substr(3), token, "irlens/status"}).status !=
        0);

  Process impostor = serve(other);
  CHECK(contains(query(listeningAddress(impostor), other).err, "mismatch"));
  CHECK(contains(refusalOf({"--listen=tls://127.0.0.1:0", token, "--tls-cert", own, "--tls-key",
                            other + ".key"}),
                 "key"));
}

TEST_CASE("no request reads outside the roots") {
  const TempFolder second;
  const std::string outside = second.write("root-not/secret.mlir", badText);
  const std::string inside = second.write("root/a b.mlir", goodText);
  const Path root = second.path() / "root";
  const Daemon daemon({"--root", root});
  fs::create_symlink(outside, root / "link.mlir");
  fs::create_directory_symlink(second.path(), root / "up");
  fs::create_symlink(inside, root / "alias.mlir");
  fs::create_hard_link(daemon.tokenFile, root / "token");
  mkfifo((root / "fifo").c_str(), S_IRWXU);

  LspClient client = daemon.connect();
  const auto refusal = [&](const std::string &uri) -> std::string {
    return client.errorOf(diagnosticsMethod, named(uri))["message"];
  };
  const std::string base = fileUri(root);
  for (const std::string &uri :
       {fileUri(outside), base + "/../root-not/secret.mlir", base + "/%2e%2e/root-not/secret.mlir",
        base + "/link.mlir", base + "/up/root-not/secret.mlir", base + "/up/missing.mlir"})
    CHECK(contains(refusal(uri), "outside every --root"));
  CHECK(contains(refusal(base + "/fifo"), "not a regular file"));
  CHECK(contains(refusal(base), "not a regular file"));
  CHECK(contains(refusal(base + "/token"), "secret"));
  CHECK(contains(refusal(base + "/missing.mlir"), "No such file"));
  CHECK(contains(refusal(base + "/alias.mlir%00"), "not a file"));
  CHECK(client.query(diagnosticsMethod, base + "/alias.mlir")["diagnostics"].empty());

  // Having been inside once counts for nothing.
  fs::remove(root / "alias.mlir");
  fs::create_symlink(outside, root / "alias.mlir");
  CHECK(contains(refusal(base + "/alias.mlir"), "outside every --root"));
  CHECK(contains(refusalOf({"--root", outside}), "not a folder"));
}

TEST_CASE("no request names a program or stops the daemon") {
  const Daemon daemon;
  const Path trace = daemon.root.path() / "ran";
  const std::string tool = daemon.root.write("tool", "#!/bin/sh\ntouch " + trace.string());
  fs::permissions(tool, fs::perms::owner_all);
  const Json wishes = {
      {"optTool", tool}, {"loadDialectPlugin", {tool}}, {"loadPassPlugin", {tool}}};
  LspClient client({.address = daemon.local, .initializationOptions = wishes});
  client.notify("workspace/didChangeConfiguration", {{"settings", {{"irlens", wishes}}}});
  Json params = sent(goodText);
  params.update(wishes);
  params["options"] = wishes;
  CHECK(client.request("irlens/inlineHistory", params)["calls"].empty());
  CHECK(!fs::exists(trace));

  client.shutDown();
  CHECK(client.stream().atEnd());
  CHECK(daemon.post({requestOf("shutdown"), {{"jsonrpc", "2.0"}, {"method", "exit"}}}).size() == 1);
  CHECK(daemon.status()["workerRestarts"] == 0);
}

TEST_CASE("a message past a limit is refused by name, and others go on") {
  const Daemon daemon({"--max-message=1", "--max-queued=3"});
  LspClient bystander = daemon.connect();
  const std::string uri = bystander.open(badText);
  const auto afterHeader = [](LspClient client, std::string_view header) {
    client.stream().write(header);
    return lastWords(client);
  };
  CHECK(contains(afterHeader(stranger(daemon.tcp), "Content-Length: 65537\r\n\r\n"),
                 "limit of 65536 bytes"));
  CHECK(contains(afterHeader(daemon.connect(daemon.tcp), "Content-Length: 1048577\r\n\r\n"),
                 "limit of 1048576 bytes"));
  CHECK(contains(afterHeader(daemon.connect(), std::string(9000, 'x')), "limit of 8192 bytes"));
  CHECK(contains(afterHeader(daemon.connect(), "Content-Length: -1\r\n\r\n"), "Content-Length"));

  const std::string chunked = "POST /rpc HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n"
                              "Authorization: Bearer " +
                              std::string(Daemon::token) + "\r\n\r\n";
  CHECK(respondTo(daemon, postHeader(1048577, Daemon::token)).status == 413);
  CHECK(respondTo(daemon, chunked + "100001\r\n").status == 413);
  // Newer versions of Beast have a limit of their own, and call this a bad chunk.
  const auto endlessChunkSize = respondTo(daemon, chunked + std::string(9000, '0')).status;
  CHECK((endlessChunkSize == 431 || endlessChunkSize == 400));
  CHECK(respondTo(daemon, "POST /" + std::string(9000, 'x')).status == 414);
  CHECK(respondTo(daemon, "\x01 nonsense\r\n\r\n").status == 400);

  const std::string file = daemon.root.write("large.mlir", std::string(1048577, ' '));
  CHECK(contains(messageOf(daemon.post(requestOf(diagnosticsMethod, named(fileUri(file))))),
                 "limit of 1048576 bytes"));
  CHECK(contains(messageOf(daemon.post(Json::array_t(4, requestOf("irlens/status")))),
                 "limit of 3 queued requests"));
  bystander.sendBody(std::string(1000000, '['));
  CHECK(contains(messageOf(bystander.reply(nullptr)), "nesting limit of 128"));
  CHECK(bystander.diagnostics(uri).size() == 1);
}

TEST_CASE("the messages in flight on all connections are limited together") {
  const Daemon daemon({"--max-message=1"});
  const std::string padding(900000, ' ');
  const std::string large = requestOf("irlens/status").dump() + padding;
  LspClient holder = daemon.connect();
  const StuckDocument document(holder);
  for (const char *id : {"first", "second"})
    holder.sendBody(requestOf(diagnosticsMethod, named(document.uri), id).dump() + padding);
  CHECK(holder.request("irlens/status").contains("connections"));

  LspClient late = daemon.connect(daemon.tcp);
  late.sendBody(large);
  CHECK(contains(lastWords(late), "limit of 2097152 bytes of messages in flight"));
  CHECK(respondTo(daemon, postHeader(large.size(), Daemon::token) + large).status == 503);
  CHECK(daemon.status().contains("connections"));

  document.workers.thaw();
  CHECK(holder.reply("first").contains("result"));
  CHECK(holder.reply("second").contains("result"));
  Stream kept = Stream::connect(daemon.http);
  for (int round = 0; round < 4; ++round)
    CHECK(Daemon::post(kept, large).status == 200);
}

TEST_CASE("IR that nests too deeply is refused by name") {
  const Daemon daemon;
  std::string text = "func.func @f(%c: i1) {\n";
  for (int depth = 0; depth < 50000; ++depth)
    text += "scf.if %c {\n";
  text += std::string(50000, '}') + "\nreturn\n}\n";
  const Json result = daemon.post(requestOf(diagnosticsMethod, sent(text)))["result"];
  REQUIRE(result["diagnostics"].size() == 1);
  CHECK(contains(result["diagnostics"][0]["message"].dump(), "limit"));
}

TEST_CASE("queued requests and their time are limited") {
  const Daemon daemon({"--max-queued=2", "--request-timeout=1.5"});
  LspClient client = daemon.connect();
  const StuckDocument document(client);
  const Json request = requestOf(diagnosticsMethod, named(document.uri), "first");
  client.sendBody(Json{request, request}.dump());
  CHECK(contains(client.errorOf("irlens/status").dump(), "limit of 2 queued requests"));
  const Json replies = client.waitFor([](const Json &message) { return message.is_array(); });
  CHECK(contains(messageOf(replies.at(1)), "time limit of 1500 ms"));
  CHECK(client.request("irlens/status")["latency"][diagnosticsMethod]["errors"] >= 2);
}

TEST_CASE("connections are limited, and those without a token go first") {
  const Daemon daemon({"--max-connections=2"});
  LspClient first = daemon.connect();
  LspClient idle = stranger(daemon.tcp);
  LspClient second = daemon.connect(daemon.tcp);
  CHECK(contains(lastWords(idle), "limit of 2 connections"));
  LspClient third = stranger(daemon.local);
  CHECK(contains(lastWords(third), "limit of 2 connections"));
  CHECK(respondTo(daemon, "").status == 503);
  CHECK(first.request("irlens/status").contains("connections"));
  CHECK(second.request("irlens/status").contains("connections"));
}

TEST_CASE("a client that stalls is dropped, and one that is only idle is not") {
  const Daemon daemon({"--stall-timeout=1"});
  LspClient idle = daemon.connect();
  LspClient silent = stranger(daemon.tcp);
  LspClient halfway = daemon.connect();
  halfway.stream().write("Content-Length: 100\r\n\r\n{");
  CHECK(respondTo(daemon, postHeader(100, Daemon::token) + "{").status == 408);
  CHECK(contains(lastWords(silent), "no token came within the time limit"));
  CHECK(contains(lastWords(halfway), "no more of the message came within the time limit"));
  CHECK(idle.request("irlens/status").contains("connections"));
}

TEST_CASE("a client that never reads is dropped") {
  CommandLine limit;
  SUBCASE("for its time") { limit = {"--stall-timeout=1"}; }
  SUBCASE("for its backlog") { limit = {"--stall-timeout=0", "--max-unread=1"}; }
  const Daemon daemon(limit);
  LspClient client = daemon.connect();
  const std::string uri = client.open(manyFunctions(3000));
  client.diagnostics(uri);
  const std::string frame = requestOf("irlens/callGraph", named(uri)).dump();
  std::string frames;
  for (int count = 0; count < 10; ++count)
    frames += "Content-Length: " + std::to_string(frame.size()) + "\r\n\r\n" + frame;
  client.stream().write(frames);
  CHECK(daemon.statusOnce(
            [](const Json &status) { return status["connections"] == 1; })["documents"] == 0);
}

TEST_CASE("a log that nobody reads stops nothing") {
  const TempFolder folder;
  const Path socket = folder.path() / "socket";
  Process daemon({"sh", "-c", R"(exec "$0" serve --log=verbose --listen "unix:$1" 2>&1)",
                  irlensProgram(), socket});
  LspClient client({.address = listeningAddress(daemon)});
  for (int line = 0; line < 1000; ++line)
    client.notify("$/" + std::string(300, 'x'));
  CHECK(client.request("irlens/status")["connections"] == 1);
}

} // namespace
} // namespace irlens::test
