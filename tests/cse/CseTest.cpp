#include "tests/editor/Requests.h"

#include <regex>
#include <set>

using namespace irlens::test;

namespace {

/// Each candidate as `op kind reason existing blocker`, with an op given by its first word.
std::vector<std::string> candidatesOf(const Opened &file, Json params = Json::object()) {
  const auto firstWord = [&](const Json &range) {
    const std::string text = textAt(file.text, range);
    return " " + text.substr(0, text.find_first_of(" (\n"));
  };
  std::vector<std::string> lines;
  const Json result = file.client.query("irlens/cseCandidates", file.uri, std::move(params));
  for (const Json &candidate : result.at("candidates")) {
    const Json &reason = candidate.at("reason");
    std::string line = firstWord(candidate["range"]).substr(1) + " " +
                       candidate["kind"].get<std::string>() + " " +
                       reason["code"].get<std::string>();
    if (candidate.contains("existing"))
      line += firstWord(candidate["existing"]);
    if (reason.contains("range"))
      line += firstWord(reason["range"]);
    lines.push_back(line + (candidate.value("safeToMerge", false) ? " safe" : ""));
  }
  return lines;
}

void checkCandidates(std::string_view text, const std::vector<std::string> &expected) {
  const Opened file(text);
  REQUIRE_MESSAGE(file.client.diagnostics(file.uri).empty(), file.client.diagnostics(file.uri));
  CHECK(candidatesOf(file) == expected);
}

std::string mlirOpt(CommandLine arguments, const std::string &text) {
  arguments.insert(arguments.end(), {"--split-input-file", "--allow-unregistered-dialect"});
  const Outcome outcome = runMlirOpt(arguments, text);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

/// Where in `text` the ops are that `mlir-opt` still has after these passes.
std::set<Position> opsLeft(CommandLine passes, const std::string &text) {
  passes.insert(passes.end(),
                {"--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope",
                 "--mlir-elide-elementsattrs-if-larger=1"});
  const std::string printed = mlirOpt(passes, text);
  constexpr std::string_view mark = "<stdin>";
  std::set<Position> positions;
  for (const std::string_view line : split(printed)) {
    const std::size_t at = line.rfind(mark);
    if (at == std::string_view::npos || !line.ends_with(')'))
      continue;
    // Before MLIR 22, lines count from the chunk: `"within split at <stdin>:7 offset ":2:3`.
    const std::string place(line.substr(at + mark.size()));
    const std::size_t firstLine = place.starts_with(':') ? std::stoul(place.substr(1)) : 1;
    const std::string numbers = place.substr(place.find("\":") + 2);
    positions.insert(
        {static_cast<std::uint32_t>(firstLine + std::stoul(numbers) - 2),
         static_cast<std::uint32_t>(std::stoul(numbers.substr(numbers.find(':') + 1)) - 1)});
  }
  return positions;
}

/// `text` must have no `loc`, so that an op's location is its position. Gives the
/// number of ops that are erased.
std::size_t checkAgainstMlirOpt(const std::string &text) {
  const std::set<Position> before = opsLeft({}, text);
  const std::set<Position> after = opsLeft({"--cse"}, text);
  std::set<Position> left = before;
  const Opened file(text);
  const Json result = file.client.query("irlens/cseCandidates", file.uri);
  CHECK(result.at("undecided").empty());
  std::size_t erased = 0;
  for (const Json &candidate : result.at("candidates")) {
    if (candidate["kind"] != "duplicate" && candidate["kind"] != "dead")
      continue;
    const Range range = candidate["range"];
    const std::size_t size = left.size();
    left.erase(left.lower_bound(range.start), left.lower_bound(range.end));
    CHECK_MESSAGE(left.size() < size, "not outermost: ", textAt(text, range));
    ++erased;
  }
  std::vector<Position> wrong;
  std::ranges::set_symmetric_difference(left, after, std::back_inserter(wrong));
  for (const Position position : wrong)
    FAIL_CHECK(std::string(after.contains(position) ? "mlir-opt keeps " : "mlir-opt erases "),
               textAt(text, {position, {position.line + 1, 0}}));
  return erased;
}

} // namespace

TEST_CASE("equal ops that have a region of several blocks stay") {
  const std::string region = R"( = scf.execute_region -> i8 {
    cf.br ^next
  ^next:
    scf.yield %x : i8
  }
  )";
  const std::string text = "func.func @f(%x: i8) -> (i8, i8) {\n  %a" + region + "%b" + region +
                           "return %a, %b : i8, i8\n}";
  // Before MLIR 22 this op declares no effects.
  checkCandidates(
      text, {mlirVersion() >= 22 ? "%b blocked multiBlock %a %b" : "%b blocked sideEffects %a %b"});
  CHECK(checkAgainstMlirOpt(text) == 0);
}

