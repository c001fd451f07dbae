// The IR around one step, and what the steps do to one op.
#include "tests/pipelines/Sample.h"

#include <set>

using namespace irlens::test;

TEST_CASE("a trace that cannot run names the line to blame") {
  const std::string uri =
      sharedClient().open("func.func @f() { return }\nfunc.func @g() { acme.launch }");
  const Json error = sharedClient().errorOf(
      "irlens/traceOp",
      {{"textDocument", {{"uri", uri}}}, {"position", Position{0, 1}}, {"pipeline", "cse"}});
  CHECK(contains(error["message"].get<std::string>(), "line 2 has an error (Dialect `acme'"));
}

TEST_CASE("the trace of a named op has the ops of its body") {
  const Marked marked(
      R"(func.func @mm(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  ‸linalg.matmul ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
})");
  const std::string uri = sharedClient().open(marked.text);
  const auto trace = [&](Position at, const std::string &pipeline) {
    return sharedClient().at("irlens/traceOp", uri, at, {{"pipeline", pipeline}});
  };
  const Json lowered = trace(marked.point(), "canonicalize,convert-linalg-to-loops");
  CHECK(lowered["name"] == "linalg.matmul");
  CHECK(lowered["complete"] == true);
  REQUIRE(column(lowered["events"], "pass") == Json{"convert-linalg-to-loops"});
  const auto ops = lowered["events"][0]["ops"].get<std::set<std::string>>();
  for (const char *name : {"arith.addf", "arith.mulf", "memref.load", "memref.store", "scf.for"})
    CHECK_MESSAGE(ops.contains(name), name);

  // The last step touches nothing but the body.
  const Json events =
      trace(marked.point(), "linalg-generalize-named-ops,convert-arith-to-llvm")["events"];
  REQUIRE(events.size() == 2);
  CHECK(events[0]["ops"] == Json{"arith.addf", "arith.mulf", "linalg.generic"});
  CHECK(events[1]["ops"] == Json{"linalg.generic", "llvm.fadd", "llvm.fmul"});

  const Json function = trace({0, 1}, "convert-linalg-to-loops");
  CHECK(function["name"] == "func.func");
  CHECK(function["events"] == Json::array());
}

TEST_CASE("the IR around a step maps back to the source") {
  LspClient client;
  const std::string uri = client.open(sample.text);
  const Json step =
      client.query("irlens/pipelineStep", uri, {{"pipeline", perFunction}, {"step", 1}});
  CHECK(step["before"]["text"] == mlirOptOutput("builtin.module(func.func(cse))", sample.text));
  const std::string after = step["after"]["text"];
  CHECK(after == mlirOptOutput(perFunction, sample.text));
  const Json origin{{"line", rangeOf(after, "arith.muli").start.line}, {"range", sample.ranges[2]}};
  CHECK(std::ranges::count(step["after"]["origins"], origin) == 1);
  CHECK(contains(refusal(client, "irlens/pipelineStep", uri, {{"pipeline", "cse"}, {"step", 1}}),
                 "no step 1"));
}

TEST_CASE("the sides of a step differ only in the ops that changed, and keep their origins") {
  const Marked text(R"(func.func @f(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  «%y = arith.addi %a, %a : i32»
  %p = arith.muli %x, %a : i32
  return %p : i32
}
// -----
#map = affine_map<(d0) -> (d0 + 1)>
func.func @g(%a: index) -> index {
  %dead = arith.addi %a, %a : index
  %p = affine.apply #map(%a)
  «%q = arith.xori %p, %a : index»
  return %q : index
}
)");
  LspClient client;
  const Json step = client.query("irlens/pipelineStep", client.open(text.text),
                                 {{"pipeline", "cse"}, {"step", 0}, {"sides", true}});
  const std::string before = step["before"]["text"];
  const std::string after = step["after"]["text"];
  std::string without = before;
  for (const std::string_view gone :
       {"    %1 = arith.addi %arg0, %arg0 : i32\n", "    %0 = arith.addi %arg0, %arg0 : index\n"}) {
    REQUIRE(contains(without, gone));
    without.erase(without.find(gone), gone.size());
  }
  CHECK(without == after);
  const auto leadsTo = [&](const char *side, std::string_view op, std::size_t range) {
    const Json origin{{"line", rangeOf(step[side]["text"].get<std::string>(), op).start.line},
                      {"range", text.ranges[range]}};
    return std::ranges::count(step[side]["origins"], origin) == 1;
  };
  CHECK(leadsTo("before", "%1 = arith.addi", 0));
  CHECK(leadsTo("before", "arith.xori", 1));
  CHECK(leadsTo("after", "arith.xori", 1));
}

