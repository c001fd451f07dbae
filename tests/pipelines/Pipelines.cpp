#include "tests/pipelines/Sample.h"

#include <random>

using namespace irlens::test;

namespace {

/// Functions that share a compile unit, which must stay one `distinct` attribute.
std::string withDebugInfo(int functions) {
  std::string text = R"(#file = #llvm.di_file<"a.c" in "/">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file,
  isOptimized = true, emissionKind = Full>
)";
  for (int i = 1; i <= functions; ++i) {
    const std::string n = std::to_string(i);
    text += "#sub" + n + " = #llvm.di_subprogram<id = distinct[" + n +
            "]<>, compileUnit = #unit, scope = #file, name = \"f\", file = #file, subprogramFlags "
            "= Definition>\n#var" +
            n + " = #llvm.di_local_variable<scope = #sub" + n + ", name = \"v\">\nllvm.func @f" +
            n + "(%a: i32) -> i32 {\n" +
            "  %c = llvm.mlir.constant(100 : i32) : i32 loc(\"a.c\":1:1)\n"
            "  %d = llvm.mlir.constant(100 : i32) : i32 loc(\"a.c\":1:1)\n"
            "  %s = llvm.add %c, %d : i32 loc(unknown)\n  llvm.intr.dbg.value #var" +
            n + " = %s : i32\n  llvm.return %s : i32\n} loc(fused<#sub" + n + ">[\"a.c\":1:1])\n";
  }
  return text;
}

} // namespace

TEST_CASE("a pipeline gives mlir-opt's output, and marks the steps that changed the IR") {
  LspClient client;
  const std::string text = sample.text + "// -----\nfunc.func @bad() { %x }\n// -----\nmodule {}";
  const std::string uri = client.open(text);
  const std::string pipeline = "builtin.module(func.func(cse,cse),inline,any(canonicalize))";
  const Json result = runPipeline(client, uri, pipeline);
  CHECK(result["output"] == mlirOptOutput(pipeline, text));
  CHECK(column(result["steps"], "pass") == Json{"cse", "cse", "inline", "canonicalize"});
  CHECK(column(result["steps"], "changed") == Json{true, false, true, false});
  REQUIRE(result["diagnostics"].size() == 1);
  CHECK(result["diagnostics"][0]["range"]["start"]["line"] == 14);
}

