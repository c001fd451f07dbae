#include "tests/editor/Requests.h"

using namespace irlens::test;

namespace {

std::string firstWord(const Opened &file, const Json &range) {
  const std::string text = textAt(file.text, range);
  return text.substr(0, text.find_first_of(" (\n"));
}

/// Each as `name verdict [loop] [bytes] [target] [reason [blamed]]`.
std::vector<std::string> allocasOf(const Opened &file) {
  REQUIRE_MESSAGE(std::ranges::count(each<int>(file.client.diagnostics(file.uri), "severity"), 1) ==
                      0,
                  file.client.diagnostics(file.uri));
  std::vector<std::string> lines;
  const Json result = file.client.query("irlens/allocaHoists", file.uri);
  for (const Json &entry : result.at("allocas")) {
    std::string line = firstWord(file, entry["range"]) + " " + entry["verdict"].get<std::string>();
    if (entry["inLoop"])
      line += " loop";
    if (entry.contains("bytes"))
      line += " " + entry["bytes"].dump();
    if (entry.contains("target"))
      line += " " + firstWord(file, entry["target"]);
    if (entry.contains("reason"))
      line += " " + entry["reason"]["code"].get<std::string>();
    if (entry.contains("reason") && entry["reason"].contains("range"))
      line += " " + firstWord(file, entry["reason"]["range"]);
    lines.push_back(line);
  }
  return lines;
}

void checkAllocas(std::string_view text, const std::vector<std::string> &expected) {
  CHECK(allocasOf(Opened(inLinkedSyntax(text))) == expected);
}

} // namespace

TEST_CASE("allocas go after those that lead the entry block") {
  checkAllocas(R"(func.func @f(%n: index, %c: i1) {
  %first = memref.alloca() : memref<2x3xi16>
  %sized = memref.alloca(%n) : memref<?xi8>
  "use.it"() : () -> ()
  %second = memref.alloca() : memref<i1>
  scf.if %c {
    %four = arith.constant 4 : index
    %nested = memref.alloca(%four) : memref<?x2xf64>
    %dynamic = memref.alloca(%n) : memref<?xi8>
  }
  %late = memref.alloca() : memref<2xi24, strided<[4], offset: 1>>
  %huge = memref.alloca() : memref<4611686018427387904x8xi64>
  %boxes = memref.alloca() : memref<2xmemref<i8>>
  return
})",
               {"%first inPlace 12", "%sized inPlace", "%second inPlace 1",
                "%nested hoistable 64 \"use.it\"", "%dynamic stays dynamicSize func.func",
                "%late hoistable 24 \"use.it\"", "%huge hoistable \"use.it\"",
                "%boxes hoistable \"use.it\""});
}

TEST_CASE("sizes follow the module's data layout, edits included") {
  const Opened file(
      R"(module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<«32»> : vector<4xi64>>} {
  llvm.func @f() {
    %three = llvm.mlir.constant(3 : i32) : i32
    %a = llvm.alloca %three x !llvm.struct<(i8, ptr)> : (i32) -> !llvm.ptr
    llvm.return
  }
})");
  CHECK(allocasOf(file) == std::vector<std::string>{"%a inPlace 24"});
  file.client.change(file.uri, file.range(), "64");
  CHECK(allocasOf(file) == std::vector<std::string>{"%a inPlace 48"});
}

TEST_CASE("sizes follow a layout string, and are unknown where the target would decide") {
  const Opened file(R"(module attributes {llvm.data_layout = "«e-i64:64-f80:128»"} {
  llvm.func @f() {
    %two = llvm.mlir.constant(2 : i32) : i32
    %a = llvm.alloca %two x !llvm.struct<(i32, f80, i32)> : (i32) -> !llvm.ptr
    llvm.return
  }
})");
  CHECK(allocasOf(file) == std::vector<std::string>{"%a inPlace 96"});
  file.client.change(file.uri, file.range(), "");
  CHECK(allocasOf(file) == std::vector<std::string>{"%a inPlace"});
}

