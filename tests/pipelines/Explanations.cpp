// Summaries, pasted passes, unfinished lowerings, failures and reproducers.
#include "tests/pipelines/Helpers.h"

#include <regex>

using namespace irlens::test;

namespace {

std::string example(const std::string &name) { return sourceFolder() / "docs/examples" / name; }

const std::string withoutLoops =
    "finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,reconcile-unrealized-casts";
const std::string bufferize = "one-shot-bufferize{bufferize-function-boundaries}";

/// What `mlir-opt` counts after `flags`.
std::map<std::string, std::int64_t> opsAfter(CommandLine flags, const std::string &text) {
  flags.emplace_back("--print-op-stats=json");
  return Json::parse(runMlirOpt(flags, text).err);
}

/// Runs a reproducer's RUN line, as lit would.
Outcome runItsLine(const std::string &reproducer, const std::string &moreFlags = "") {
  const TempFolder folder;
  const std::string line(split(reproducer).at(0));
  REQUIRE(line.starts_with("// RUN: mlir-opt %s "));
  return run({"sh", "-c", R"("$0" "$1" )" + moreFlags + line.substr(19), llvmTool("mlir-opt"),
              folder.write("a.mlir", reproducer)});
}

} // namespace

TEST_CASE("the statistics of each step are those of mlir-opt") {
  const std::string text = readFile(example("clear.mlir"));
  LspClient client;
  const Json steps = runPipeline(client, client.open(text), "convert-scf-to-cf," + withoutLoops,
                                 {{"statistics", true}})["steps"];
  CommandLine flags;
  auto counts = opsAfter(flags, text);
  for (const Json &step : steps) {
    for (const auto &[name, change] : step["ops"].items())
      counts[name] += change.get<std::int64_t>();
    std::erase_if(counts, [](const auto &entry) { return entry.second == 0; });
    flags.push_back("--" + step["pass"].get<std::string>());
    CHECK(Json(counts) == Json(opsAfter(flags, text)));
    CHECK(step["seconds"] >= 0);
  }
  CHECK(steps.size() == 5);
}

TEST_CASE("long diffs wait to be asked for") {
  std::string text = "func.func @f() {\n";
  for (int index = 0; index < 300; ++index)
    text +=
        "%d" + std::to_string(index) + " = arith.constant " + std::to_string(index) + " : i32\n";
  text += "return }";
  const auto shown = [&](const std::string &more) {
    return runIrlens({"pipeline", "-", "--cse", "--sccp", more}, {.input = text}).out;
  };
  const std::string summary = shown("--format=summary");
  CHECK(std::regex_search(summary,
                          std::regex(R"(1  cse +[0-9.]+ +3  changed: -300 arith.constant)")));
  CHECK(split(summary).size() < 10);
  CHECK(contains(shown("--step=1"), "arith.constant 0"));
  CHECK(shown("--before=1") == runMlirOpt({}, text).out);
  CHECK(runIrlens({"pipeline", "-", "--cse", "--step=2"}, {.input = text}).status == 2);
}

TEST_CASE("passes are taken as they are pasted") {
  const std::string text = readFile(example("square.mlir"));
  LspClient client;
  const std::string uri = client.open(text);
  const Json expected = {"builtin.module(cse)",
                         "builtin.module(canonicalize{top-down=false max-iterations=2})"};
  const std::string whole = "builtin.module(cse, canonicalize{top-down=false max-iterations=2})";
  const std::string runLine =
      "// RUN: my-opt %s -cse | mlir-opt \\\n// RUN: -pass-pipeline='builtin.module("
      "canonicalize{top-down=false max-iterations=2})' | FileCheck %s";
  for (const std::string &pasted : CommandLine{
           "--cse --canonicalize='top-down=false max-iterations=2'",
           "-cse -canonicalize=top-down=false max-iterations=2", "--pass-pipeline='" + whole + "'",
           "--pass-pipeline=" + whole, "\"" + whole + "\"", "-p '" + whole + "'",
           "$ bin/mlir-opt a.mlir --cse \\\r\n  --canonicalize=\"top-down=false max-iterations=2\"",
           runLine})
    CHECK_MESSAGE(column(runPipeline(client, uri, pasted)["steps"], "pipeline") == expected,
                  pasted);

  const CommandLine flags = {"-promote-buffers-to-stack", "--cse", "--canonicalize=top-down=false"};
  CommandLine command = {"pipeline", "--format", "ir", "-"};
  command.insert(command.begin() + 1, flags.begin(), flags.end());
  CHECK(runIrlens(command, {.input = text}).out == runMlirOpt(flags, text).out);
  CHECK(runIrlens({"pipeline", "-", "--format=ir", "-p", "--cse --sccp"}, {.input = text}).out ==
        runMlirOpt({"--cse", "--sccp"}, text).out);
  CHECK(contains(runIrlens({"pipeline", "-", "--formt"}, {.input = text}).err, "'formt' is not"));
}