TEST_CASE("a location that a pass copies into an attribute is printed as mlir-opt prints it") {
  const std::string text = withDebugInfo(1) + R"(#start = loc(fused<#sub1>["a.c":2:1])
llvm.func @spin(%go: i1) {
  llvm.br ^again
^again:
  llvm.cond_br %go, ^again, ^done {loop_annotation = #llvm.loop_annotation<startLoc = #start>}
^done:
  llvm.return
}
#caller = #llvm.di_subprogram<id = distinct[9]<>, compileUnit = #unit, scope = #file, name = "g",
  file = #file, subprogramFlags = Definition>
llvm.func @twice(%go: i1) {
  llvm.call @spin(%go) : (i1) -> () loc("a.c":7:1)
  llvm.call @spin(%go) : (i1) -> () loc("a.c":7:1)
  llvm.return
} loc(fused<#caller>["a.c":6:1])
)";
  const std::string expected = mlirOptOutput("builtin.module(inline)", text);
  REQUIRE(expected.find("callsite") != std::string::npos);
  LspClient client;
  CHECK(runPipeline(client, client.open(text), "builtin.module(inline)")["output"] == expected);
}

TEST_CASE("line ends and a byte order mark make no difference") {
  LspClient client;
  std::string text = "\xEF\xBB\xBF";
  for (const std::string_view line : split(sample.text))
    (text += line) += "\r\n";
  CHECK(runPipeline(client, client.open(text), perFunction)["output"] ==
        mlirOptOutput(perFunction, sample.text));
}

TEST_CASE("passes without an anchor are nested as mlir-opt's flags are") {
  LspClient client;
  const std::string uri = client.open(sample.text);
  const Json result = runPipeline(client, uri, "affine-scalrep,buffer-deallocation-pipeline");
  CHECK(result["steps"][0]["anchor"] == "builtin.module/func.func");
  CHECK(result["steps"].size() > 3);
  CHECK(result["output"] ==
        runMlirOpt({"--affine-scalrep", "--buffer-deallocation-pipeline"}, sample.text).out);
}

TEST_CASE("a bad pipeline is refused with the cause") {
  LspClient client;
  const std::string uri = client.open(sample.text);
  const auto why = [&](const char *pipeline) {
    return refusal(client, "irlens/runPipeline", uri, {{"pipeline", pipeline}});
  };
  CHECK(contains(why("builtin.module(no-such)"), "'no-such' is not a registered pass"));
  CHECK(contains(why("builtin.module(cse"), "lacks a closing ')'"));
  CHECK(contains(why("canonicalize{colour=red}"), "colour"));
  CHECK(contains(why("builtin.module(affine-scalrep)"), "write func.func(affine-scalrep)"));
}

TEST_CASE("a function-level pipeline reruns only on edited functions") {
  LspClient client;
  const std::string pipeline = "builtin.module(llvm.func(cse,canonicalize))";
  constexpr int functions = 5;
  std::string text = withDebugInfo(functions);
  const std::string uri = client.open(text);
  CHECK(runPipeline(client, uri, pipeline)["ranOn"] == functions);
  std::mt19937 random(seed());
  for (int round = 0; round < scaled(4); ++round) {
    const std::size_t function = text.find("@f" + std::to_string(1 + random() % functions));
    const std::size_t at = text.find("constant(", function) + 9;
    const std::size_t end = text.find(' ', at);
    const std::string number = "\n" + std::to_string(200 + round);
    client.change(uri, {positionAt(text, at), positionAt(text, end)}, number);
    text.replace(at, end - at, number);
    const Json result = runPipeline(client, uri, pipeline);
    CHECK(result["output"] == mlirOptOutput(pipeline, text));
    CHECK(result["ranOn"] == 1);
    CHECK(result["reused"] == functions - 1);
  }
}

TEST_CASE("the output follows edits that change its aliases, or a function's users") {
  LspClient client;
  std::string text = R"(func.func @a(%i: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
  %1 = affine.apply affine_map<(d0) -> (d0 * 3)>(%i)
  %2 = arith.subi %0, %1 : index
  return %2 : index
}
func.func @b(%i: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 * 5)>(%i)
  %1 = affine.apply affine_map<(d0) -> (d0 * 3 )>(%i)
  %2 = arith.muli %0, %1 : index
  %3 = call @a(%2) : (index) -> index
  return %3 : index
})";
  const std::string pipeline = "builtin.module(func.func(cse))";
  const std::string uri = client.open(text);
  runPipeline(client, uri, pipeline);
  for (const auto &[from, to] : {std::pair<std::string, std::string>{"muli", "addi"},
                                 {"* 5", "* 7"},
                                 {"* 7", "* 2"},
                                 {"* 3 ", "* 2 "},
                                 {"subi %0, %1", "subi %1, %1"},
                                 {"@a(%i: index)", "@a(%i: index, %j: index)"},
                                 {", %j: index", ""},
                                 {"func.func @b", "%m = \"value\"() : () -> i1\nfunc.func @b"},
                                 {"addi", "xori"},
                                 {"call @a", "call @missing"}}) {
    INFO(to);
    client.change(uri, rangeOf(text, from), to);
    text.replace(text.find(from), from.size(), to);
    const std::string expected = mlirOptOutput(pipeline, text);
    const Json result = runPipeline(client, uri, pipeline);
    CHECK(result["output"] == expected);
    CHECK(result["steps"][0]["changed"] == (expected != mlirOptOutput("builtin.module()", text)));
  }
}

