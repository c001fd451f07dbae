#include "server/diff/Diff.h"
#include "tests/support/Test.h"

#include <random>

namespace irlens::test {
namespace {

using Lines = std::vector<std::string>;

/// Such as `+3`, `-4`, `2>5` or `moved 2>5`.
Lines changesOf(const std::string &before, const std::string &after) {
  Lines lines;
  for (const protocol::DiffChange &change : diff::compare(before, after).changes) {
    if (change.kind == protocol::ChangeKind::added)
      lines.push_back("+" + std::to_string(*change.after));
    else if (change.kind == protocol::ChangeKind::removed)
      lines.push_back("-" + std::to_string(*change.before));
    else
      lines.push_back((change.moved ? "moved " : "") + std::to_string(*change.before) + ">" +
                      std::to_string(*change.after));
  }
  return lines;
}

std::string printed(const std::string &text, const CommandLine &flags = {}) {
  const Outcome outcome = runMlirOpt(flags, text);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

std::string function(const std::string &body) {
  return "func.func @f(%a: i32, %b: i32, %c: i1, %m: memref<i32>, %n: index) {\n" + body +
         "  return\n}\n";
}

TEST_CASE("names, aliases, locations, comments and the outer module are no change") {
  const std::string written = R"(#shift = affine_map<(d0) -> (d0 + 1)>
!buffer = memref<4xf32, #shift>
func.func private @pair(!buffer) -> (i32, i32)
func.func @f(%buffer: !buffer, %flag: i1) -> i32 {
  %low, %high = func.call @pair(%buffer) : (!buffer) -> (i32, i32) // both
  cf.cond_br %flag, ^yes, ^done(%low : i32)
^yes:
  cf.br ^done(%high : i32)
^done(%result: i32):
  return %result : i32 loc("x.c":1:2)
})";
  for (const char *flag : {"-mlir-print-debuginfo", "-mlir-print-local-scope"})
    CHECK(changesOf(written, printed(written, {flag})) == Lines{});
  std::string other = written;
  other.replace(other.find("(%high :"), 6, "(%low");
  CHECK(changesOf(written, other) == Lines{"8>8"});
  other = written;
  other.replace(other.find("+ 1"), 3, "+ 2");
  CHECK(changesOf(written, other) == Lines{"3>3", "4>4", "5>5"});
}

TEST_CASE("nor is the location of a loop's variable") {
  const std::string loops = printed(function(
      "affine.for %i = 0 to 4 { %x = arith.addi %i, %i : index }\naffine.for %i = 0 to 4 {}\n"));
  CHECK(changesOf(loops, printed(loops, {"-mlir-print-debuginfo", "-mlir-print-unique-ssa-ids"})) ==
        Lines{});
}

TEST_CASE("one op added above 3,000 others is one change") {
  std::string chain = "  %v0 = arith.addi %a, %a : i32\n";
  for (int index = 0; index < 1000; ++index) {
    const std::string n = std::to_string(index);
    const std::string next = "%v" + std::to_string(index + 1);
    chain += "  %l" + n + " = memref.load %m[] : memref<i32>\n  " + next + " = arith.addi %v" + n +
             ", %l" + n + " : i32\n  memref.store " + next + ", %m[] : memref<i32>\n";
  }
  const std::string before = printed(function(chain));
  for (const std::string added :
       {"  %x = arith.muli %a, %b : i32\n", "  %x = memref.load %m[] : memref<i32>\n",
        "  %x = arith.addi %a, %a : i32\n"}) {
    const std::string after = printed(function(added + chain));
    CHECK(changesOf(before, after) == Lines{"+3"});
    CHECK(changesOf(after, before) == Lines{"-3"});
  }
}

TEST_CASE("as many changes are found as unused ops were added at random") {
  std::mt19937 random(seed());
  for (int round = 0; round < scaled(30); ++round) {
    std::string before = "  %v0 = arith.addi %a, %b : i32\n";
    std::string after = before;
    std::size_t added = 0;
    for (unsigned index = 1; index < 200; ++index) {
      const auto op = [&](const std::string &name) {
        return "  %" + name + std::to_string(index) + " = arith.addi %v" +
               std::to_string(index - 1) + ", %v" + std::to_string(random() % index) + " : i32\n";
      };
      const bool adds = random() % 20 == 0;
      added += adds ? 1 : 0;
      const std::string kept = op("v");
      before += kept;
      after += (adds ? op("x") : "") + kept;
    }
    CHECK(changesOf(function(before), function(after)).size() == added);
  }
}

TEST_CASE("a shape or a layout that changed on many lines is said once") {
  const auto text = [](const std::string &layout, const std::string &shape) {
    std::string body = "#blocked = #ttg.blocked<{warps = [" + layout + "]}>\ntt.func @f() {\n";
    for (int index = 0; index < 500; ++index)
      body += "  %" + std::to_string(index) + " = tt.make {n = " + std::to_string(index) +
              "} : tensor<" + (index % 2 == 0 ? shape : "2") + "xf32, #blocked>\n";
    return body + "}\n";
  };
  const auto layout = diff::compare(text("4", "8"), text("2", "8")).changes;
  REQUIRE(layout.size() == 1);
  CHECK(layout[0].afterText == "#ttg.blocked<{warps = [2]}>");
  CHECK(layout[0].lines->size() == 500);
  const auto shape = diff::compare(text("4", "8"), text("4", "16")).changes;
  REQUIRE(shape.size() == 1);
  CHECK(shape[0].afterText == "tensor<16xf32, #blocked>");
  CHECK(shape[0].lines->size() == 250);
}

TEST_CASE("an op that moves is one change, and its users are none") {
  const std::string op = "  %x = arith.muli %a, %b : i32\n";
  const std::string loop = "  scf.for %i = %n to %n step %n {\n";
  const std::string rest = "  memref.store %x, %m[] : memref<i32>\n  }\n";
  CHECK(changesOf(function(loop + op + rest), function(op + loop + rest)) == Lines{"moved 3>2"});
  const std::string store = "  memref.store %a, %m[] : memref<i32>\n";
  CHECK(changesOf(function("  scf.if %c {\n" + store + "  } else {\n  }\n"),
                  function("  scf.if %c {\n  } else {\n" + store + "  }\n")) == Lines{"moved 3>4"});
}

TEST_CASE("an edit to one of two equal computations is one change") {
  const auto text = [](const std::string &flag) {
    return function("  %0 = arith.muli %a, %b " + flag +
                    ": i32\n  %1 = arith.addi %0, %0 : i32\n  %2 = arith.subi %a, %1 : i32\n"
                    "  %3 = arith.muli %a, %b : i32\n  %4 = arith.addi %3, %3 : i32\n"
                    "  %5 = arith.ori %4, %2 : i32\n");
  };
  CHECK(changesOf(text(""), text("overflow<nsw> ")) == Lines{"2>2"});
  CHECK(changesOf(text("overflow<nsw> "), text("")) == Lines{"2>2"});
}

TEST_CASE("the users of a replaced op or a shifted argument are no change, unless they swap") {
  const auto text = [](const std::string &op, const std::string &operands) {
    return function("  %0 = " + op + " %a, %a : i32\n  %1 = " + op + " %b, %b : i32\n" +
                    "  %2 = arith.subi " + operands + " : i32\n");
  };
  const std::string before = text("arith.addi", "%0, %1");
  CHECK(changesOf(before, text("arith.muli", "%0, %1")) == Lines{"-2", "-3", "+2", "+3"});
  CHECK(changesOf(before, text("arith.muli", "%1, %0")).back() == "4>4");
  const auto widened = [](std::string narrow) { return narrow.insert(13, "%x: f32, "); };
  CHECK(changesOf(before, widened(before)) == Lines{"1>1"});
  CHECK(changesOf(before, widened(text("arith.addi", "%1, %0"))) == Lines{"1>1", "4>4"});
}

TEST_CASE("distinct attributes may be renumbered, but not exchanged") {
  const auto text = [](int first, int second, const std::string &last) {
    return "#a = #x.scope<distinct[" + std::to_string(first) + "]<>>\n#b = #x.scope<distinct[" +
           std::to_string(second) + "]<>>\nx.load {s = #a}\nx.store {s = #a}\nx.call {s = " + last +
           "}\n";
  };
  CHECK(changesOf(text(0, 1, "#b"), text(7, 3, "#b")) == Lines{});
  CHECK(changesOf(text(0, 1, "#b"), text(0, 1, "#a")) == Lines{"5>5"});
  CHECK(changesOf(text(0, 1, "#a"), text(0, 1, "#b")) == Lines{"5>5"});
}

TEST_CASE("an alias may stand for the element of a shape") {
  const std::string aliased = "!t = f32\nfunc.func private @f(tensor<4x?x8x!t>)\n";
  CHECK(changesOf(aliased, printed(aliased)) == Lines{});
  CHECK(changesOf(aliased, "func.func private @f(tensor<4x?x9xf32>)") == Lines{"2>1"});
}

TEST_CASE("an attribute may be printed without its name, but another name is a change") {
  const auto text = [](const std::string &layout) {
    return "#l = #x.layout<1>\nfunc.func private @f(!x.t<" + layout + ">)\n";
  };
  CHECK(changesOf(text("#l"), text("<1>")) == Lines{});
  CHECK(changesOf(text("#l"), text("<2>")) == Lines{"2>2"});
  CHECK(changesOf(text("#l"), text("#x.other<1>")) == Lines{"2>2"});
}

TEST_CASE("ops are counted under their full names") {
  CHECK(diff::countOps("module {\n" + function("  call @g() : () -> ()\n") + "}") ==
        protocol::OpCounts{{"func.call", 1}, {"func.func", 1}, {"func.return", 1}});
  CHECK(diff::describeCounts({{"a.x", 1}, {"a.y", -3}, {"a.z", 1}}, 2) ==
        "-3 a.y, +1 a.x and 1 more");
}

TEST_CASE("irlens diff exits as diff does") {
  const TempFolder folder;
  const std::string before = folder.write("a.mlir", function("  %x = arith.muli %a, %b : i32\n"));
  CHECK(runIrlens({"diff", before, "-"}, {.input = printed(readFile(before))}).status == 0);
  const Outcome differs = runIrlens({"diff", before, "-"}, {.input = function("")});
  CHECK(differs.status == 1);
  CHECK(differs.out == "1 change: -1 arith.muli\nIn @f:\n- 2  %x = arith.muli %a, %b : i32\n");
  CHECK(runIrlens({"diff", before, before + ".missing"}).status == 2);
}

} // namespace
} // namespace irlens::test
