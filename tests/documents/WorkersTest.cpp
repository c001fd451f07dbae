#include "tests/documents/Documents.h"
#include "tests/support/Endless.h"

#include <csignal>

using namespace irlens::test;

namespace {

const std::string crashing = R"(func.func @fatal(%rows: memref<3x5xf64>) {
  linalg.reduce { arith.maximumf } dimensions = [1]
  return
}
)";
const std::string redundant = R"(func.func @fine(%x: i8) -> (i8, i8) {
  %a = arith.addi %x, %x : i8
  %b = arith.addi %x, %x : i8
  return %a, %b : i8, i8
}
)";

std::size_t cseCandidates(LspClient &client, const std::string &uri) {
  return client.query("irlens/cseCandidates", uri)["candidates"].size();
}

void answersEverything(LspClient &client, const Path &path) {
  CAPTURE(path);
  const std::string uri = client.open(readFile(path));
  for (const char *method :
       {"irlens/callGraph", "irlens/inlineHistory", "irlens/cseCandidates", "irlens/nextAccess"})
    CHECK(client.query(method, uri)["version"] == 1);
  CHECK(client.diagnostics(uri).is_array());
  client.close(uri);
}

} // namespace

TEST_CASE("a crash of the parser costs one unit, until it is edited") {
  LspClient client;
  const std::string uri = client.open(crashing + redundant);
  const Json diagnostics = client.diagnostics(uri);
  REQUIRE(diagnostics.size() == 1);
  CHECK(diagnostics[0]["code"] == "crashed");
  CHECK(diagnostics[0]["range"]["start"]["line"] == 1);
  CHECK(cseCandidates(client, uri) == 1);

  client.change(uri, rangeOf(crashing + redundant, "@fine"), "@good");
  CHECK(client.diagnostics(uri) == diagnostics);
  CHECK(counter(client, "workerRestarts") == 1);

  client.change(uri, {{1, 0}, {2, 0}}, "");
  CHECK(client.diagnostics(uri).empty());
}

TEST_CASE("a request is answered for the text that it was asked about, though its worker dies") {
  LspClient client;
  const std::string uri = client.open(redundant + crashing);
  const Json params{{"textDocument", {{"uri", uri}}}};
  const auto before = client.send("irlens/cseCandidates", params);
  client.change(uri, {{0, 0}, {0, 0}}, "\n\n");
  const auto after = client.send("irlens/cseCandidates", params);
  client.change(uri, {{0, 0}, {7, 0}}, "");
  for (const auto &[id, version, line] : {std::tuple(before, 1, 2), std::tuple(after, 2, 4)}) {
    const Json result = client.reply(id)["result"];
    CHECK(result["version"] == version);
    CHECK(result["candidates"][0]["range"]["start"]["line"] == line);
  }
  CHECK(cseCandidates(client, uri) == 0);
}

TEST_CASE("killing every process but the front loses nothing, and blames no unit") {
  LspClient client;
  const std::string uri = client.open(redundant);
  for (int round = 0; round < 3; ++round) {
    CHECK(cseCandidates(client, uri) == 1);
    for (const pid_t pid : client.process().descendants())
      kill(pid, round == 0 ? SIGSEGV : SIGKILL);
    client.change(uri, {{0, 0}, {0, 0}}, "\n");
    CHECK(client.diagnostics(uri).empty());
  }
}

TEST_CASE("a hang costs one analysis of one function, and holds up no diagnostics") {
  LspClient client;
  const std::string uri = client.open(endlessInlining);
  const auto id = client.send("irlens/inlineHistory", {{"textDocument", {{"uri", uri}}}});
  client.change(uri, {{0, 0}, {0, 0}}, "// edited meanwhile\n");
  CHECK(client.diagnostics(uri).empty());
  CHECK(std::ranges::none_of(
      client.pending(), [&](const Json &message) { return message.value("id", Json()) == id; }));
  const Json calls = client.reply(id)["result"]["calls"];
  CHECK(calls[0]["reason"]["code"] == "deadline");
  CHECK(calls[1]["outcome"] == "inlined");
}

TEST_CASE("a memory blow-up costs one unit") {
  LspClient client;
  // Each alias doubles the text of the message about the last one.
  std::string text = "!t0 = i8\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string inner = "!t" + std::to_string(level - 1);
    text += "!t" + std::to_string(level) + " = tuple<" + inner + ", " + inner + ">\n";
  }
  const std::string uri =
      client.open(text + "func.func @huge(%x: !t40) -> i8 {\n  return %x : i8\n}\n" + redundant);
  const Json diagnostics = client.diagnostics(uri);
  REQUIRE(diagnostics.size() == 1);
  // Which limit it reaches first depends on the machine.
  CHECK((diagnostics[0]["code"] == "memory" || diagnostics[0]["code"] == "deadline"));
  CHECK(diagnostics[0]["range"]["start"]["line"] == 41);
  CHECK(cseCandidates(client, uri) == 1);
}

TEST_CASE("garbage is collected though large answers take memory and give it back") {
  if (__has_feature(address_sanitizer)) {
    saySkipped("the memory run, since ASan holds on to what is freed");
    return;
  }
  std::string text = "\n";
  std::string method;
  int period = 1;
  SUBCASE("now and then") {
    method = "irlens/inlineHistory";
    period = 20;
    // Each function calls the one before twice, so inlining them takes megabytes.
    text += "llvm.func @g0(%p: !llvm.ptr) {\n  llvm.store %p, %p : !llvm.ptr, !llvm.ptr\n"
            "  llvm.return\n}\n";
    for (int level = 1; level < 14; ++level) {
      const std::string call =
          "  llvm.call @g" + std::to_string(level - 1) + "(%p) : (!llvm.ptr) -> ()\n";
      text += "llvm.func @g" + std::to_string(level) + "(%p: !llvm.ptr) {\n";
      text += call + call + "  llvm.return\n}\n";
    }
  }
  SUBCASE("after each edit, behind a small request") {
    method = "irlens/findings";
    text += "func.func @loads(%m: memref<i8>) {\n";
    for (int load = 0; load < 300; ++load)
      text += "  %v" + std::to_string(load) + " = memref.load %m[] : memref<i8>\n";
    text += "  return\n}\n";
  }
  LspClient client;
  const std::string uri = client.open(text);
  constexpr std::size_t constantBytes = 50'000;
  constexpr int earlyEdits = 100;
  constexpr int laterEdits = 600;
  const auto workerBytes = [&] {
    return client.request("irlens/status")["memory"]["workerBytes"].get<double>();
  };
  const Json firstLine{{"start", {{"line", 0}, {"character", 0}}},
                       {"end", {{"line", 0}, {"character", 1}}}};
  double early = 0;
  for (int edit = 1; edit <= earlyEdits + laterEdits; ++edit) {
    client.change(uri, {{0, 0}, {1, 0}},
                  "func.func private @f() attributes {a = \"" + std::to_string(edit) +
                      std::string(constantBytes, 'x') + "\"}\n");
    client.diagnostics(uri);
    client.query("textDocument/inlayHint", uri, {{"range", firstLine}});
    if (edit % period == 0)
      client.query(method, uri);
    if (edit == earlyEdits)
      early = workerBytes();
  }
  CHECK(workerBytes() - early < 0.5 * laterEdits * constantBytes);
}

TEST_CASE("the files that kill MLIR are answered") {
  LspClient client;
  for (const char *folder : {"cases", "corpus/kills-parser"})
    if (const std::optional<Path> found = findShared(folder))
      for (const Path &path : mlirFilesIn(*found))
        answersEverything(client, path);
}