TEST_CASE("an alloca never leaves a parallel region") {
  checkAllocas(R"(func.func @f(%n: index, %i: i32) {
  scf.parallel (%p) = (%n) to (%n) step (%n) {
    scf.for %q = %n to %n step %n {
      %a = memref.alloca() : memref<i8>
    }
  }
  affine.parallel (%p) = (0) to (4) {
    %b = memref.alloca() : memref<i8>
  }
  gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%u, %v, %w) in (%bx = %n, %by = %n, %bz = %n) {
    %c = memref.alloca() : memref<i8>
    gpu.terminator
  }
  omp.parallel {
    %d = memref.alloca() : memref<i8>
    omp.wsloop {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        %e = memref.alloca() : memref<i8>
        omp.yield
      }
    }
    omp.simd {
      omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {
        %g = memref.alloca() : memref<i8>
        omp.yield
      }
    }
    omp.terminator
  }
  "some.region"() ({
    %h = memref.alloca() : memref<i8>
  }) : () -> ()
  return
})",
               {"%a stays loop 1 parallelRegion scf.parallel",
                "%b stays loop 1 parallelRegion affine.parallel",
                "%c stays 1 parallelRegion gpu.launch", "%d inPlace 1",
                "%e hoistable loop 1 omp.wsloop", "%g stays loop 1 parallelRegion omp.simd",
                "%h stays 1 unregisteredParent \"some.region\""});
}

TEST_CASE(
    "an address that a structured loop carries, stores or gives to a task outlives its iteration") {
  checkAllocas(R"(func.func private @use(memref<4xi8>)
func.func @f(%n: index, %c: i1, %init: memref<?xi8>, %box: memref<memref<4xi8>>) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%m = %init, %s = %n) -> (memref<?xi8>, index) {
    %carried = memref.alloca() : memref<4xi8>
    %stored = memref.alloca() : memref<4xi8>
    %local = memref.alloca() : memref<4xi8>
    %lent = memref.alloca() : memref<4xi8>
    omp.task {
      func.call @use(%lent) : (memref<4xi8>) -> ()
      omp.terminator
    }
    %view = memref.cast %carried : memref<4xi8> to memref<?xi8>
    %either = arith.select %c, %view, %m : memref<?xi8>
    memref.store %stored, %box[] : memref<memref<4xi8>>
    %same = scf.if %c -> memref<4xi8> {
      scf.yield %local : memref<4xi8>
    } else {
      scf.yield %local : memref<4xi8>
    }
    func.call @use(%same) : (memref<4xi8>) -> ()
    %size = memref.dim %local, %n : memref<4xi8>
    scf.yield %either, %size : memref<?xi8>, index
  }
  return
})",
               {"%carried stays loop 4 outlivesIteration scf.yield",
                "%stored stays loop 4 outlivesIteration memref.store",
                "%local hoistable loop 4 %r:2", "%lent stays loop 4 outlivesIteration func.call"});
}

TEST_CASE("loops of branches, variables and callees, edits included") {
  const Opened file(R"(llvm.func @keep(%p: !llvm.ptr, %list: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %spill = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %p, %spill : !llvm.ptr, !llvm.ptr
  %q = llvm.load %spill : !llvm.ptr -> !llvm.ptr
  llvm.store «%q, %list» : !llvm.ptr, !llvm.ptr
  llvm.return
}
llvm.func @f(%c: i1, %list: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%list : !llvm.ptr)
^loop(%previous: !llvm.ptr):
  %carried = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %kept = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %passed = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @keep(%kept, %passed) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.br ^latch(%passed : !llvm.ptr)
^latch(%same: !llvm.ptr):
  %field = llvm.getelementptr %carried[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.cond_br %c, ^loop(%field : !llvm.ptr), ^done
^done:
  %after = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.return
})");
  std::vector<std::string> expected = {
      "%spill inPlace", "%carried stays loop 4 outlivesIteration llvm.cond_br",
      "%kept stays loop 4 outlivesIteration llvm.call", "%passed hoistable loop 4 llvm.br",
      "%after hoistable 4 llvm.br"};
  CHECK(allocasOf(file) == expected);
  file.client.change(file.uri, file.range(), "%list, %q");
  expected[2] = "%kept hoistable loop 4 llvm.br";
  expected[3] = "%passed stays loop 4 outlivesIteration llvm.call";
  CHECK(allocasOf(file) == expected);
}

