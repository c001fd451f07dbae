#include "tests/editor/Requests.h"
#include "tests/support/PrintedOps.h"

#include <random>
#include <set>

using namespace irlens::test;

namespace {

Json findingsOf(const Opened &file) {
  const Json result =
      file.client.query("irlens/findings", file.uri, {{"kinds", {"loopInvariant"}}});
  CHECK_MESSAGE(result["undecided"].empty(), result["undecided"]);
  return result["findings"];
}

/// Each as `name label`.
std::vector<std::string> labelsOf(std::string_view text) {
  const Opened file(text);
  std::vector<std::string> labels;
  for (const Json &finding : findingsOf(file)) {
    const std::string op = textAt(file.text, finding["range"]);
    labels.push_back(op.substr(0, op.find(' ') + 1) + finding["label"].get<std::string>());
  }
  return labels;
}

std::string inLoop(const std::string &body) {
  return "func.func @f(%a: i32, %b: i32, %c: i1, %n: index, %m: memref<?xi32>) {\n"
         "  scf.for %i = %n to %n step %n {\n" +
         body + "\n  }\n  return\n}\nfunc.func private @g() -> i32\n";
}

/// Returns how many ops are hoisted. Each op of `text` starts on a line of its own.
std::size_t compareWithMlirOpt(const std::string &text) {
  const auto before = opsAfter({}, text);
  const auto after = opsAfter({"--loop-invariant-code-motion"}, text);
  REQUIRE((before && after));
  std::map<std::pair<int, std::string>, int> parents;
  for (const PrintedOp &op : *before)
    parents[{op.line, op.name}] = op.parentLine;
  std::map<int, int> parentOfLine;
  for (const PrintedOp &op : *before)
    if (op.line != op.parentLine)
      parentOfLine[op.line] = op.parentLine;
  // By its line, the op's new parent.
  std::set<std::pair<int, int>> expected;
  for (const PrintedOp &op : *after)
    if (parents.at({op.line, op.name}) != op.parentLine)
      expected.emplace(op.line, op.parentLine);
  std::set<std::pair<int, int>> hoisted;
  for (const Json &finding : findingsOf(Opened(text))) {
    const auto lineOf = [](const Json &item) { return item["range"].get<Range>().start.line + 1; };
    if (finding["code"] == "hoisted")
      hoisted.emplace(lineOf(finding), parentOfLine.at(lineOf(finding["links"][0])));
  }
  CHECK_MESSAGE(Json(hoisted) == Json(expected), text.substr(0, 4000));
  return expected.size();
}

class RandomLoops {
public:
  explicit RandomLoops(std::uint32_t seed) : random(seed) {}

  std::string function(int number) {
    out = "func.func @f" + std::to_string(number) + "(%a: index, %b: index, %c: i1, " +
          "%m: memref<?xindex>) {\n%one = arith.constant 1 : index\n";
    block({"%a", "%b", "%one"}, 0);
    return out + "return\n}\n";
  }

private:
  /// Returns a value that is in scope at its end.
  std::string block(std::vector<std::string> values, int depth) {
    const auto any = [&] { return values[random() % values.size()]; };
    for (unsigned count = 2 + (random() % 5); count > 0; --count) {
      const std::string name = "%v" + std::to_string(names++);
      const std::string left = any();
      const std::string right = any();
      const auto with = [&](std::vector<std::string> more) {
        more.insert(more.end(), values.begin(), values.end());
        return block(std::move(more), depth + 1);
      };
      out += name + " = ";
      switch (depth == 0 ? 7 + (random() % 2) : random() % (depth < 3 ? 10 : 7)) {
      case 0:
        out += "arith.constant " + std::to_string(random() % 3) + " : index\n";
        break;
      case 1:
        out += "arith.divsi " + left + ", " + right + " : index\n";
        break;
      case 2:
        out += "memref.load %m[" + left + "] : memref<?xindex>\n";
        break;
      case 3:
        out += "memref.dim %m, " + left + " : memref<?xindex>\n";
        break;
      case 7:
        out += "scf.for " + name + "i = %a to " + left + " step " +
               (random() % 2 ? "%one" : right) + " iter_args(" + name + "x = " + right +
               ") -> index {\n";
        finish("scf.yield", with({name + "i", name + "x"}));
        break;
      case 8:
        out += "affine.for " + name + "i = 0 to 8 iter_args(" + name + "x = " + left +
               ") -> index {\n";
        finish("affine.yield", with({name + "i", name + "x"}));
        break;
      case 9:
        out += "scf.if %c -> index {\n";
        finish("scf.yield", with({}));
        out += "else {\n";
        finish("scf.yield", left);
        break;
      default:
        out += "arith.addi " + left + ", " + right + " : index\n";
      }
      values.push_back(name);
    }
    return any();
  }

