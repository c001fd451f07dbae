#include "tests/support/Shapes.h"

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>
#include <vector>

namespace irlens::test {
namespace {

using std::string;
using std::to_string;

/// `pattern` with `$0`, `$1` and so on replaced by `values`.
string fill(std::string_view pattern, const std::vector<string> &values) {
  string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$')
      text += values.at(pattern[++i] - '0');
    else
      text += pattern[i];
  }
  return text;
}

/// `pattern` once for each number below `count`, which is `$0`. `$1` is the next, and `$2` `count`.
string repeat(int count, std::string_view pattern) {
  string text;
  for (int i = 0; i < count; ++i)
    text += fill(pattern, {to_string(i), to_string(i + 1), to_string(count)});
  return text;
}

string withSize(int size, std::string_view pattern) { return fill(pattern, {to_string(size)}); }

string switchCases(int count) {
  string cases = repeat(count, "    $0: ^c$0,\n");
  return cases.erase(cases.size() - 2, 1) + "  ]\n";
}

string megabyteOfHex(std::mt19937 &random) {
  string digits(std::size_t{1} << 20, '0');
  std::ranges::generate(digits, [&] { return "0123456789ABCDEF"[random() % 16]; });
  return digits;
}

string ops(int n) {
  const std::array<string, 3> kinds{"addi", "muli", "xori"};
  string text = "func.func @f(%a: i32, %b: i32) -> i32 {\n  %v0 = arith.addi %a, %b : i32\n";
  for (int i = 1; i < n; ++i)
    text += fill("  %v$0 = arith.$1 %v$2, %$3 : i32\n",
                 {to_string(i), kinds.at(i % 3), to_string(i - 1), i % 2 == 0 ? "a" : "b"});
  return text + withSize(n - 1, "  return %v$0 : i32\n}\n");
}

/// An unrolled kernel.
string memops(int n) {
  const string type = withSize(n, "memref<$0xf32>");
  return fill("func.func @f(%a: $0, %b: $0) {\n", {type}) +
         repeat(n / 4,
                "  %c$0 = arith.constant $0 : index\n  %l$0 = memref.load %a[%c$0] : " + type +
                    "\n  %s$0 = arith.addf %l$0, %l$0 : f32\n"
                    "  memref.store %s$0, %b[%c$0] : " +
                    type + "\n") +
         "  return\n}\n";
}

string tiny(int n) {
  return repeat(n, "func.func @f$0(%a: i32) -> i32 {\n"
                   "  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n");
}

string link(int number, int callee, bool isPublic) {
  return fill("func.func $0@f$1(%a: i32) -> i32 {\n  %0 = func.call @f$2(%a) : (i32) -> i32\n"
              "  %1 = arith.muli %0, %a : i32\n  return %1 : i32\n}\n",
              {isPublic ? "" : "private ", to_string(number), to_string(callee)});
}

string chain(int n) {
  string text = "func.func private @f0(%a: i32) -> i32 {\n"
                "  %0 = arith.muli %a, %a : i32\n  return %0 : i32\n}\n";
  for (int i = 1; i < n; ++i)
    text += link(i, i - 1, i == n - 1);
  return text;
}

string scc(int n) {
  string text;
  for (int i = 0; i < n; ++i)
    text += link(i, (i + 1) % n, i == 0);
  return text;
}

/// Pairs of functions that call each other. Each pair also calls the one before.
string cycles(int n) {
  return "func.func private @a0()\n" +
         repeat(n, "func.func private @a$1() {\n  call @b$1() : () -> ()\n"
                   "  call @a$0() : () -> ()\n  return\n}\n"
                   "func.func private @b$1() attributes {no_inline} {\n"
                   "  call @a$1() : () -> ()\n  return\n}\n") +
         withSize(n, "func.func @main() {\n  call @b$0() : () -> ()\n  return\n}\n");
}

/// A model's main function, which calls outlined kernels.
string fanout(int n) {
  return repeat(n, "func.func private @k$0(%a: i32) -> i32 {\n"
                   "  %0 = arith.muli %a, %a : i32\n  return %0 : i32\n}\n") +
         "func.func @main(%v0: i32) -> i32 {\n" +
         repeat(n, "  %v$1 = func.call @k$0(%v$0) : (i32) -> i32\n") +
         withSize(n, "  return %v$0 : i32\n}\n");
}

string blocks(int n) {
  return "func.func @f(%c: i1, %m: memref<i32>, %a: i32) {\n  cf.br ^b0\n" +
         repeat(n, "^b$0:\n  %l$0 = memref.load %m[] : memref<i32>\n"
                   "  %k$0 = arith.cmpi slt, %l$0, %a : i32\n"
                   "  memref.store %a, %m[] : memref<i32>\n  cf.cond_br %k$0, ^b$1, ^exit\n") +
         withSize(n, "^b$0:\n  cf.br ^exit\n^exit:\n  return\n}\n");
}

string wideSwitch(int n) {
  string text = "llvm.func @f(%x: i32, %p: !llvm.ptr) -> i32 {\n  llvm.switch %x : i32, ^exit [\n" +
                switchCases(n);
  for (int i = 0; i < n; ++i)
    text += fill("^c$0:\n  %k$0 = llvm.mlir.constant($1 : i32) : i32\n"
                 "  llvm.store %k$0, %p : i32, !llvm.ptr\n  llvm.br ^exit\n",
                 {to_string(i), to_string(i * 7)});
  return text + "^exit:\n  %r = llvm.load %p : !llvm.ptr -> i32\n  llvm.return %r : i32\n}\n";
}

string loads(int n) {
  return withSize(n, "func.func @f(%m: memref<$0xi32>, %v0: i32) {\n") +
         repeat(n, "  %c$0 = arith.constant $0 : index\n"
                   "  %l$0 = memref.load %m[%c$0] : memref<$2xi32>\n"
                   "  %v$1 = arith.addi %v$0, %l$0 : i32\n") +
         withSize(n, "  memref.store %v$0, %m[%c0] : memref<$0xi32>\n  return\n}\n");
}

/// A bufferized model.
string allocs(int n) {
  return "func.func @f(%m0: memref<8xf32>) -> memref<8xf32> {\n" +
         repeat(n, "  %m$1 = memref.alloc() : memref<8xf32>\n  affine.for %i = 0 to 8 {\n"
                   "    %x = affine.load %m$0[%i] : memref<8xf32>\n"
                   "    %y = arith.addf %x, %x : f32\n"
                   "    affine.store %y, %m$1[%i] : memref<8xf32>\n  }\n") +
         withSize(n, "  return %m$0 : memref<8xf32>\n}\n");
}

string nest(int n) {
  return "func.func @f(%c: i1, %m: memref<i32>, %a: i32) {\n" +
         repeat(n, "%l$0 = memref.load %m[] : memref<i32>\n"
                   "memref.store %l$0, %m[] : memref<i32>\nscf.if %c {\n") +
         repeat(n, "}\n") + "return\n}\n";
}

/// A location alias for each op, as torch-mlir prints.
string locfn(int n) {
  return "func.func @f(%v0: i32) -> i32 {\n" +
         repeat(n, "  %v$1 = arith.addi %v$0, %v$0 : i32 loc(#loc$0)\n") +
         withSize(n, "  return %v$0 : i32\n}\n") + repeat(n, "#loc$0 = loc(\"m.py\":$1:1)\n");
}

/// A function that adds up `weights`.
string model(const std::vector<string> &weights) {
  const string type = "tensor<131072xf32>";
  string text = fill("func.func @main(%v0: $0) -> $0 {\n", {type});
  for (std::size_t i = 0; i < weights.size(); ++i)
    text += fill("  %c$0 = arith.constant $2 : $3\n  %v$1 = arith.addf %v$0, %c$0 : $3\n",
                 {to_string(i), to_string(i + 1), weights[i], type});
  return text + fill("  return %v$0 : $1\n}\n", {to_string(weights.size()), type});
}

string hexm(int megabytes) {
  std::mt19937 random(megabytes);
  std::vector<string> weights(megabytes);
  std::ranges::generate(weights, [&] { return "dense<\"0x" + megabyteOfHex(random) + "\">"; });
  return model(weights);
}

string resm(int megabytes) {
  std::mt19937 random(megabytes);
  std::vector<string> weights;
  string resources;
  for (int i = 0; i < megabytes; ++i) {
    weights.push_back(withSize(i, "dense_resource<w$0>"));
    resources += fill("$0      w$1: \"0x04000000$2\"",
                      {i == 0 ? "" : ",\n", to_string(i), megabyteOfHex(random)});
  }
  return "module {\n" + model(weights) + "}\n{-#\n  dialect_resources: {\n    builtin: {\n" +
         resources + "\n    }\n  }\n#-}\n";
}

/// Dumps of about 100 KB each.
string dumps(int n) {
  const string body = repeat(20, "    %l$0 = memref.load %m[] : memref<i32>\n"
                                 "    %v$1 = arith.addi %v$0, %l$0 : i32\n"
                                 "    memref.store %v$1, %m[] : memref<i32>\n");
  string dump = "// -----// IR Dump After Canonicalizer (canonicalize) //----- //\nmodule {\n";
  for (int k = 0; k < 40; ++k)
    dump += withSize(k, "  func.func @f$0(%m: memref<i32>, %v0: i32) -> i32 {\n") + body +
            (k % 4 == 0 ? "    return %v20 : i32\n  }\n"
                        : withSize(k - 1, "    %r = func.call @f$0(%m, %v20) : (memref<i32>, i32) "
                                          "-> i32\n    return %r : i32\n  }\n"));
  return repeat(n, dump + "}\n\n\n");
}

string chunks(int n) {
  return repeat(n, "func.func @f(%a: i32) -> i32 {\n"
                   "  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n// -----\n");
}

/// Variables that are stored at the top and read at the bottom, with as many diamonds between.
string manyvars(int n) {
  return "func.func private @ext()\nfunc.func @f(%c: i1, %v0: i32) -> i32 {\n" +
         repeat(n, "  %m$0 = memref.alloca() : memref<i32>\n"
                   "  memref.store %v0, %m$0[] : memref<i32>\n") +
         "  cf.br ^b0\n" +
         repeat(n, "^b$0:\n  cf.cond_br %c, ^t$0, ^b$1\n"
                   "^t$0:\n  func.call @ext() : () -> ()\n  cf.br ^b$1\n") +
         withSize(n, "^b$0:\n") +
         repeat(n, "  %l$0 = memref.load %m$0[] : memref<i32>\n"
                   "  %v$1 = arith.addi %v$0, %l$0 : i32\n") +
         withSize(n, "  return %v$0 : i32\n}\n");
}

/// A switch in a loop, each case with a variable of its own.
string interp(int n) {
  return "llvm.func @g(!llvm.ptr)\nllvm.func @f(%p: !llvm.ptr) {\n"
         "  %one = llvm.mlir.constant(1 : i32) : i32\n" +
         repeat(n, "  %m$0 = llvm.alloca %one x i32 : (i32) -> !llvm.ptr\n") +
         "  llvm.br ^head\n^head:\n  %x = llvm.load %p : !llvm.ptr -> i32\n"
         "  llvm.switch %x : i32, ^exit [\n" +
         switchCases(n) +
         repeat(n, "^c$0:\n  llvm.store %x, %m$0 : i32, !llvm.ptr\n"
                   "  %l$0 = llvm.load %m$0 : !llvm.ptr -> i32\n"
                   "  llvm.store %l$0, %p : i32, !llvm.ptr\n  llvm.br ^head\n") +
         "^exit:\n  llvm.return\n}\n";
}

/// A parser: each function calls three others under a condition.
string randscc(int n) {
  std::mt19937 random(n);
  const auto any = [&] { return static_cast<int>(random() % n); };
  string text;
  for (int i = 0; i < n; ++i) {
    text += fill("func.func $0@f$1(%c: i1, %m: memref<i32>) {\n"
                 "  %l = memref.load %m[] : memref<i32>\n  scf.if %c {\n",
                 {i == 0 ? "" : "private ", to_string(i)});
    for (const int callee : {(i + 1) % n, any(), any()})
      text += withSize(callee, "    func.call @f$0(%c, %m) : (i1, memref<i32>) -> ()\n");
    text += "  }\n  memref.store %l, %m[] : memref<i32>\n  return\n}\n";
  }
  return text;
}

/// An ordinary program: each function calls two earlier ones.
string dag(int n) {
  std::mt19937 random(n);
  string text;
  for (int i = 0; i < n; ++i) {
    text += withSize(i, "func.func @f$0(%m: memref<i32>) {\n"
                        "  %l = memref.load %m[] : memref<i32>\n");
    for (int call = 0; i > 0 && call < 2; ++call)
      text +=
          withSize(static_cast<int>(random() % i), "  func.call @f$0(%m) : (memref<i32>) -> ()\n");
    text += "  %s = arith.addi %l, %l : i32\n  memref.store %s, %m[] : memref<i32>\n  return\n}\n";
  }
  return text;
}

} // namespace

std::span<const Shape> shapes() {
  static const std::vector<Shape> all = {
      {"ops", ops, 20000},
      {"memops", memops, 20000},
      {"tiny", tiny, 5000},
      {"chain", chain, 400, true},
      {"scc", scc, 200, true},
      {"cycles", cycles, 500, true},
      {"fanout", fanout, 1500, true},
      {"blocks", blocks, 5000},
      {"switch", wideSwitch, 5000},
      {"loads", loads, 5000},
      {"allocs", allocs, 3000},
      // Ten times this is just within the limit on nesting.
      {"nest", nest, 99},
      {"locfn", locfn, 10000},
      {"hexm", hexm, 15},
      {"resm", resm, 15},
      {"log", dumps, 10},
      {"chunks", chunks, 2000},
      {"manyvars", manyvars, 2000, true},
      {"interp", interp, 2000},
      {"randscc", randscc, 200, true},
      {"dag", dag, 150, true},
  };
  return all;
}

const Shape &shapeNamed(std::string_view name) {
  const auto found = std::ranges::find(shapes(), name, &Shape::name);
  if (found == shapes().end())
    throw std::invalid_argument(string(name) + " is not one of the shapes");
  return *found;
}

} // namespace irlens::test