// Kept output is cut at the lines of the module's ops, and relies on how aliases are numbered.
TEST_CASE("MLIR indents a module's ops by two, and numbers aliases by their first use") {
  CHECK(mlirOptOutput("builtin.module()", R"(#late = affine_map<() -> (1)>
func.func @a() { return {x = affine_map<() -> (2)>} }
func.func @b() { return {x = #late, y = affine_map<() -> (2)>} })")
            .starts_with(R"(#map = affine_map<() -> (2)>
#map1 = affine_map<() -> (1)>
module {
  func.func @a() {
    return {x = #map}
  }
  func.func @b() {
    return {x = #map1, y = #map}
  }
}
)"));
}

TEST_CASE("after random edits, kept output is what a first run on the text gives") {
  std::mt19937 random(seed());
  const auto digit = [&] { return std::to_string(random() % 4); };
  std::string text;
  for (int function = 0; function < 4; ++function)
    text += "func.func @f" + std::to_string(function) + R"((%i: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0) -> (d0 + )" +
            digit() + R"()>(%i)
  %1 = affine.apply affine_map<(d0) -> (d0 * 5 + )" +
            digit() + R"()>(%0)
  %2 = arith.constant {note = "+ 1"} 7 : index
  %3 = arith.addi %1, %2 {note = "+ 2"} : index
  return %0, %3 : index, index
}
)";
  std::vector<std::size_t> digits;
  for (std::size_t at = text.find("+ "); at != std::string::npos; at = text.find("+ ", at + 1))
    digits.push_back(at + 2);
  LspClient client;
  const std::string pipeline = "builtin.module(func.func(canonicalize,cse))";
  const std::string uri = client.open(text);
  runPipeline(client, uri, pipeline);
  for (int round = 0; round < scaled(20); ++round) {
    const std::size_t at = digits[random() % digits.size()];
    text.replace(at, 1, digit());
    client.change(uri, {positionAt(text, at), positionAt(text, at + 1)}, text.substr(at, 1));
    INFO(text);
    const Json kept = runPipeline(client, uri, pipeline);
    const Json first = runPipeline(client, client.open(text), pipeline);
    for (const char *field : {"output", "steps", "diagnostics"})
      REQUIRE(kept[field] == first[field]);
  }
}

TEST_CASE("the body of a named struct can be edited between runs") {
  LspClient client;
  std::string text = "llvm.func @f(%s: !llvm.struct<\"pair\", (i32, i8)>) { llvm.return }";
  const std::string pipeline = "builtin.module(llvm.func(cse))";
  const std::string uri = client.open(text);
  runPipeline(client, uri, pipeline);
  client.change(uri, rangeOf(text, "i8"), "i1");
  text.replace(text.find("i8"), 2, "i1");
  CHECK(runPipeline(client, uri, pipeline)["output"] == mlirOptOutput(pipeline, text));
}

TEST_CASE("requests about a large text share its parse, until it changes or moves") {
  LspClient client;
  std::string large = sample.text;
  for (int i = 0; i < 2500; ++i)
    large += "func.func @f" + std::to_string(i) +
             "(%a: i32) -> i32 {\n  %x = call @second(%a) : (i32) -> i32\n"
             "  %y = arith.muli %x, %x : i32\n  return %y : i32\n}\n";
  std::string text = "module {}\n// -----\n" + large;
  const std::string pipeline = "builtin.module(cse,inline)";
  const std::string uri = client.open(text);
  for (const auto &[from, to] : {std::pair<std::string, std::string>{"module {}", "module {\n}"},
                                 {"muli", "subi"},
                                 {"%zero = ", "%zero =  "}}) {
    const std::string expected = mlirOptOutput(pipeline, text);
    CHECK((runPipeline(client, uri, pipeline)["output"] == expected));
    const Range duplicate = rangeOf(text, "%y = arith.addi %a, %one : i32");
    const Json trace = client.at("irlens/traceOp", uri, duplicate.start, {{"pipeline", pipeline}});
    CHECK(trace["range"] == Json(duplicate));
    CHECK(column(trace["events"], "fate") == Json{"merged"});
    CHECK((runPipeline(client, uri, pipeline)["output"] == expected));
    client.change(uri, rangeOf(text, from), to);
    text.replace(text.find(from), from.size(), to);
  }
}

TEST_CASE("a range shows its functions, even if another is broken") {
  LspClient client;
  const std::string uri = client.open(sample.text + "func.func @broken() { %x }\n");
  const Json result = runPipeline(client, uri, perFunction, {{"range", sample.ranges[3]}});
  const std::string whole = mlirOptOutput(perFunction, sample.text);
  CHECK(result["output"] == "module {\n" + whole.substr(whole.find("  func.func @second")));
  CHECK(result["ranOn"] == 1);
  CHECK(runPipeline(client, uri, perFunction, {{"range", sample.ranges[3]}})["reused"] == 1);
}

TEST_CASE("with a range, a step is changed only if what is shown is") {
  const std::string functions = R"(
    func.func @‸tidy(%a: i32) -> i32 { return %a : i32 }
    func.func @‸wasteful(%a: i32) -> i32 {
      %dead = arith.addi %a, %a : i32
      return %a : i32
    })";
  for (const auto &[text, pipelines] : {
           std::pair(functions, CommandLine{"cse,canonicalize,strip-debuginfo",
                                            "builtin.module(func.func(cse),symbol-dce)",
                                            "builtin.module(func.func(cse,canonicalize))"}),
           {"module { module @inner {" + functions + "} }",
            {"cse", "builtin.module(builtin.module(cse))"}},
           {R"("acme.program"() ({ "acme.part"() ({)" + functions + "}) : () -> () }) : () -> ()",
            {"cse"}},
           {"%k = arith.constant 1 : i8" + functions + R"( "acme.use"(%k) : (i8) -> ())", {"cse"}},
           {R"(spirv.module Logical GLSL450 {
              spirv.func @‸tidy() "None" { spirv.Return }
              spirv.func @‸wasteful() "None" {
                %dead = spirv.Constant 1 : i32
                spirv.Return
              } })",
            {"builtin.module(spirv.module(cse))"}},
       }) {
    const Marked marked(text);
    const std::string uri = sharedClient().open(marked.text);
    for (const std::string &pipeline : pipelines)
      for (const bool isWasteful : {false, true}) {
        CAPTURE(pipeline);
        const Position at = marked.points[isWasteful ? 1 : 0];
        const Json steps =
            runPipeline(sharedClient(), uri, pipeline, {{"range", Range{at, at}}})["steps"];
        const Json states = runPipeline(sharedClient(), uri, pipeline,
                                        {{"range", Range{at, at}}, {"states", true}})["states"];
        for (std::size_t step = 0; step < steps.size(); ++step) {
          CHECK(steps[step]["changed"] == (isWasteful && step == 0));
          CHECK(steps[step]["changed"] == (states[step] != states[step + 1]));
        }
      }
  }
}

TEST_CASE("an op that uses a value of a nested module is shown with its definition") {
  const Marked marked(R"(module { module {
    %k = arith.constant 1 : i8
    ‸"acme.use"(%k) : (i8) -> ()
  } })");
  const Range range{marked.point(), marked.point()};
  const std::string output = runPipeline(sharedClient(), sharedClient().open(marked.text), "cse",
                                         {{"range", range}})["output"];
  CHECK(contains(output, "arith.constant 1"));
}