TEST_CASE("functions that are analysed side by side get the answers that each gets alone") {
  std::string text;
  for (int index = 0; index < 400; ++index)
    text += "func.func @f" + std::to_string(index) + R"((%m: memref<i8>) -> (i8, i8, i8) {
  %cell = memref.alloca() : memref<i8>
  %a = memref.load %m[] : memref<i8>
  %b = memref.load %m[] : memref<i8>
  memref.store %a, %cell[] : memref<i8>
  %c = memref.load %m[] : memref<i8>
  return %a, %b, %c : i8, i8, i8
}
)";
  const std::vector<std::string> alone = candidatesOf(Opened(text.substr(0, text.find('}') + 1)));
  REQUIRE(alone.size() == 2);
  const std::vector<std::string> together = candidatesOf(Opened(text));
  CHECK(together.size() == 800);
  for (const std::string &line : alone)
    CHECK(std::ranges::count(together, line) == 400);
}

TEST_CASE("duplicates, their chains, and dead ops") {
  checkCandidates(R"(func.func @f(%x: i8, %y: i8, %c: i1) -> (i8, i8, i8, i8) {
  %a = arith.addi %x, %y : i8
  %b = arith.addi %y, %x : i8
  %p = arith.muli %a, %a : i8
  %q = arith.muli %b, %b : i8
  %r = arith.subi %x, %y : i8
  %s = arith.subi %y, %x : i8
  %feedsDead = arith.xori %x, %y : i8
  %dead = scf.if %c -> i8 {
    %inner = arith.addi %x, %y : i8
    scf.yield %inner : i8
  } else {
    scf.yield %feedsDead : i8
  }
  return %p, %q, %r, %s : i8, i8, i8, i8
})",
                  {"%b duplicate swappedOperands %a", "%q duplicate pure %p", "%dead dead unused"});
}

TEST_CASE("allocations are never candidates") {
  checkCandidates(R"(func.func @f() -> (memref<i8>, memref<i8>, tensor<i8>, tensor<i8>) {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<i8>
  %p = tensor.empty() : tensor<i8>
  %q = tensor.empty() : tensor<i8>
  return %a, %b, %p, %q : memref<i8>, memref<i8>, tensor<i8>, tensor<i8>
})",
                  {"%q duplicate pure %p"});
}

TEST_CASE("reads stop at a write, which may be harmless") {
  checkCandidates(R"(func.func private @opaque()
func.func @f(%m: memref<i8>, %n: memref<i8>, %c: i1) {
  %local = memref.alloc() : memref<i8>
  %a = memref.load %m[] : memref<i8>
  %b = memref.load %m[] : memref<i8>
  memref.store %b, %local[] : memref<i8>
  scf.if %c {
    memref.store %a, %local[] : memref<i8>
  }
  %d = memref.load %m[] : memref<i8>
  memref.store %d, %local[] : memref<i8>
  affine.store %d, %n[] : memref<i8>
  %e = memref.load %m[] : memref<i8>
  func.call @opaque() : () -> ()
  %g = memref.load %m[] : memref<i8>
  scf.if %c {
    %h = memref.load %m[] : memref<i8>
    "use.it"(%e, %g, %h) : (i8, i8, i8) -> ()
  }
  return
})",
                  {"%b duplicate sameRead %a", "%d blocked interveningWrite %a memref.store safe",
                   "%e blocked interveningWrite %d affine.store",
                   "%g blocked interveningWrite %e func.call", "%h blocked differentBlock %g %g"});
}

