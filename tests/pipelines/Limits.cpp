// How long a pass may take, and what else `irlens pipeline` must bear.
#include "tests/pipelines/Helpers.h"

using namespace irlens::test;

namespace {

const std::string text = "func.func @f() {\n  %dead = arith.constant 1 : i8\n  return\n}\n";

Outcome runToy(CommandLine arguments, const std::string &input) {
  const CommandLine toy = toyArguments();
  arguments.insert(arguments.begin(), toy.begin(), toy.end());
  arguments.insert(arguments.begin(), {"pipeline", "-"});
  return runIrlens(std::move(arguments), {.input = input});
}

} // namespace

TEST_CASE("on the command line a slow pass runs to its end, and a terminal shows which it is") {
  const TempFolder folder;
  const std::string shown = outputOf(
      {"script", "--quiet", "--return", "--log-out=/dev/null", "--command",
       R"("$IRLENS" pipeline --load-pass-plugin "$TOY" -p 'cse,toy-act{seconds=3.5}' "$FILE")"},
      {.environment = {{"IRLENS", irlensProgram()},
                       {"TOY", toyPlugin()},
                       {"FILE", folder.write("a.mlir", text)},
                       {"TERM", "xterm"}}});
  CHECK(contains(shown, "[############............] the pass 'toy-act', "));
  CHECK(contains(shown, "  2  toy-act "));
}

TEST_CASE("--timeout limits each pass, over all the functions that it runs on") {
  const Outcome hung = runToy({"--timeout=0.2", "-p", "cse,toy-act{do=hang}"}, text);
  CHECK(hung.status == 1);
  CHECK(contains(hung.out, "# 1/2 cse on builtin.module: changed"));
  CHECK(contains(hung.err, "the pass 'toy-act' within the time limit of 0.2 s"));

  std::string many;
  for (int index = 0; index < 100; ++index)
    many += "func.func @f" + std::to_string(index) + "() { return }\n";
  CHECK(contains(runToy({"--timeout=0.2", "-p", "func.func(toy-act{seconds=0.01})"}, many).out,
                 "deadline"));
  const std::string pass = "toy-act{seconds=0.2}";
  CHECK(runToy({"--timeout=0.5", "-p", pass + "," + pass + "," + pass}, text).status == 0);
}

TEST_CASE("a pass that ran out of time is run again when it gets more") {
  LspClient client({.arguments = toyArguments()});
  const std::string uri = client.open(text);
  const auto statusWith = [&](double timeout) {
    return runPipeline(client, uri, "toy-act{seconds=0.6}",
                       {{"timeout", timeout}})["steps"][0]["status"];
  };
  CHECK(statusWith(0.05) == "deadline");
  CHECK(statusWith(0) == "ran");
}

TEST_CASE("a pass that is cancelled stops, and the requests behind it are answered") {
  LspClient client(
      {.arguments = toyArguments(), .capabilities = {{"window", {{"workDoneProgress", true}}}}});
  const std::string uri = client.open(text);
  const auto hung = client.send("irlens/runPipeline", {{"textDocument", {{"uri", uri}}},
                                                       {"pipeline", "cse,toy-act{do=hang}"},
                                                       {"workDoneToken", "run"}});
  const Json progress = client.waitFor([](const Json &message) {
    return message.value("/params/token"_json_pointer, Json()) == "run" &&
           message["params"]["value"]["kind"] != "begin";
  });
  REQUIRE(progress["params"]["value"].value("percentage", 0) == 50);
  const auto next =
      client.send("irlens/runPipeline", {{"textDocument", {{"uri", uri}}}, {"pipeline", "cse"}});
  client.replaceAll(uri, "");
  SUBCASE("by its id") { client.notify("$/cancelRequest", {{"id", hung}}); }
  SUBCASE("by its token") { client.notify("window/workDoneProgress/cancel", {{"token", "run"}}); }
  CHECK(client.reply(hung)["error"]["code"] == -32800);
  CHECK(client.reply(next)["result"]["output"] == mlirOptOutput("builtin.module(cse)", text));
  client.diagnostics(uri);
  CHECK(client.request("irlens/status")["perDocument"][0]["pendingRequests"] == 0);
}

TEST_CASE("passes keep to the limit on nesting, as diagnostics do") {
  for (const int depth : {990, 1010, 100'000}) {
    const std::string nested = std::string(depth, '[') + std::string(depth, ']');
    for (const std::string &deep :
         {"\"a.b\"() {a = " + nested + "} : () -> ()", "#a = " + nested + "\n" + text}) {
      const Outcome outcome = runIrlens({"pipeline", "-p", "cse", "-"}, {.input = deep});
      CHECK(outcome.status == runIrlens({"check", "-"}, {.input = deep}).status);
      CHECK(contains(outcome.err, "past the limit of 1000") == (depth > 1000));
    }
  }
}

TEST_CASE("trouble with the output is named, and a diff needs no other program") {
  // More of a diff than a pipe holds.
  std::string large = "func.func @f() {\n";
  for (int index = 0; index < 5000; ++index)
    large += "%d" + std::to_string(index) + " = arith.constant 1 : i8\n";
  const auto errorsWith = [&](const std::string &line) {
    return run({"sh", "-c", line, irlensProgram()}, {.input = large + "return }"}).err;
  };
  const std::string command = R"("$0" pipeline --format diff -p cse - )";
  CHECK(errorsWith(command + "| head -c 1") == "");
  CHECK(errorsWith(command + "> /dev/full") == "irlens: cannot write to standard output\n");
  CHECK(errorsWith("PATH=/none " + command) == "");
}