TEST_CASE("a callee is trusted with an address only on proof") {
  checkAllocas(R"(llvm.func @external(!llvm.ptr)
llvm.func @promises(!llvm.ptr {llvm.nocapture})
llvm.func @number(%p: !llvm.ptr) -> i64 {
  %n = llvm.ptrtoint %p : !llvm.ptr to i64
  llvm.return %n : i64
}
llvm.func @variadic(%n: i32, ...) {
  llvm.return
}
llvm.func @f(%c: i1, %callback: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop
^loop:
  %given = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %lent = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %counted = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %extra = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %indirect = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %marked = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %sometimes = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %unstarted = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  %top = llvm.intr.stacksave : !llvm.ptr
  %restored = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %marked : !llvm.ptr
  llvm.intr.lifetime.start %sometimes : !llvm.ptr
  llvm.call @external(%given) : (!llvm.ptr) -> ()
  llvm.call @promises(%lent) : (!llvm.ptr) -> ()
  %n = llvm.call @number(%counted) : (!llvm.ptr) -> i64
  llvm.call @variadic(%one, %extra) vararg(!llvm.func<void (i32, ...)>) : (i32, !llvm.ptr) -> ()
  llvm.call %callback(%indirect) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.call @external(%marked) : (!llvm.ptr) -> ()
  llvm.call @external(%sometimes) : (!llvm.ptr) -> ()
  llvm.call @external(%restored) : (!llvm.ptr) -> ()
  llvm.intr.lifetime.end %marked : !llvm.ptr
  llvm.intr.lifetime.end %unstarted : !llvm.ptr
  llvm.intr.stackrestore %top : !llvm.ptr
  llvm.cond_br %c, ^loop, ^latch
^latch:
  llvm.intr.lifetime.end %sometimes : !llvm.ptr
  llvm.br ^loop
})",
               {"%given stays loop 1 outlivesIteration llvm.call", "%lent hoistable loop 1 llvm.br",
                "%counted stays loop 1 outlivesIteration %n",
                "%extra stays loop 1 outlivesIteration llvm.call",
                "%indirect stays loop 1 outlivesIteration llvm.call",
                "%marked hoistable loop 1 llvm.br",
                "%sometimes stays loop 1 outlivesIteration llvm.call",
                "%unstarted stays loop 1 lifetimeEnds llvm.intr.lifetime.end",
                "%restored hoistable loop 1 llvm.br"});
}

TEST_CASE("a scope that ends with the iteration frees what a callee may keep") {
  checkAllocas(R"(func.func private @external(memref<i8>)
func.func private @keeps(%m: memref<i8>, %box: memref<memref<i8>>) {
  memref.store %m, %box[] : memref<memref<i8>>
  return
}
func.func @f(%c: i1, %n: index, %box: memref<memref<i8>>) {
  scf.for %i = %n to %n step %n {
    %seen = memref.alloca() : memref<i8>
    func.call @keeps(%seen, %box) : (memref<i8>, memref<memref<i8>>) -> ()
  }
  cf.br ^loop
^loop:
  %bare = memref.alloca() : memref<i8>
  func.call @external(%bare) : (memref<i8>) -> ()
  memref.alloca_scope {
    %scoped = memref.alloca() : memref<i8>
    func.call @keeps(%scoped, %box) : (memref<i8>, memref<memref<i8>>) -> ()
  }
  cf.br ^loop
})",
               {"%seen stays loop 1 outlivesIteration func.call",
                "%bare stays loop 1 outlivesIteration func.call",
                "%scoped hoistable loop 1 scf.for"});
}

TEST_CASE("hoisting adds little to the frame of a function that may recurse") {
  const auto function = [](const std::string &header, const std::string &bytes,
                           const std::string &callee) {
    return "func.func " + header + "(%c: i1) {\n  scf.if %c {\n" +
           "    %small = memref.alloca() : memref<8xi8>\n    %large = memref.alloca() : memref<" +
           bytes + "xi8>\n    func.call " + callee + "(%c) : (i1) -> ()\n  }\n  return\n}\n";
  };
  const auto check = [](const std::string &text, const std::string &large) {
    checkAllocas(text + "func.func private @external(i1)\n", {"%small hoistable 8 scf.if", large});
  };
  const std::string back = "func.func private @back(%c: i1) {\n"
                           "  call @f(%c) : (i1) -> ()\n  return\n}\n";
  const std::string leaf = "func.func private @leaf(%c: i1) {\n  return\n}\n";
  const std::string pointer = "func.func @main() -> ((i1) -> ()) {\n"
                              "  %f = constant @f : (i1) -> ()\n  return %f : (i1) -> ()\n}\n";
  check(function("@f", "1000", "@f"), "%large stays 1000 recursion func.call");
  check(function("@f", "1000", "@back") + back, "%large stays 1000 recursion func.call");
  check(function("private @f", "1000", "@external") + pointer,
        "%large stays 1000 recursion func.call");
  check(function("@f", "1000", "@external"), "%large hoistable 1000 scf.if");
  check(function("@f", "9000", "@external"), "%large stays 9000 recursion func.call");
  check(function("private @f", "9000", "@external"), "%large hoistable 9000 scf.if");
  check(function("@f", "9000", "@leaf") + leaf, "%large hoistable 9000 scf.if");
  check(function("@f", "9000000", "@leaf") + leaf, "%large stays 9000000 tooLarge");
  checkAllocas(function("@f", "250", "@f"),
               {"%small stays 8 recursion func.call", "%large stays 250 recursion func.call"});
}