TEST_CASE("the pipeline of an mlir_reproducer is the default, and has a lens") {
  const auto withResource = [](const std::string &file, const std::string &pipeline) {
    return readFile(example(file)) +
           "{-#\n external_resources: { mlir_reproducer: {\n pipeline: \"" + pipeline +
           "\",\n disable_threading: false, verify_each: true } }\n#-}\n";
  };
  const std::string good = withResource("square.mlir", "builtin.module(func.func(cse))");
  LspClient client;
  const std::string uri = client.open(good);
  CHECK(client.query("irlens/runPipeline", uri)["output"] ==
        runMlirOpt({"--run-reproducer"}, good).out);
  CHECK(client.query("textDocument/codeLens", uri).at(0)["command"]["arguments"][0]["pipeline"] ==
        "builtin.module(func.func(cse))");

  const Outcome failed =
      runIrlens({"pipeline", "-"},
                {.input = withResource("swap.mlir", "builtin.module(cse, " + bufferize + ")")});
  CHECK(failed.status == 1);
  CHECK(std::regex_search(failed.out, std::regex("2  one-shot-bufferize +failed")));
  const Outcome none = runIrlens({"pipeline", example("square.mlir")});
  CHECK(none.status == 2);
  CHECK(contains(none.err, "no pipeline is given"));
}

TEST_CASE("an op is traced from the command line") {
  const std::string text = R"(func.func @mm(%a: memref<4x4xf32>, %c: memref<4x4xf32>) {
	linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
})";
  const auto trace = [&](const std::string &line) {
    return runIrlens({"pipeline", "-", "--cse", "--convert-linalg-to-loops", "--trace", line},
                     {.input = text});
  };
  CHECK(contains(trace("2").out, ":2:2: linalg.matmul\n  2  convert-linalg-to-loops: replaced by "
                                 "arith.addf, arith.mulf"));
  CHECK(contains(trace("3:4").out, "No pass touches it."));
  CHECK(trace("9").status == 2);
}

TEST_CASE("an unfinished lowering names what holds its casts, and passes that finish it") {
  const std::string text = readFile(example("clear.mlir"));
  for (const CommandLine &arguments :
       {CommandLine{}, CommandLine{"--opt-tool", llvmTool("mlir-opt")}}) {
    LspClient client({.arguments = arguments});
    const std::string uri = client.open(text);
    const auto explain = [&](const std::string &pipeline) {
      return client.query("irlens/explainLowering", uri, {{"pipeline", pipeline}});
    };
    const Json found = explain(withoutLoops);
    REQUIRE(column(found["left"], "name") == Json{"scf.for"});
    CHECK(found["left"][0]["range"]["start"]["line"] == 4);
    CHECK(found["left"][0]["removedBy"] == "convert-scf-to-cf");
    CHECK(found["casts"].size() == 4);
    for (const Json &cast : found["casts"])
      CHECK(column(cast["holders"], "name") == Json{"scf.for"});

    CHECK(found["finishes"] == true);
    const std::string lowered =
        mlirOptOutput("builtin.module(" + found["completed"].get<std::string>() + ")", text);
    CHECK(run({llvmTool("mlir-translate"), "--mlir-to-llvmir"}, {.input = lowered}).status == 0);
    CHECK(explain(found["completed"])["left"].empty());
    CHECK(explain("convert-scf-to-cf,convert-to-llvm")["left"].empty());
    CHECK(explain("cse")["left"].empty());
  }
}