TEST_CASE("a removed op never reads like one that stays, and an op has no other's origin") {
  const Marked text(
      R"(func.func @f(%i: index, %m: vector<4xi1>, %v: vector<4xf32>) -> (index, f32) {
  %dead = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  %live = affine.apply affine_map<(d0) -> (d0 + 2)>(%i)
  «%sum = vector.mask %m {
    vector.reduction <add>, %v : vector<4xf32> into f32
  } : vector<4xi1> -> f32»
  return %live, %sum : index, f32
}
)");
  LspClient client;
  const Json before = client.query("irlens/pipelineStep", client.open(text.text),
                                   {{"pipeline", "cse"}, {"step", 0}, {"sides", true}})["before"];
  CHECK(contains(before["text"].get<std::string>(), "    %0 = affine.apply #map(%arg0) // removed\n"
                                                    "    %0 = affine.apply #map(%arg0)\n"));
  CHECK(std::ranges::count(before["origins"], Json(text.ranges[0]),
                           [](const Json &origin) { return origin["range"]; }) == 1);
}

TEST_CASE("an op is traced to the steps that rewrote or removed it") {
  LspClient client;
  const std::string uri = client.open(sample.text);
  const auto trace = [&](const std::string &uri, Position at, const char *pipeline) {
    return client.at("irlens/traceOp", uri, at, {{"pipeline", pipeline}})["events"];
  };
  const char *lower = "canonicalize,cse,convert-arith-to-llvm";
  Json merged = Json::parse(R"([{"step":1,"pass":"cse","fate":"merged","ops":[]}])");
  merged[0]["into"] = sample.ranges[0];
  CHECK(trace(uri, sample.ranges[1].start, lower) == merged);
  const Json product = trace(uri, sample.ranges[2].start, lower);
  CHECK(column(product, "fate") == Json{"modified", "replaced"});
  CHECK(product[1]["ops"] == Json{"llvm.mul"});

  const Marked chain(R"(func.func @f(%a: i32) -> (i32, i32, i32) {
    %zero = arith.constant 0 : i32
    «%x = arith.addi %a, %a : i32»
    %xx = arith.muli %x, %a : i32
    «%y = arith.addi %a, %a : i32»
    %yy = arith.muli %y, %a : i32
    «%same = arith.addi %x, %zero : i32»
    «%dead = arith.addi %a, %a : i32»
    return %xx, %yy, %same : i32, i32, i32
  })");
  const std::string chained = client.open(chain.text);
  CHECK(column(trace(chained, chain.ranges[1].start, "cse"), "into") ==
        Json::array({chain.ranges[0]}));
  CHECK(column(trace(chained, chain.ranges[2].start, "canonicalize"), "fate") == Json{"removed"});
  CHECK(column(trace(chained, chain.ranges[3].start, "cse"), "fate") == Json{"removed"});

  // Hoisting a constant drops its location.
  const Marked loop(R"(func.func @f(%c: i1) {
    scf.if %c {
      ‸%k = arith.constant 7 : i32
      "use"(%k) : (i32) -> ()
    }
    return
  })");
  CHECK(column(trace(client.open(loop.text), loop.point(), "canonicalize"), "fate") ==
        Json{"moved"});
}