TEST_CASE("the frame grows by alignment, and by an alloca that comes only after a call") {
  checkAllocas(R"(func.func private @external()
func.func @f(%c: i1) {
  scf.if %c {
    %aligned = memref.alloca() {alignment = 8192} : memref<i8>
    %rare = memref.alloca() : memref<1000xi8>
  }
  %early = memref.alloca() : memref<9000xi8>
  call @external() : () -> ()
  %late = memref.alloca() : memref<9000xi8>
  return
})",
               {"%aligned stays 1 recursion call", "%rare stays 1000 recursion call",
                "%early hoistable 9000 scf.if", "%late stays 9000 recursion call"});
}

TEST_CASE("a vector of any rank has the size of its rows") {
  checkAllocas(R"(func.func @f() {
  %tiles = memref.alloca() : memref<2xvector<3x4xf32>>
  %masks = memref.alloca() : memref<vector<2x8xi1>>
  %single = memref.alloca() : memref<2xvector<f32>>
  return
})",
               {"%tiles inPlace 96", "%masks inPlace 2", "%single inPlace 8"});
}

TEST_CASE("FIR and CIR in generic form") {
  checkAllocas(R"(func.func @fortran(%n: index) {
  %ten = arith.constant 10 : index
  "fir.do_loop"(%n, %n, %n) ({
  ^bb0(%i: index):
    %a = "fir.alloca"(%ten) <{in_type = !fir.array<3x?xf64>}> : (index) -> !fir.ref<!fir.array<3x?xf64>>
    %b = "fir.alloca"() <{in_type = !fir.char<1,7>, pinned}> : () -> !fir.ref<!fir.char<1,7>>
    "fir.store"(%i, %a) : (index, !fir.ref<!fir.array<3x?xf64>>) -> ()
    "fir.result"() : () -> ()
  }) : (index, index, index) -> ()
  return
}
"cir.func"() <{sym_name = "c"}> ({
  %outer = "cir.alloca"() <{allocaType = !cir.ptr<i8>}> : () -> !cir.ptr<!cir.ptr<i8>>
  "cir.while"() ({
    "cir.yield"() : () -> ()
  }, {
    %x = "cir.alloca"() <{allocaType = !cir.array<!cir.int<s, 32> x 5>}> : () -> !cir.ptr<i32>
    %y = "cir.alloca"() <{allocaType = !cir.bool}> : () -> !cir.ptr<i8>
    "cir.store"(%y, %outer) : (!cir.ptr<i8>, !cir.ptr<!cir.ptr<i8>>) -> ()
    "cir.yield"() : () -> ()
  }) : () -> ()
  "cir.return"() : () -> ()
}) : () -> ()
)",
               {"%a hoistable loop 240 \"fir.do_loop\"", "%b stays loop 7 pinned",
                "%outer inPlace 8", "%x hoistable loop 20 \"cir.while\"",
                "%y stays loop 1 outlivesIteration \"cir.store\""});
}

TEST_CASE("a dynamic alloca in a loop is a warning, unless a scope frees it") {
  const Opened file(R"(func.func @f(%n: index) {
  scf.for %i = %n to %n step %n {
    %grows = ‸memref.alloca(%i) : memref<?xi8>
    memref.alloca_scope {
      %scoped = memref.alloca(%i) : memref<?xi8>
    }
  }
  return
})");
  const Json findings = file.client.query("irlens/findings", file.uri, {{"kinds", {"alloca"}}});
  CHECK(each<std::string>(findings["findings"], "importance") ==
        std::vector<std::string>{"warning", "remark"});
  CHECK(contains(file.at("hover", file.point())["contents"]["value"].get<std::string>(),
                 "can grow with every iteration"));
  CHECK(contains(runIrlens({"check", "-"}, {.input = file.text}).out, "warning: %grows"));
}