TEST_CASE("remarks land on their ops, also when the result is reused") {
  LspClient client({.arguments = toyArguments()});
  const Marked marked("func.func @f(%a: i32) {\n  «%b = toy.twice %a : i32»\n  return\n}\n");
  const std::string uri = client.open(marked.text);
  const std::string pipeline = "builtin.module(func.func(toy-act{do=remark}))";
  const Json remark = runPipeline(client, uri, pipeline)["diagnostics"].at(0);
  CHECK(remark["range"] == Json(marked.range()));
  CHECK(remark["severity"] == 3);
  CHECK(remark["code"] == "toy-act");

  client.change(uri, {}, "func.func private @g()\n");
  const Json again = runPipeline(client, uri, pipeline);
  CHECK(again["reused"] == 1);
  CHECK(again["diagnostics"].at(0)["range"]["start"]["line"] == 2);
  CHECK(runPipeline(client, uri, "toy-act{do=print}")["log"] == "hello from a pass\n");
}

TEST_CASE("a pass that fails, crashes or hangs is named, and the steps before it are intact") {
  LspClient client({.arguments = toyArguments()});
  const std::string uri = client.open(sample.text);
  for (const auto &[action, status] : {std::pair<std::string, std::string>{"fail", "failed"},
                                       {"crash", "crashed"},
                                       {"vanish", "crashed"},
                                       {"hang", "deadline"}}) {
    const std::string pipeline = "builtin.module(func.func(cse,toy-act{do=" + action + "},cse))";
    const Json result = runPipeline(client, uri, pipeline, {{"timeout", 1}});
    CHECK(column(result["steps"], "status") == Json{"ran", status, "skipped"});
    CHECK(result["steps"][0]["changed"] == true);
    CHECK(contains(messageOf(result["diagnostics"].at(0)), "toy-act"));
    const Json step = client.query("irlens/pipelineStep", uri,
                                   {{"pipeline", pipeline}, {"step", 1}, {"timeout", 1}});
    CHECK(step["before"]["text"] == mlirOptOutput("builtin.module(func.func(cse))", sample.text));
  }
}

TEST_CASE("IR on which a printer crashes is shown in generic form") {
  LspClient client({.arguments = toyArguments()});
  const std::string op = R"("toy.twice"(%arg0) {unprintable} : (i32) -> i32)";
  const std::string uri =
      client.open("func.func @f(%arg0: i32) -> i32 {\n%b = " + op + "\nreturn %b : i32 }");
  const Json result = runPipeline(client, uri, "cse");
  CHECK(contains(result["output"].get<std::string>(), op));
  CHECK(column(result["diagnostics"], "severity") == Json{2});
}

