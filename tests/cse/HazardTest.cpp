#include "tests/cse/Actions.h"

using namespace irlens::test;

namespace {

/// The hazard of each op that CSE erases, or `safe`. Only the safe ones may have an action.
void checkHazards(std::string_view text, const std::vector<std::string> &expected) {
  const Opened file(inLinkedSyntax(text));
  REQUIRE_MESSAGE(file.client.diagnostics(file.uri).empty(), file.client.diagnostics(file.uri));
  std::vector<std::string> hazards;
  const Json result = file.client.query("irlens/cseCandidates", file.uri);
  for (const Json &candidate : result.at("candidates")) {
    if (candidate["kind"] == "blocked")
      continue;
    hazards.push_back(candidate.contains("unsafe") ? candidate["unsafe"]["code"] : "safe");
    const Position start = candidate["range"]["start"];
    CHECK(actionsOf(file, {start, start}).empty() == candidate.contains("unsafe"));
  }
  CHECK(hazards == expected);
  if (std::ranges::count(expected, "safe") == 0)
    CHECK(afterAllFixes(file.text) == file.text);
}

} // namespace

TEST_CASE("elided constants are different data, and so is what depends on them") {
  const std::string text = R"(func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
  %gain = arith.constant dense_resource<__elided__> : tensor<64xf32>
  %shift = arith.constant dense_resource<__elided__> : tensor<64xf32>
  %left = arith.mulf %x, %gain : tensor<64xf32>
  %right = arith.mulf %x, %shift : tensor<64xf32>
  %sum = arith.addf %left, %right : tensor<64xf32>
  return %sum : tensor<64xf32>
})";
  checkHazards(text, {"elidedData", "elidedData"});
  CHECK(contains(runIrlens({"check", "-"}, {.input = text}).out,
                 "only because their data is elided"));

  checkHazards(R"(!t = tensor<4xf32>
func.func @f() -> (!t, !t, !t, !t, !t, !t, !t, !t) {
  %a = arith.constant dense_resource<__elided__> : !t
  %b = "tosa.const"() <{values = dense_resource<__elided__> : !t}> : () -> !t
  %c = "tosa.const"() <{values = dense_resource<__elided__> : !t}> : () -> !t
  %d = arith.subf %b, %c : !t
  %swapped = arith.subf %c, %b : !t
  %e = arith.negf %c : !t
  %same = arith.negf %c : !t
  %f = arith.constant dense_resource<named> : !t
  %g = arith.constant dense_resource<named> : !t
  return %a, %d, %swapped, %e, %same, %f, %g, %g : !t, !t, !t, !t, !t, !t, !t, !t
})",
               {"elidedData", "elidedData", "safe", "safe"});
}

TEST_CASE("inline assembly is not taken at its word") {
  checkHazards(R"(llvm.func @f(%p: !llvm.ptr, %v: i32) -> i32 {
  %before = llvm.load %p : !llvm.ptr -> i32
  llvm.inline_asm operand_attrs = [{elementtype = i32}, {}] "movl $1, $0", "=*m,r" %p, %v : (!llvm.ptr, i32) -> ()
  %after = llvm.load %p : !llvm.ptr -> i32
  %a = llvm.inline_asm "rdtsc", "={ax},~{dx}" : () -> i32
  %b = llvm.inline_asm "rdtsc", "={ax},~{dx}" : () -> i32
  %x = llvm.add %a, %before : i32
  %y = llvm.add %b, %after : i32
  %z = llvm.sub %x, %y : i32
  llvm.return %z : i32
})",
               {"hiddenEffects", "hiddenWrite", "hiddenEffects", "hiddenEffects"});
}

TEST_CASE("a loop that may not end is not erased, nor is what a dead op leaves of one") {
  const std::string loop = R"(func.func @f(%c: i1, %x: i8) {
  %r = scf.while (%v = %x) : (i8) -> i8 {
    scf.condition(%c) %v : i8
  } do {
  ^bb0(%w: i8):
    scf.yield %w : i8
  }
)";
  checkHazards(loop + "  return\n}\n", {"mayNotEnd"});
  CHECK(afterAllFixes(loop + "  %dead = arith.addi %r, %r : i8\n  return\n}\n") ==
        loop + "  return\n}\n");
}

TEST_CASE("OpenMP's barriers and clauses are effects") {
  checkHazards(R"(omp.declare_reduction @count : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = llvm.add %a, %b : i32
  omp.yield(%sum : i32)
}
llvm.func @f(%p: !llvm.ptr, %n: i32) {
  omp.parallel reduction(@count %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  llvm.return
})",
               {"hiddenEffects", "hiddenEffects"});
}

TEST_CASE("pure ops that each give an object of their own are not merged") {
  checkHazards(R"(!m = memref<f32>
func.func @f(%t: tensor<f32>, %n: index) -> (!m, !m, !m, !m, !async.group, !async.group) {
  %a = bufferization.to_buffer %t : tensor<f32> to !m
  %b = bufferization.to_buffer %t : tensor<f32> to !m
  %c = bufferization.to_buffer %t read_only : tensor<f32> to !m
  %d = bufferization.to_buffer %t read_only : tensor<f32> to !m
  %g = async.create_group %n : !async.group
  %h = async.create_group %n : !async.group
  return %a, %b, %c, %d, %g, %h : !m, !m, !m, !m, !async.group, !async.group
})",
               {"hiddenEffects", "safe", "hiddenEffects"});
}
