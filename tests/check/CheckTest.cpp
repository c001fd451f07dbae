#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <regex>
#include <set>

using namespace irlens::test;

namespace {

const Path tour = sourceFolder() / "docs/examples/tour.mlir";

Json findingsOf(const std::string &text, CommandLine options = {}) {
  options.insert(options.begin(), {"check", "--format", "json", "-"});
  const Outcome outcome = runIrlens(options, {.input = text});
  REQUIRE(outcome.status == 0);
  return Json::parse(outcome.out)["files"][0]["findings"];
}

std::multiset<std::string> sortsOf(const Json &findings) {
  std::multiset<std::string> sorts;
  for (const Json &finding : findings)
    sorts.insert(finding["kind"].get<std::string>() + "." + finding["code"].get<std::string>());
  return sorts;
}

} // namespace

TEST_CASE("the tour shows every kind of finding") {
  const std::multiset<std::string> sorts = sortsOf(findingsOf(readFile(tour)));
  for (const char *sort :
       {"inlining.inlined", "inlining.kept", "cse.duplicate", "cse.dead", "cse.blocked",
        "nextAccess.deadStore", "alloca.hoistable", "alloca.stays"})
    CHECK_MESSAGE(sorts.contains(sort), sort);
}

TEST_CASE("notes say what they point at, and do not repeat the finding") {
  const std::string report = runIrlens({"check", tour}).out;
  for (const char *line :
       {"note: @log is declared here", "note: it calls back here",
        "Next, %pixels is read by %second on line 52.", "The next access to %pixels is unknown",
        "%second reads the same memory as %first", "so merging them would be safe"})
    CHECK_MESSAGE(contains(report, line), line);
  CHECK_FALSE(contains(report, "note: %pixels is read by %second"));
}

TEST_CASE("a store through another argument cannot change what a noalias one points to") {
  const auto nearMissWith = [](const std::string &attributes) -> std::string {
    return findingsOf("llvm.func @f(%in: !llvm.ptr " + attributes + R"(, %out: !llvm.ptr) -> i8 {
      %first = llvm.load %in : !llvm.ptr -> i8
      llvm.store %first, %out : i8, !llvm.ptr
      %second = llvm.load %in : !llvm.ptr -> i8
      llvm.return %second : i8
    })",
                      {"--only", "cse"})
        .at(0)
        .at("message");
  };
  CHECK(contains(nearMissWith("{llvm.noalias}"), "would be safe"));
  CHECK(contains(nearMissWith(""), "may write that memory"));
}

TEST_CASE("Fortran's variables are told apart through their declarations") {
  const std::string plugin = buildFolder() / "lib/irlens-fir.so";
  if (!std::filesystem::exists(plugin))
    return saySkipped("Fortran, for want of Flang");
  const std::string text = R"(func.func @f(%arg: !fir.ref<f32>, %x: f32) -> f32 {
    %dummy:2 = hlfir.declare %arg {uniq_name = "dummy"} : (!fir.ref<f32>) -> (!fir.ref<f32>, !fir.ref<f32>)
    %slot = fir.alloca f32
    %local:2 = hlfir.declare %slot {uniq_name = "local"} : (!fir.ref<f32>) -> (!fir.ref<f32>, !fir.ref<f32>)
    hlfir.assign %x to %local#0 : f32, !fir.ref<f32>
    hlfir.assign %x to %dummy#0 : f32, !fir.ref<f32>
    %kept = fir.load %local#1 : !fir.ref<f32>
    return %kept : f32
  })";
  const Json findings = findingsOf(text, {"--only", "nextAccess", "--load-dialect-plugin", plugin});
  REQUIRE(findings.size() == 3);
  CHECK(findings[0]["message"] == "Next, %local#0 is read by %kept on line 7.");
  CHECK(findings[2]["message"] == "Nothing touches %local#1 again.");
}

TEST_CASE("an error is annotated source, and exit code 1") {
  const Outcome outcome =
      runIrlens({"check", "-"}, {.input = "func.func @\"é\"() -> i8 { return %gone : i8 }"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "-:1:34: error: use of undeclared SSA value name\n"
                       "    1 | func.func @\"é\"() -> i8 { return %gone : i8 }\n"
                       "      |                                 ^~~~~\n\n"
                       "1 error, 0 warnings and 0 findings in 1 file\n");
}

TEST_CASE("line ends, a byte order mark and spacing do not change the findings") {
  const std::string clean = readFile(tour);
  const Json expected = findingsOf(clean);
  CHECK(findingsOf(std::regex_replace(clean, std::regex("\n"), "\r\n")) == expected);
  CHECK(findingsOf("\xEF\xBB\xBF" + clean) == expected);
  CHECK(sortsOf(findingsOf(std::regex_replace(clean, std::regex("(//.*)?\n *"), "\t"))) ==
        sortsOf(expected));
}

TEST_CASE("a file with no subcommand gets a pointer to check") {
  const Outcome outcome = runIrlens({tour});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "irlens check"));
}

