#include "tests/compilers/Compilers.h"
#include "tests/support/Daemon.h"

#include <csignal>

using namespace irlens::test;

namespace {

struct WithPython {
  const std::string python = findPython();
  const TempFolder folder;

  LspClient start() const { return LspClient({.arguments = {"--python", python}}); }

  /// As from a shell in which the environment is active.
  Launch activated() const {
    return {.folder = folder.path(),
            .environment = {{"IRLENS_PYTHON", ""},
                            {"VIRTUAL_ENV", ""},
                            {"CONDA_PREFIX", ""},
                            {"PATH", ":.:" + Path(python).parent_path().string()}}};
  }
};

} // namespace

TEST_CASE_FIXTURE(WithPython, "the active environment answers, and nothing in the folder is run") {
  if (python.empty())
    return;
  const Path mark = folder.path() / "ran";
  for (const char *module : {"json.py", "jaxlib.py", "triton.py", "sitecustomize.py"})
    folder.write(module, "open('" + mark.string() + "', 'w')");
  script(folder, "echo >'" + mark.string() + "'", "python3");
  folder.write("model.mlir", jaxText);
  Launch launch = activated();
  launch.environment["PYTHONPATH"] = ".::" + folder.path().string();
  const Outcome outcome = runIrlens({"check", "model.mlir"}, launch);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "Read with jaxlib 0."));
  CHECK(contains(outcome.out, "duplicates %p"));
  CHECK(contains(outcome.out, "noInlinerInterface"));
  CHECK(!std::filesystem::exists(mark));

  CHECK(contains(runIrlens({"check", "--python", "none", "model.mlir"}, launch).out,
                 "unknownDialect"));
  CHECK(contains(runIrlens({"check", "--python", "/no/python", "model.mlir"}, launch).out,
                 "cannot be run"));
}

TEST_CASE_FIXTURE(WithPython, "upstream dialects alone start no Python") {
  const Path mark = folder.path() / "ran";
  const std::string spy = script(folder, "echo >'" + mark.string() + "'");
  const std::string file = folder.write("a.mlir", R"(func.func private @g() { return }
    func.func @f(%a: i32) -> i32 attributes {acme.flag, acme.name = "x.y"} {
      call @g() : () -> ()
      %b = "arith.addi"(%a, %a) {acme.note} : (i32, i32) -> i32 loc("a.py":1:1)
      return %b : i32
    })");
  CHECK(runIrlens({"check", "--python", spy, file}).status == 0);
  CHECK(runIrlens({"pipeline", "--python", spy, "-p", "cse", file}).status == 0);
  CHECK(!std::filesystem::exists(mark));
  runIrlens({"check", "--python", spy, "-"}, {.input = jaxText});
  CHECK(std::filesystem::exists(mark));
}

TEST_CASE_FIXTURE(WithPython, "an error costs one function, and an edit is read with no other") {
  if (python.empty())
    return;
  LspClient client = start();
  const std::string uri = client.open(jaxText);
  CHECK(client.diagnostics(uri) == Json::array());

  client.change(uri, rangeOf(jaxText, "stablehlo.add"), "stablehlo.abc");
  Json problems = client.diagnostics(uri);
  REQUIRE(problems.size() == 1);
  CHECK(problems[0]["range"] == Json(rangeOf(jaxText, "stablehlo.add")));
  CHECK(problems[0]["source"].get<std::string>().starts_with("jaxlib"));
  const Json cse = client.query("irlens/cseCandidates", uri);
  CHECK(column(cse["undecided"], "function") == Json{"twice"});
  CHECK(column(cse["candidates"], "kind") == Json{"duplicate", "dead"});

  // A caller is read again when its callee's signature changes.
  client.change(uri, rangeOf(jaxText, "stablehlo.add"), "stablehlo.add");
  client.change(uri, rangeOf(jaxText, "%a: tensor<f32>"), "%a: tensor<f32>, %more: i1");
  problems = client.diagnostics(uri);
  REQUIRE(problems.size() == 1);
  CHECK(problems[0]["range"] == Json(Range{{9, 7}, {9, 11}}));
  client.replaceAll(uri, jaxText);
  CHECK(client.diagnostics(uri) == Json::array());
}

TEST_CASE_FIXTURE(WithPython, "hover has the verdict, the text's own location and the package") {
  if (python.empty())
    return;
  LspClient client = start();
  const std::string uri = client.open(jaxText);
  client.query("irlens/findings", uri);
  client.diagnostics(uri);
  const std::string hover = client.at("textDocument/hover", uri, {6, 10}).dump();
  for (const char *part : {"duplicates", "m.py:9:1", "jaxlib", "element-wise product"})
    CHECK(contains(hover, part));
  CHECK(!contains(client.query("textDocument/codeLens", uri).dump(), "not parsed"));
  CHECK(client.query("irlens/callGraph", uri)["edges"].size() == 1);
}

TEST_CASE_FIXTURE(WithPython, "fixes leave text that the compiler takes, whatever its line ends") {
  if (python.empty())
    return;
  std::string text = "\xEF\xBB\xBF// é\r\n";
  for (const std::string_view line : split(jaxText))
    (text += line) += "\r\n";
  const std::string file = folder.write("model.mlir", text);
  CHECK(runIrlens({"check", "--python", python, "--fix", file}).status == 0);
  const std::string fixed = readFile(file);
  CHECK(contains(fixed, "stablehlo.subtract %p, %p : tensor<f32>\r\n"));
  CHECK(!contains(fixed, "%q"));
  CHECK(!contains(fixed, "%unused"));
}