TEST_CASE("an op may take two passes, with IR between them that MLIR cannot read back") {
  const std::string text = R"(func.func @f(%v: vector<3xi32>, %a: i32) -> i32 {
  vector.print %v : vector<3xi32>
  %b = arith.muli %a, %a : i32
  return %b : i32
})";
  LspClient client;
  const std::string uri = client.open(text);
  for (const char *pipeline : {"convert-to-llvm", "convert-vector-to-scf,convert-func-to-llvm"}) {
    const Json found = client.query("irlens/explainLowering", uri, {{"pipeline", pipeline}});
    REQUIRE_MESSAGE(found["finishes"] == true, found.dump());
    const std::string lowered =
        mlirOptOutput("builtin.module(" + found["completed"].get<std::string>() + ")", text);
    CHECK(run({llvmTool("mlir-translate"), "--mlir-to-llvmir"}, {.input = lowered}).status == 0);
  }
}

TEST_CASE("an op that nothing converts is said to be so") {
  const Outcome outcome =
      runIrlens({"pipeline", "-", "--convert-func-to-llvm"},
                {.input = R"(func.func @f(%i: index) { "my.op"(%i) : (index) -> () return })"});
  CHECK(contains(outcome.out, "1 my.op, holding 1 cast; no one conversion removes it"));
}

TEST_CASE("a failure is told by its own error, with its notes and the IR that the pass got") {
  const std::string text = R"(module attributes {transform.with_named_sequence} {
  func.func @f() { return }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %f, "an earlier remark" : !transform.any_op
    %g = transform.structured.generalize %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
})";
  const CommandLine command = {"pipeline", "-", "--cse", "--transform-interpreter"};
  CHECK(contains(runIrlens(command, {.input = text}).err, ":2:3: note: "));
  CommandLine asJson = command;
  asJson.emplace_back("--format=json");
  const Json failure = Json::parse(runIrlens(asJson, {.input = text}).out)["failure"];
  CHECK(failure["step"] == 1);
  CHECK(contains(runMlirOpt({"--transform-interpreter"}, text).err,
                 "error: " + messageOf(failure["error"])));
  CHECK(failure["input"] == runMlirOpt({"--cse"}, text).out);
}

TEST_CASE("a reproducer fails as its source does, with only the ops that it takes") {
  const std::string text =
      readFile(example("square.mlir")) + "// -----\n" + readFile(example("swap.mlir"));
  LspClient client;
  const std::string uri = client.open(text);
  const Json found =
      client.query("irlens/reproducer", uri, {{"pipeline", "cse," + bufferize}})["reproducer"];
  const std::string small = found["text"];
  CHECK(contains(runItsLine(small).err, "error: " + messageOf(found["error"])));
  CHECK(Json(opsAfter({}, small)) == Json{{"builtin.module", 1},
                                          {"func.func", 1},
                                          {"func.return", 1},
                                          {"scf.for", 1},
                                          {"scf.yield", 1}});
  CHECK(!client.query("irlens/reproducer", uri, {{"pipeline", "cse"}}).contains("reproducer"));
}

TEST_CASE("so does that of a crash, also through a tool whose dialect irlens lacks") {
  const std::string text = R"(func.func @other(%a: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  return %b : i32
}
func.func @f(%a: i32, %n: index) {
  %x = arith.muli %a, %a : i32
  scf.for %i = %n to %n step %n {
    %y = arith.subi %x, %a : i32
    %z = toy.twice %x : i32
  }
  return
})";
  const std::string plugins =
      "'--load-dialect-plugin=" + toyPlugin() + "' '--load-pass-plugin=" + toyPlugin() + "' ";
  const TempFolder folder;
  const std::string tool = folder.write("toy-opt", "#!/bin/sh\nexec '" + llvmTool("mlir-opt") +
                                                       "' " + plugins + "\"$@\"");
  std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
  for (const CommandLine &arguments : {toyArguments(), CommandLine{"--opt-tool", tool}}) {
    LspClient client({.arguments = arguments});
    const Json found =
        client.query("irlens/reproducer", client.open(text),
                     {{"pipeline", "builtin.module(func.func(toy-act{do=choke}))"}})["reproducer"];
    const std::string small = found["text"];
    CHECK(found["status"] == "crashed");
    CHECK(runItsLine(small, plugins).status > 128);
    CHECK_MESSAGE(!contains(small, "@other"), small);
    CHECK(!contains(small, "arith.subi"));
  }
}