TEST_CASE("findings can be narrowed to a kind and a function") {
  CHECK(sortsOf(findingsOf(readFile(tour), {"--only", "cse", "--function", "@blend"})) ==
        std::multiset<std::string>{"cse.blocked", "cse.dead", "cse.duplicate"});
  const Outcome outcome = runIrlens({"check", "--function", "nowhere", tour});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "there is no function @nowhere"));
}

TEST_CASE("messages demangle C++ names, and fields keep the symbol") {
  const Json findings = findingsOf(R"(
    llvm.func @_ZNKSt6vectorIiSaIiEE4sizeB5cxx11Ev() { llvm.return }
    llvm.func @_ZN3geo5totalEi() {
      llvm.call @_ZNKSt6vectorIiSaIiEE4sizeB5cxx11Ev() : () -> ()
      llvm.call @_Znot() : () -> ()
      llvm.return
    }
    llvm.func @_Znot())");
  REQUIRE(findings.size() == 2);
  CHECK(findings[0]["message"] ==
        "'std::vector<...>::size' is inlined into 'geo::total' in round 1.");
  CHECK(findings[0]["function"] == "_ZN3geo5totalEi");
  CHECK(contains(findings[1]["message"].get<std::string>(), "@_Znot has no body"));
}

TEST_CASE("a kind of finding that does not exist is refused") {
  LspClient client;
  const std::string uri = client.open("func.func private @f()");
  for (const char *method : {"irlens/findings", "irlens/fixAll"})
    CHECK_THROWS_WITH(client.query(method, uri, {{"kinds", {"cse", "gvn"}}}),
                      doctest::Contains("one of: inlining"));
}

TEST_CASE("a long report is cut short, and still counts everything") {
  std::string text = "func.func @f(%x: i8) {\n";
  for (int index = 0; index < 50; ++index)
    text += "  %dead" + std::to_string(index) + " = arith.addi %x, %x : i8\n";
  text += "  return\n}\n";
  const std::string report = runIrlens({"check", "-"}, {.input = text}).out;
  CHECK(contains(report, "50  cse.dead"));
  CHECK(contains(report, "30 findings not shown"));
  CHECK_FALSE(contains(report, "%dead49"));
  CHECK(contains(runIrlens({"check", "--all", "-"}, {.input = text}).out, "%dead49"));
}

TEST_CASE("a file that cannot be checked gets one line, and the others are checked") {
  const TempFolder folder;
  folder.write("sub/good.mlir", "func.func private @f()\n");
  for (const auto &[path, message, status] :
       {std::tuple((folder.path() / "gone.mlir").string(), "No such file", 2),
        std::tuple(folder.write("image.png", std::string("\x89PNG\0\0", 6)), "binary file", 2),
        std::tuple(folder.write("main.c", "#include <stdio.h>\nint main() { return 0; }\n"),
                   "does not look like MLIR", 1)}) {
    const Outcome outcome = runIrlens({"check", path, folder.path()});
    CHECK(outcome.status == status);
    CHECK(split(outcome.err).size() == 1);
    CHECK(contains(outcome.err, message));
    CHECK(contains(outcome.out, "0 errors, 0 warnings and"));
  }
}

TEST_CASE("invalid UTF-8 is named, and control characters do not reach the terminal") {
  const Outcome outcome =
      runIrlens({"check", "-"}, {.input = "func.func private @f() // caf\xE9 \x1B[2J\n"});
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.out, "-:1:30: error: invalid UTF-8 (byte 0xE9)"));
  CHECK_FALSE(contains(outcome.out, "\x1B"));
}

TEST_CASE("SARIF has relative paths, known rules and UTF-16 columns") {
  const TempFolder folder;
  folder.write("a b.mlir", "func.func @\"é\"() -> i8 { return %gone : i8 }");
  const Json log =
      Json::parse(runIrlens({"check", "--format", "sarif", "."}, {.folder = folder.path()}).out);
  CHECK(log["version"] == "2.1.0");
  const Json &result = log["runs"][0]["results"][0];
  CHECK(result["level"] == "error");
  CHECK(result["ruleId"] == log["runs"][0]["tool"]["driver"]["rules"][0]["id"]);
  const Json &location = result["locations"][0]["physicalLocation"];
  CHECK(location["artifactLocation"]["uri"] == "a%20b.mlir");
  CHECK(location["region"]["startColumn"] == 33);
}