TEST_CASE_FIXTURE(WithPython, "a package runs pipelines with traces, in the sandbox") {
  if (python.empty())
    return;
  LspClient client = start();
  const std::string uri = client.open(jaxText);
  const Json result = runPipeline(client, uri, "symbol-dce,cse");
  CHECK(column(result["steps"], "changed") == Json{false, true});
  CHECK(!contains(result["output"].get<std::string>(), "negate"));
  const Json trace = client.at("irlens/traceOp", uri, {6, 10}, {{"pipeline", "symbol-dce,cse"}});
  REQUIRE(column(trace["events"], "fate") == Json{"merged"});
  CHECK(trace["events"][0]["into"]["start"]["line"] == 5);

  const std::string kernel = client.open("tt.func @f() {\n %p = tt.get_program_id x : i32\n"
                                         " tt.return\n}");
  CHECK(column(runPipeline(client, kernel, "cse,triton-combine")["steps"], "changed") ==
        Json{true, false});
  const Json layouts = runPipeline(client, kernel,
                                   "tt.func(cse),convert-triton-to-tritongpu{target=cuda:80 "
                                   "num-warps=8 threads-per-warp=32 num-ctas=1}");
  CHECK(contains(layouts["output"].get<std::string>(), "\"ttg.num-warps\" = 8"));
  // With locations, the output comes from one run of all the passes.
  const std::string located = client.open("tt.func @f() {\n %p = tt.get_program_id x : i32\n"
                                          " tt.return loc(\"k.py\":1:1)\n}");
  const Json both =
      runPipeline(client, located, "cse,convert-triton-to-tritongpu{target=cuda:80 num-warps=2}");
  CHECK(both["diagnostics"] == Json::array());
  CHECK(contains(both["output"].get<std::string>(), "\"ttg.num-warps\" = 2"));
  CHECK(!contains(both["output"].get<std::string>(), "get_program_id"));
  const auto convert = [&](const std::string &options) {
    return runPipeline(client, kernel, "convert-triton-to-tritongpu{" + options + "}").dump();
  };
  CHECK(contains(convert("target=cuda:80"), R"(ttg.num-warps\" = 4)"));
  CHECK(contains(convert("num-warps=8"), "needs a value for target"));
  CHECK(contains(convert("target=cuda:80 num-warps=many"), "'many' is not a value for num-warps"));
  CHECK(column(runPipeline(client, uri, "func.func(chlo-legalize-to-stablehlo)")["steps"],
               "status") == Json{"ran"});
}

TEST_CASE_FIXTURE(WithPython, "a Python that has died is started anew") {
  if (python.empty())
    return;
  LspClient client = start();
  const std::string uri = client.open(jaxText);
  CHECK(client.diagnostics(uri) == Json::array());
  std::size_t killed = 0;
  for (const pid_t child : client.process().descendants())
    if (readFile("/proc/" + std::to_string(child) + "/comm").starts_with("python"))
      killed += kill(child, SIGKILL) == 0 ? 1 : 0;
  CHECK(killed > 0);
  client.change(uri, rangeOf(jaxText, "stablehlo.add"), "stablehlo.power");
  CHECK(client.diagnostics(uri) == Json::array());
}

TEST_CASE("MLIR's own bindings, named, have the last word on upstream dialects") {
  const std::string python = findPython("python-mlir");
  if (python.empty())
    return;
  // MLIR 19 has these, and later versions do not.
  const std::string old =
      R"(func.func @f(%a: tensor<4xf32>, %m: memref<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %b = bufferization.to_tensor %m : memref<4xf32>
    %c = "tosa.mul"(%a, %b) {shift = 0 : i8} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %d = "tosa.mul"(%a, %b) {shift = 0 : i8} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    return %c, %d : tensor<4xf32>, tensor<4xf32>
  })";
  CHECK(!sharedClient().diagnostics(sharedClient().open(old)).empty());
  LspClient client({.arguments = {"--python", python}});
  const std::string uri = client.open(old);
  CHECK(client.diagnostics(uri) == Json::array());
  CHECK(column(client.query("irlens/cseCandidates", uri)["candidates"], "kind") ==
        Json{"duplicate"});

  const TempFolder folder;
  const Path file = folder.path() / "snapshot.mlir";
  const Json result =
      runPipeline(client, uri, "cse,snapshot-op-locations{filename=" + file.string() + "}");
  CHECK(column(result["steps"], "status") == Json{"ran", "failed"});
  CHECK(!std::filesystem::exists(file));
}

TEST_CASE_FIXTURE(WithPython, "the daemon uses Python only when its command line says so") {
  if (python.empty())
    return;
  setenv("IRLENS_PYTHON", python.c_str(), 1);
  const Daemon plain;
  setenv("IRLENS_PYTHON", "none", 1);
  LspClient without = plain.connect();
  CHECK(column(without.diagnostics(without.open(jaxText)), "code") == Json{"unknownDialect"});

  const Daemon named({"--python", python});
  LspClient with = named.connect();
  CHECK(with.diagnostics(with.open(jaxText)) == Json::array());
}