  void finish(const std::string &terminator, const std::string &value) {
    out += terminator + " " + value + " : index\n}\n";
  }

  std::mt19937 random;
  std::string out;
  int names = 0;
};

} // namespace

TEST_CASE("an op is hoisted, or stays for memory, a trap or an op that stays") {
  const std::string text = readFile(sourceFolder() / "tests/loops/cases/loops_invariant.mlir");
  CHECK(labelsOf(text) == std::vector<std::string>{"%s stays: reads memory",
                                                   "%q stays: may trap on %b", "%p hoisted",
                                                   "%r stays: uses %q"});
  const Opened file(text);
  const Json findings = findingsOf(file);
  CHECK(textAt(text, findings[1]["links"][0]["range"]) == "%b");
  CHECK(textAt(text, findings[3]["links"][0]["range"]).starts_with("%q = "));
  CHECK(contains(file.at("hover", rangeOf(text, "arith.divsi").start).dump(), "may be zero"));
}

TEST_CASE("each cause of staying is named") {
  CHECK(labelsOf(inLoop(R"(
    %call = func.call @g() : () -> i32
    %unsure = arith.addi %call, %a : i32
    %new = memref.alloc() : memref<i32>
    %fresh = memref.load %new[] : memref<i32>
    memref.store %a, %m[%n] : memref<?xi32>
    %dim = memref.dim %m, %n : memref<?xi32>
    %varies = arith.addi %i, %dim : index
    %sum = scf.for %j = %n to %n step %n iter_args(%x = %a) -> i32 {
      %twice = arith.addi %x, %x : i32
      %both = arith.muli %a, %a : i32
      %inner = arith.muli %dim, %dim : index
      scf.yield %twice : i32
    }
    scf.if %c {
      %two = arith.constant 2 : i32
      %guarded = arith.muli %a, %two : i32
      memref.store %guarded, %m[%i] : memref<?xi32>
    })")) == std::vector<std::string>{"%call stays: may touch memory", "%new stays: allocates",
                                      "memref.store stays: changes memory",
                                      "%dim stays: may trap on %n", "%sum stays: may not end",
                                      "%both hoisted out of 2 loops", "%inner hoisted",
                                      "%guarded stays: inside scf.if"});
}

TEST_CASE("nothing is said of an op whose dialect is not loaded, nor of what uses it") {
  CHECK(labelsOf(inLoop(R"(%x = "tt.splat"(%a) : (i32) -> tensor<4xi32>
    %y = arith.addi %x, %x : tensor<4xi32>)"))
            .empty());
}

TEST_CASE("a loop whose dialect is not loaded is reported as not analysed") {
  const Opened file(R"(func.func @f(%n: index) {
    "fir.do_loop"(%n, %n, %n) ({
    ^bb0(%i: index):
      %twice = arith.addi %n, %n : index
      "fir.result"() : () -> ()
    }) : (index, index, index) -> ()
    return
  })");
  const Json result =
      file.client.query("irlens/findings", file.uri, {{"kinds", {"loopInvariant"}}});
  CHECK(result["findings"].empty());
  CHECK(result["undecided"].at(0)["code"] == "unknownDialect");
}

TEST_CASE("loops get hints only when asked") {
  const std::string text = inLoop("%p = arith.muli %a, %b : i32\n"
                                  "memref.store %p, %m[%i] : memref<?xi32>");
  const Json all{{"range", Range{{0, 0}, {99, 0}}}};
  CHECK(!contains(Opened(text).ask("inlayHint", all).dump(), "hoisted"));
  LspClient client({.initializationOptions = {{"hints", {{"loopInvariant", true}}}}});
  CHECK(contains(Opened(text, {}, client).ask("inlayHint", all).dump(), "hoisted"));
}

TEST_CASE("hoisted ops equal mlir-opt's on random loops") {
  RandomLoops loops(seed());
  for (int round = 0; round < scaled(2); ++round) {
    std::string text;
    for (int number = 0; number < 25; ++number)
      text += loops.function(number);
    CHECK(compareWithMlirOpt(text) > 20);
  }
}

TEST_CASE("hoisted ops equal mlir-opt's over the corpus") {
  std::size_t hoisted = 0;
  const auto chunks = corpusChunks({"scf.for", "scf.while", ".parallel", "affine.for"}, 20);
  for (const auto &chunk : chunks) {
    INFO(chunk.first);
    hoisted += compareWithMlirOpt(chunk.second);
  }
  MESSAGE(hoisted, " hoisted ops in ", chunks.size(), " chunks");
}
