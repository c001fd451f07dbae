// LSP's lifecycle and JSON-RPC's rules, on standard input and output.
#include "tests/daemon/Fixtures.h"

namespace irlens::test {
namespace {

std::string framed(const Json &message) {
  const std::string body = message.dump();
  return "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

Json notificationOf(std::string_view method, Json params = nullptr) {
  Json message = requestOf(method, std::move(params));
  message.erase("id");
  return message;
}

/// A whole session that waits for nothing.
std::vector<Json> script() {
  return {requestOf("initialize", Json::object(), 1),
          notificationOf("textDocument/didOpen", sent(badText, "test:///a.mlir")),
          requestOf(diagnosticsMethod, named("test:///a.mlir"), 2),
          requestOf("shutdown", nullptr, 3), notificationOf("exit")};
}

/// A `begin` counts only with this title, since any check may be slow enough to have one.
Json progressOf(LspClient &client, std::string_view kind,
                std::string_view title = diagnosticsMethod) {
  return client.waitFor([&](const Json &message) {
    return message.value("method", "") == "$/progress" &&
           message["params"]["value"]["kind"] == kind &&
           message["params"]["value"].value("title", title) == title;
  })["params"];
}

TEST_CASE("the lifecycle has LSP's errors and exit codes") {
  LspClient client({.arguments = {"--stdio", "--clientProcessId=1"}, .initialize = false});
  client.open(goodText, "untitled:early");
  CHECK(client.errorOf("irlens/status")["code"] == -32002);
  const Json greeting = client.request("initialize", Json::object());
  CHECK(greeting["capabilities"]["textDocumentSync"]["change"] == 2);
  CHECK(greeting["capabilities"]["positionEncoding"] == "utf-16");
  CHECK(client.request("irlens/status")["documents"] == 0);
  CHECK(client.errorOf("initialize", Json::object())["code"] == -32600);
  CHECK(client.errorOf("$/unknown")["code"] == -32601);
  client.notify("$/unknown");

  int exitCode = 1;
  SUBCASE("with shutdown") {
    CHECK(client.request("shutdown").is_null());
    CHECK(client.errorOf("irlens/status")["code"] == -32600);
    client.notify("exit");
    exitCode = 0;
  }
  SUBCASE("exit alone") { client.notify("exit"); }
  SUBCASE("the end of the input") { client.stream().closeOutput(); }
  CHECK(client.process().wait() == exitCode);
  CHECK(client.pending().empty());
}

TEST_CASE("a bad message costs only itself") {
  LspClient client;
  const std::string uri = client.open(goodText);
  const auto codeFor = [&](std::string_view body) {
    client.sendBody(body);
    return client.reply(nullptr)["error"]["code"];
  };
  CHECK(codeFor("{") == -32700);
  CHECK(codeFor("") == -32700);
  CHECK(codeFor("[]") == -32600);
  CHECK(codeFor("7") == -32600);
  client.stream().write("Content-Length: many\r\n\r\n{}");
  CHECK(client.reply(nullptr)["error"]["code"] == -32700);
  CHECK(client.errorOf(diagnosticsMethod, Json::object())["message"] ==
        "params.textDocument is missing");
  CHECK(client.diagnostics(uri).empty());
  client.notify("textDocument/didChange", named(uri));
  CHECK(contains(client.notification("window/showMessage").dump(), "contentChanges is missing"));
}

TEST_CASE("a script gets every answer, from a pipe or a file") {
  std::string input;
  for (const Json &message : script())
    input += framed(message);
  const TempFolder folder;
  const Outcome fromFile = run({"sh", "-c", R"("$0" < "$1" > "$1.out" && cat "$1.out")",
                                irlensProgram(), folder.write("session", input)});
  for (const Outcome &outcome : {runIrlens({}, {.input = input}), fromFile}) {
    CHECK(outcome.status == 0);
    CHECK(contains(outcome.out, "publishDiagnostics"));
    CHECK(contains(outcome.out, R"("id":2,"result")"));
    CHECK(outcome.out.ends_with(R"("id":3,"result":null})"));
  }
}

TEST_CASE("a closed input is an empty one") {
  CHECK(run({"sh", "-c", R"(exec "$0" <&-)", irlensProgram()}).status == 1);
}

TEST_CASE("mlir-lsp-server's flags give indented replies in order") {
  std::string input = "// RUN: irlens -lit-test < %s\n";
  for (const Json &message : script())
    input += message.dump(1) + "\n// CHECK: a comment\n// -----\n";
  const Outcome lit = runIrlens({"-lit-test"}, {.input = input});
  CHECK(lit.status == 0);
  CHECK(contains(lit.err, "textDocument/didOpen"));
  CHECK(lit.out.find("publishDiagnostics") < lit.out.find("\n  \"id\": 2,"));
  CHECK(contains(lit.out, "\n  \"id\": 3,"));

  const Outcome quiet =
      runIrlens({"lsp", "--input-style=delimited", "--pretty", "-log=error"}, {.input = input});
  CHECK(quiet.out == lit.out);
  CHECK(quiet.err.empty());
  CHECK(runIrlens({"--input-style=other"}).status == 2);
  CHECK(runIrlens({"nonsense"}).status == 2);
}

TEST_CASE("edits and answers count in the encoding that was agreed") {
  for (const auto &[encoding, width] :
       std::map<std::string, std::uint32_t>{{"utf-8", 4}, {"utf-16", 2}, {"utf-32", 1}}) {
    LspClient client({.capabilities = {{"general", {{"positionEncodings", {"other", encoding}}}}}});
    CHECK(client.initializeResult()["capabilities"]["positionEncoding"] == encoding);
    const std::string uri =
        client.open("func.func @\"\U0001F600\"(%a: i8) -> i8 { return %a : i8 }");
    const std::uint32_t use = 37 + width;
    client.change(uri, {{0, use + 1}, {0, use + 2}}, "b");
    CHECK(client.diagnostics(uri).at(0)["range"]["start"]["character"] == use);
  }
}

TEST_CASE("an edit that is not Unicode is kept") {
  LspClient client;
  const std::string uri = client.open("// \n");
  Json change = named(uri);
  change["textDocument"]["version"] = 9;
  change["contentChanges"][0] = {{"text", "// HALF\n" + std::string(badText)}};
  std::string body = notificationOf("textDocument/didChange", change).dump();
  client.sendBody(body.replace(body.find("HALF"), 4, "\\ud83d"));
  const Json result = client.query(diagnosticsMethod, uri);
  CHECK(result["version"] == 9);
  CHECK(result["diagnostics"].size() == 1);
}

TEST_CASE("a large message keeps its place in the order") {
  LspClient client;
  const std::string uri = client.open(manyFunctions(20000));
  client.change(uri, {{1, 2}, {1, 2}}, "?");
  const Json result = client.query(diagnosticsMethod, uri);
  CHECK(result["version"] == 2);
  CHECK(result["diagnostics"].size() == 1);
}

TEST_CASE("so does an edit that is too large for the event loop") {
  LspClient client;
  const std::string uri = client.open("//\n" + std::string(goodText));
  const std::size_t size = 34'000'000;
  Json change = named(uri);
  change["textDocument"]["version"] = 2;
  change["contentChanges"][0] = {{"range", protocol::Range{{0, 2}, {0, 2}}}, {"text", "HUGE"}};
  std::string body = notificationOf("textDocument/didChange", change).dump();
  client.sendBody(body.replace(body.find("HUGE"), 4, size, 'x'));
  client.change(uri, {{2, 2}, {2, 2}}, "?");
  CHECK(client.query(diagnosticsMethod, uri)["diagnostics"].size() == 1);
  CHECK(client.request("irlens/status")["perDocument"][0]["textBytes"] ==
        size + goodText.size() + 4);
}

TEST_CASE("only the latest version is published, and closing clears it") {
  LspClient client;
  const StuckDocument document(client);
  for (int edit = 0; edit < 20; ++edit)
    client.replaceAll(document.uri, edit % 2 == 0 ? goodText : badText);
  CHECK(client.request("irlens/status")["perDocument"][0]["pendingRequests"] == 1);
  document.workers.thaw();
  const Json published = client.notification("textDocument/publishDiagnostics");
  CHECK(published["version"] == 21);
  CHECK(published["diagnostics"].size() == 1);
  client.close(document.uri);
  CHECK(client.notification("textDocument/publishDiagnostics")["diagnostics"].empty());
  CHECK(client.request("irlens/status")["documents"] == 0);
}

TEST_CASE("long work shows progress and can be cancelled") {
  LspClient client({.capabilities = {{"window", {{"workDoneProgress", true}}}}});
  const StuckDocument document(client);
  Json params = named(document.uri);
  std::int64_t id = 0;
  Json token;
  SUBCASE("under the client's token") {
    params["workDoneToken"] = 42;
    id = client.send(diagnosticsMethod, params);
    token = progressOf(client, "begin")["token"];
    CHECK(token == 42);
    SUBCASE("by its id") { client.notify("$/cancelRequest", {{"id", id}}); }
    SUBCASE("by the token") { client.notify("window/workDoneProgress/cancel", {{"token", 42}}); }
  }
  SUBCASE("under the server's") {
    id = client.send(diagnosticsMethod, params);
    token = progressOf(client, "begin")["token"];
    client.notify("window/workDoneProgress/cancel", {{"token", token}});
  }
  CHECK(client.reply(id)["error"]["code"] == -32800);
  while (progressOf(client, "end")["token"] != token) {
  }
  document.workers.thaw();
  CHECK(client.query(diagnosticsMethod, document.uri)["version"] == 1);
  for (const Json &message : client.pending())
    CHECK(message.contains("method"));
}

TEST_CASE("a check can be cancelled, and says so until the next edit") {
  LspClient client({.capabilities = {{"window", {{"workDoneProgress", true}}}}});
  const std::string uri = client.open(goodText, "file:///test/a%20b.mlir");
  client.diagnostics(uri);
  const FrozenWorkers workers(client, uri);
  client.replaceAll(uri, goodText);
  client.replaceAll(uri, badText);
  const auto cancelsIt = [&] {
    const Json begun = progressOf(client, "begin", "Checking a b.mlir");
    CHECK(begun["value"]["cancellable"] == true);
    client.notify("window/workDoneProgress/cancel", {{"token", begun["token"]}});
    client.request("irlens/status");
    return contains(Json(client.pending()).dump(), "notChecked");
  };
  // The first check may have been slow enough to show too.
  while (!cancelsIt()) {
  }
  const Json notice = client.diagnostics(uri).at(0);
  CHECK(notice["code"] == "notChecked");
  CHECK(notice["severity"] == 3);
  workers.thaw();
  client.replaceAll(uri, badText);
  CHECK(client.diagnostics(uri).at(0)["severity"] == 1);
}

TEST_CASE("the server ends with the editor that started it, though its input stays open") {
  LspClient client({.command = {"sh", "-c", R"(exec 3<&0; "$0" <&3 & wait)", irlensProgram()},
                    .initialize = false});
  client.request("initialize", {{"processId", client.process().pid()}});
  kill(client.process().pid(), SIGKILL);
  CHECK(client.stream().atEnd());
}

TEST_CASE("a server that pulls its settings registers for their changes") {
  LspClient client({.capabilities = R"({"workspace":
      {"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}}})"_json});
  CHECK(client.notification("client/registerCapability")["registrations"].at(0)["method"] ==
        "workspace/didChangeConfiguration");
  client.notification("workspace/configuration");
  client.notify("workspace/didChangeConfiguration", {{"settings", nullptr}});
  CHECK(client.notification("workspace/configuration")["items"].size() == 1);
}

TEST_CASE("shutdown does not wait for ever") {
  LspClient client;
  const StuckDocument document(client);
  const std::int64_t id = client.send(diagnosticsMethod, named(document.uri));
  CHECK(client.shutDown() == 0);
  CHECK(client.reply(id)["error"]["code"] == -32800);
}

TEST_CASE("edits and settings refresh what the client shows") {
  const Json refreshes = {{"refreshSupport", true}};
  LspClient client({.capabilities = {{"workspace",
                                      {{"inlayHint", refreshes},
                                       {"codeLens", refreshes},
                                       {"semanticTokens", refreshes},
                                       {"configuration", true}}}}});
  const Json pulled = client.notification("workspace/configuration");
  CHECK(pulled["items"][0]["section"] == "irlens");
  const std::string uri = client.open(goodText);
  client.diagnostics(uri);
  SUBCASE("an edit") { client.replaceAll(uri, badText); }
  SUBCASE("a setting") {
    client.notify("workspace/didChangeConfiguration",
                  R"({"settings": {"irlens": {"hints": {"cse": false}}}})"_json);
  }
  for (const std::string feature : {"inlayHint", "codeLens", "semanticTokens"})
    CHECK(client.notification("workspace/" + feature + "/refresh").is_null());
}

TEST_CASE("settings apply without a restart, and bad ones are named") {
  LspClient client({.initializationOptions = R"({"inliner": {"threshold": 0}})"_json});
  const std::string uri = client.open("func.func private @g(%a: i8) -> i8 {\n  return %a : i8\n}\n"
                                      "func.func @f(%a: i8) -> i8 {\n"
                                      "  %r = call @g(%a) : (i8) -> i8\n  return %r : i8\n}\n");
  const auto outcome = [&] {
    return client.query("irlens/inlineHistory", uri)["calls"][0]["outcome"];
  };
  CHECK(outcome() == "kept");
  client.notify("workspace/didChangeConfiguration", R"({"settings": {"inliner": 3}})"_json);
  CHECK(contains(client.notification("window/showMessage").dump(), "irlens.inliner must be"));
  CHECK(outcome() == "kept");
  client.notify("workspace/didChangeConfiguration", R"({"settings": {"irlens": {}}})"_json);
  CHECK(outcome() == "inlined");
}

} // namespace
} // namespace irlens::test
