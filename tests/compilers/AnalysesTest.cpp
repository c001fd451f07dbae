/// What the analyses and the editor make of the ops of JAX and Triton.
#include "tests/compilers/Compilers.h"

using namespace irlens::test;

namespace {

/// One Python serves each document.
struct WithPackages {
  const std::string python = findPython();
  LspClient client{{.arguments = {"--python", python.empty() ? "none" : python}}};

  /// The lines, from 1, of the findings that have this code.
  Json linesOf(const std::string &uri, const std::string &code) {
    Json lines = Json::array();
    for (const Json &finding : Json(client.query("irlens/findings", uri)["findings"]))
      if (finding["code"] == code)
        lines.push_back(finding["range"]["start"]["line"].get<int>() + 1);
    return lines;
  }
};

} // namespace

TEST_CASE_FIXTURE(WithPackages,
                  "Triton's loads and stores have next accesses, and loops lose ops") {
  if (python.empty())
    return;
  const std::string uri = client.open(R"(module attributes {"ttg.num-warps" = 4 : i32} {
tt.func @f(%p: !tt.ptr<i32>, %n: i32, %mask: i1) {
  %c1 = arith.constant 1 : i32
  %first = tt.get_program_id x : i32
  scf.for %i = %c1 to %n step %c1 : i32 {
    %again = tt.get_program_id x : i32
    %q = tt.addptr %p, %again : !tt.ptr<i32>, i32
    %x = tt.load %q : !tt.ptr<i32>
    tt.store %q, %x : !tt.ptr<i32>
    tt.store %q, %first, %mask : !tt.ptr<i32>
  }
  ttg.warp_specialize(%p)
  default {
    ttg.warp_yield
  }
  partition0(%inner: !tt.ptr<i32>) num_warps(4) {
    %one = arith.constant 1 : i32
    tt.store %inner, %one : !tt.ptr<i32>
    ttg.warp_return
  } : (!tt.ptr<i32>) -> ()
  tt.return
}})");
  CHECK(client.diagnostics(uri) == Json::array());
  const Json candidates = client.query("irlens/cseCandidates", uri)["candidates"];
  CHECK(column(column(candidates, "reason"), "code") == Json{"pure", "isolatedRegion"});
  CHECK(linesOf(uri, "hoisted") == Json{6, 7});
  CHECK(linesOf(uri, "nextAccess") == Json{8, 9, 10, 18});
  CHECK(linesOf(uri, "deadStore") == Json::array());
}

TEST_CASE_FIXTURE(WithPackages,
                  "a package that lacks one of a function's dialects finds no error") {
  if (python.empty())
    return;
  const Json problems = client.diagnostics(client.open(R"(func.func @f(%x: tensor<f32>) {
  %a = stablehlo.tanh %x : tensor<f32>
  %b = acme.twice %a : tensor<f32>
  return
}
func.func @g(%x: tensor<f32>) {
  %a = stablehlo.tanh %x : tensor<f32>
  %b = linalg.copy ins(%a : tensor<f32>) outs(%x : tensor<f32>) -> tensor<f32>
  return
})"));
  REQUIRE(column(problems, "code") == Json{"unknownDialect", "optToolFailed"});
  CHECK(contains(messageOf(problems[0]), "'acme'"));
  CHECK(contains(messageOf(problems[1]), "lacks the dialect 'linalg'"));
}

TEST_CASE_FIXTURE(WithPackages, "a lens and a hover give the size that the compiler leaves") {
  if (python.empty())
    return;
  // jaxlib keeps the call, so @f stays at two ops.
  const std::string uri = client.open(R"(func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %r = call @g(%x) : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
func.func private @g(%x: tensor<f32>) -> tensor<f32> {
  %a = stablehlo.tanh %x : tensor<f32>
  %b = stablehlo.sine %a : tensor<f32>
  return %b : tensor<f32>
})");
  CHECK(contains(client.query("textDocument/codeLens", uri).dump(), "2 → 2 ops after inlining"));
  CHECK(contains(client.at("irlens/findings", uri, {0, 2}).dump(), "2 ops, and 2 after inlining"));
}