TEST_CASE("dominance, in regions and in blocks out of order") {
  checkCandidates(R"(func.func @f(%x: i8, %c: i1) -> i8 {
  cf.br ^first
^last(%r: i8):
  %late = arith.muli %x, %x : i8
  %again = arith.addi %x, %x : i8
  "use.it"(%late, %again) : (i8, i8) -> ()
  return %r : i8
^first:
  %early = arith.muli %x, %x : i8
  scf.if %c {
    %inner = arith.addi %x, %x : i8
    "use.it"(%inner) : (i8) -> ()
  }
  cf.br ^last(%early : i8)
})",
                  {"%late duplicate pure %early", "%again blocked notDominated %inner %inner"});
}

TEST_CASE("a twin that has the same name is told apart") {
  const std::string branch = R"({
    %0 = arith.addi %x, %x : i8
    "use.it"(%0) : (i8) -> ()
  })";
  const Opened file("func.func @f(%x: i8, %c: i1) {\nscf.if %c " + branch + " else " + branch +
                    "\nreturn\n}");
  CHECK(contains(file.client.query("irlens/cseCandidates", file.uri).dump(),
                 "%0 is the same as the other %0, but the other %0 does not dominate it"));
}

TEST_CASE("nothing merges across an isolated or unregistered op, and functions are not compared") {
  checkCandidates(R"(func.func @f() -> i8 {
  %outer = arith.constant 1 : i8
  omp.target {
    %isolated = arith.constant 1 : i8
    "use.it"(%isolated) : (i8) -> ()
    omp.terminator
  }
  "some.region"() ({
    %unknown = arith.constant 1 : i8
    "use.it"(%unknown) : (i8) -> ()
  }) : () -> ()
  "some.lambda"() <{sym_name = "nested"}> ({
    %nested = arith.constant 1 : i8
    "use.it"(%nested) : (i8) -> ()
  }) : () -> ()
  return %outer : i8
}
func.func @g() -> (i8, i8) {
  %other = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  return %other, %two : i8, i8
})",
                  {"%isolated blocked isolatedRegion %outer omp.target",
                   "%unknown blocked unregisteredParent %outer \"some.region\""});
}

TEST_CASE("side effects, and one differing attribute") {
  checkCandidates(R"(func.func private @next() -> f32
func.func @f(%x: f32, %p: !llvm.ptr) {
  %a = call @next() : () -> f32
  %b = call @next() : () -> f32
  %plain = arith.addf %x, %x : f32
  %fast = arith.addf %x, %x fastmath<fast> : f32
  %twoApart = arith.addf %x, %x fastmath<nnan> {note} : f32
  %noted = arith.addf %x, %x {note} : f32
  %first = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i8>
  %second = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i8>
  "use.it"(%a, %b, %plain, %fast, %twoApart, %noted, %first, %second)
      : (f32, f32, f32, f32, f32, f32, !llvm.ptr, !llvm.ptr) -> ()
  return
})",
                  {"%b blocked sideEffects %a %b", "%fast blocked attributeDiffers %plain %plain",
                   "%noted blocked attributeDiffers %twoApart %twoApart"});
}

TEST_CASE("in a graph region a visited use keeps the duplicate") {
  const std::string text = R"(%early = arith.addi %one, %uno : i8
%one = arith.constant 1 : i8
%uno = arith.constant 1 : i8
%eins = arith.constant 1 : i8
"use.it"(%early, %uno, %eins) : (i8, i8, i8) -> ()
)";
  checkCandidates(text, {"%uno partial usedBeforeDef %one %early", "%eins duplicate pure %one"});
  checkAgainstMlirOpt(text);
}