TEST_CASE("passes can neither write files nor start processes") {
  const TempFolder folder;
  const Path file = folder.path() / "snapshot.mlir";
  const std::string snapshot = "snapshot-op-locations{filename=" + file.string() + "}";
  LspClient client({.arguments = toyArguments()});
  const std::string uri = client.open(sample.text);
  CHECK(runPipeline(client, uri, snapshot)["steps"][0]["status"] == "failed");
  CHECK(runPipeline(client, uri, "toy-act{do=spawn}")["steps"][0]["status"] == "failed");
  CHECK(runPipeline(client, uri, "toy-act{do=thread}")["steps"][0]["status"] == "ran");
  client.reply(client.send("irlens/inlineHistory", {{"textDocument", {{"uri", uri}}},
                                                    {"options", {{"defaultPipeline", snapshot}}}}));
  CHECK(!std::filesystem::exists(file));

  mlirOptOutput("builtin.module(" + snapshot + ")", sample.text);
  CHECK(std::filesystem::exists(file));
}

TEST_CASE("RUN lines offer their pass flags, and nothing else") {
  LspClient client;
  const std::string uri = client.open(R"(// RUN: mlir-opt %s -split-input-file --cse -o %t \
// RUN:   -canonicalize="top-down=false max-iterations=2" | FileCheck %s --check-prefix=A
// RUN: not my-opt -pass-pipeline='builtin.module(func.func(cse))' --mlir-print-op-generic %s 2>&1
// RUN: mlir-opt %s --load-pass-plugin=x.so -p 'builtin.module(inline)' | mlir-opt --sccp; rm -f x
// RUN: mlir-opt %s --verify-diagnostics | FileCheck %s
// RUN: touch -c x
)" + sample.text);
  Json offered = Json::array();
  for (const Json &lens : client.query("textDocument/codeLens", uri))
    if (lens["command"]["command"] == "irlens.runPipeline")
      offered.push_back(Json::array(
          {lens["range"]["start"]["line"], lens["command"]["arguments"][0]["pipeline"]}));
  CHECK(offered == Json::parse(R"json([[0, "cse,canonicalize{top-down=false max-iterations=2}"],
    [2, "builtin.module(func.func(cse))"], [3, "inline,sccp"]])json"));
}

TEST_CASE("the command line shows a diff for each pass") {
  const Outcome diffs =
      runIrlens({"pipeline", "--format=diff", "-p", "cse,cse", "-"}, {.input = sample.text});
  CHECK(diffs.status == 0);
  CHECK(contains(diffs.out, "# 1/2 cse on builtin.module: changed\nIn @"));
  CHECK(contains(diffs.out, "  %1 = arith.muli %0, %0 : i32\n"));
  CHECK(diffs.out.ends_with("# 2/2 cse on builtin.module: unchanged\n"));
  CHECK(
      runIrlens({"pipeline", "--format=ir", "-p", perFunction, "-"}, {.input = sample.text}).out ==
      mlirOptOutput(perFunction, sample.text));
  CHECK(runIrlens({"pipeline", "-p", "cse", "-"}, {.input = "%x"}).status == 1);
  CHECK(runIrlens({"pipeline", "-p", "nope", "-"}, {.input = sample.text}).status == 2);
}

TEST_CASE("the corpus gives mlir-opt's output") {
  std::vector<CorpusFile> files = corpus("a");
  std::erase_if(files, [](const CorpusFile &file) { return file.bytes > 100'000; });
  std::ranges::shuffle(files, std::mt19937(seed()));
  files.resize(std::min<std::size_t>(files.size(), scaled(12)));
  LspClient client;
  for (const CorpusFile &file : files) {
    INFO(file.name);
    const std::string text = readFile(file.path);
    const std::string uri = client.open(text);
    for (const std::string &pipeline : {perFunction, std::string("builtin.module(cse,sccp)")}) {
      const Outcome oracle = runMlirOptOn(pipeline, text);
      if (oracle.status > 128)
        saySkipped("mlir-opt crashed");
      else
        CHECK(runPipeline(client, uri, pipeline)["output"] == oracle.out);
    }
    client.close(uri);
  }
}