TEST_CASE_FIXTURE(WithPackages, "a value that a short form hides is named after its op") {
  if (python.empty())
    return;
  const std::string uri = client.open(R"(func.func @f(%x: tensor<4xf32>, %c: tensor<f32>) {
  %r = stablehlo.reduce(%x init: %c) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
})");
  const Json names = column(client.query("irlens/buffers", uri)["functions"][0]["buffers"], "name");
  CHECK(std::ranges::count(names, Json("a value of stablehlo.reduce")) == 3);
}

TEST_CASE_FIXTURE(WithPackages, "a hover has a verdict ahead of the chain of calls") {
  if (python.empty())
    return;
  const std::string uri = client.open(jaxText);
  client.diagnostics(uri);
  client.query("irlens/findings", uri);
  const std::string hover = client.at("textDocument/hover", uri, {6, 10})["contents"]["value"];
  REQUIRE(contains(hover, "Its location"));
  CHECK(hover.find("duplicates") < hover.find("Its location"));
}

TEST_CASE_FIXTURE(WithPackages, "a package's docstrings complete its ops") {
  if (python.empty())
    return;
  const std::string uri = client.open("func.func @f() {\n  chlo.\n}");
  client.diagnostics(uri);
  Json list;
  do
    list = client.at("textDocument/completion", uri, {1, 7});
  while (list["isIncomplete"] == true);
  CHECK(contains(list.dump(), "\"erf_inv\""));
  CHECK(contains(list.dump(), "element-wise"));
}

TEST_CASE("bytecode is read by the package that has its dialects") {
  const std::string python = findPython();
  if (python.empty())
    return;
  const TempFolder folder;
  const std::string bytecode = outputOf({python, "-c", R"(import sys
from jaxlib.mlir import ir
from jax._src.interpreters.mlir import make_ir_context
ir.Module.parse(sys.argv[1], make_ir_context()).operation.write_bytecode(sys.stdout.buffer))",
                                         R"(func.func @f() -> tensor<f32> {
  %a = stablehlo.constant dense<1.0> : tensor<f32>
  %b = stablehlo.constant dense<1.0> : tensor<f32>
  %c = stablehlo.add %a, %b : tensor<f32>
  return %c : tensor<f32>
})"});
  const Outcome whole =
      runIrlens({"check", "--python", python, folder.write("a.mlirbc", bytecode)});
  CHECK(whole.status == 0);
  CHECK(contains(whole.out, "cse.duplicate"));

  const Outcome cut =
      runIrlens({"check", "--python", python,
                 folder.write("b.mlirbc", bytecode.substr(0, bytecode.size() / 2))});
  CHECK(contains(cut.out + cut.err, "reading bytecode failed"));
}

TEST_CASE_FIXTURE(WithPackages, "Triton's variables are not taken for inlined functions") {
  if (python.empty())
    return;
  const std::string text = R"(tt.func @kernel(%a: i32) {
  %b = arith.addi %a, %a : i32 loc(callsite("sum"("part"("k.py":3:4)) at "total"("k.py":9:1)))
  tt.return
})";
  for (LspClient *each : {&client, &sharedClient()}) {
    const Json found =
        each->query("irlens/findings", each->open(text), {{"kinds", {"inlining"}}})["findings"];
    CHECK(contains(messageOf(found.at(0)), "through k.py:9:1 → k.py:3:4"));
  }
}

TEST_CASE_FIXTURE(WithPackages, "JAX's primitives are not taken for variables") {
  if (python.empty())
    return;
  const std::string uri = client.open(R"(func.func @f(%x: tensor<f32>) {
  %7 = stablehlo.negate %x : tensor<f32> loc("neg"("m.py":1:1))
  return
})");
  const Json found = client.query("irlens/findings", uri, {{"kinds", {"cse"}}})["findings"];
  CHECK(messageOf(found.at(0)).starts_with("%7 is never"));
}