TEST_CASE("a function between two reads at module level keeps them apart, edits included") {
  Opened file(R"(%m = "some.buffer"() : () -> memref<i8>
%a = memref.load %m[] : memref<i8>
«func.func private @between()
»%b = memref.load %m[] : memref<i8>
"use.it"(%a, %b) : (i8, i8) -> ()
)");
  checkAgainstMlirOpt(file.text);
  CHECK(candidatesOf(file) == std::vector<std::string>{"%b blocked interveningWrite %a func.func"});
  file.client.change(file.uri, file.range(), "\n");
  file.text = std::regex_replace(file.text, std::regex("func.*"), "");
  CHECK(candidatesOf(file) == std::vector<std::string>{"%b duplicate sameRead %a"});
}

TEST_CASE("an op's range takes in the body of an unregistered type") {
  const Opened file(R"(func.func @f(%x: i8) {
  «%a = builtin.unrealized_conversion_cast %x : i8 to !some.type<(i8) -> t<"\">">>»
  return
})");
  const Json result = file.client.query("irlens/cseCandidates", file.uri);
  CHECK(each<Range>(result["candidates"], "range") == file.ranges);
}

TEST_CASE("many equal reads get one near miss each, as details") {
  constexpr int count = 300;
  std::string text = "func.func @f(%m: memref<i8>) {\n";
  for (int index = 0; index < count; ++index) {
    const std::string name = "%v" + std::to_string(index);
    text +=
        name + " = memref.load %m[] : memref<i8>\nmemref.store " + name + ", %m[] : memref<i8>\n";
  }
  const Opened file(text + "return\n}");
  const std::vector<std::string> misses = candidatesOf(file);
  REQUIRE(misses.size() == count - 1);
  CHECK(misses.back() == "%v299 blocked interveningWrite %v298 memref.store");
  CHECK(candidatesOf(file, {{"range", Range{{3, 0}, {4, 0}}}}).size() == 1);
  const Json remarks =
      file.client.query("irlens/findings", file.uri, {{"kinds", {"cse"}}, {"atLeast", "remark"}});
  CHECK(remarks["findings"].empty());
}

TEST_CASE("hover, hints and check show a duplicate by its names") {
  const Opened file(R"(func.func @f(%w: i8, %h: i8) -> (i8, i8) {
  %area = arith.muli %w, %h : i8
  %again = ‸arith.muli %h, %w : i8
  return %area, %again : i8, i8
})");
  CHECK(contains(file.at("hover", file.point())["contents"]["value"].get<std::string>(),
                 "up to operand order"));
  const Json hints = file.ask("inlayHint", {{"range", Range{{0, 0}, {5, 0}}}});
  CHECK(hints.at(0)["label"][0]["value"] == "duplicate of %area");
  CHECK(file.client.query("irlens/findings", file.uri)["findings"].at(0)["unnecessary"] == true);
  CHECK(contains(runIrlens({"check", "-"}, {.input = file.text}).out, "%again duplicates %area"));
}

TEST_CASE("the erased ops are mlir-opt's, over the corpus") {
  const std::size_t maxBytes = scaled(20'000);
  std::string plain;
  std::string located;
  for (const CorpusFile &file : corpus("a")) {
    if (file.cseOutcome != "ok" || file.bytes > maxBytes)
      continue;
    const std::string text = readFile(file.path);
    // MLIR 21 cannot read back all that it prints in generic form.
    if (mlirVersion() < 22 && contains(text, "loc("))
      continue;
    (contains(text, "loc(") ? located : plain) += text + "\n// -----\n";
  }
  // Printing drops the locations.
  if (!plain.empty())
    CHECK(checkAgainstMlirOpt(plain + mlirOpt({"--mlir-print-op-generic"}, located)) > 0);
}
