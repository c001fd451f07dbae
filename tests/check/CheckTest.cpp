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

TEST_CASE("an exception inside MLIR is a diagnostic, with nothing on standard error") {
  // Only MLIR 22's verifier throws on this text.
  if (mlirVersion() < 22)
    return;
  const Outcome outcome =
      runIrlens({"check", "-"}, {.input = R"(func.func @f(%n: i32, %p: memref<i32>) {
    omp.wsloop linear(%p = %n : memref<i32>) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
    }
    return })"});
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.out, "MLIR crashed during verification"));
  CHECK(outcome.err.empty());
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
  const std::string plugin = findFirPlugin().value_or("");
  if (plugin.empty())
    return;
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
  CHECK(outcome.out ==
        "-:1:34: error: use of undeclared SSA value name\n"
        "    1 | func.func @\"é\"() -> i8 { return %gone : i8 }\n"
        "      |                                 ^~~~~\n\n"
        "-:1:1: note: @é was not analysed: line 1 has an error (use of undeclared SSA value name). "
        "[notParsed]\n\n"
        "1 error, 0 warnings and 0 findings in 1 file, but 1 of 1 function was not analysed\n"
        "       1  not analysed: notParsed\n");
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

TEST_CASE("a function is found by its C++ name, and a part of a name gets suggestions") {
  std::string text;
  for (const std::string name :
       {"_ZN3geo4areaEi", "_ZN3geo4areaIfEEvT_", "_Z7surfacev", "time_step"})
    text += "func.func @" + name + "() { %dead = arith.constant 1 : i8\n return }\n";
  for (const char *name : {"area", "geo::area", "geo::area<...>"})
    CHECK(findingsOf(text, {"--only", "cse", "--function", name}).size() == 2);
  const Outcome outcome = runIrlens({"check", "--function", "step", "-"}, {.input = text});
  CHECK(outcome.out.empty());
  CHECK(outcome.err == "irlens: there is no function @step; similar names: time_step\n");
}

TEST_CASE("a folder without MLIR files does not keep the others from being checked") {
  const TempFolder empty;
  const Outcome outcome = runIrlens({"check", empty.path(), tour});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "no .mlir or .mlirbc file"));
  CHECK(contains(outcome.out, "in 1 file"));
}

TEST_CASE("a file among many, which share workers, gets the report that it gets alone") {
  const TempFolder folder;
  const std::vector<std::string> texts{readFile(tour), "llvm.func @f(!llvm.struct<\"s\", (i8)>)\n",
                                       "llvm.func @f(!llvm.struct<\"s\", (i64)>)\n",
                                       "func.func @f() {\n  oops\n", ""};
  std::vector<Json> alone;
  const std::size_t count = 7 * texts.size();
  for (std::size_t index = 0; index < count; ++index) {
    const Path file =
        folder.write(std::to_string(100 + index) + ".mlir", texts[index % texts.size()]);
    if (index >= count - texts.size())
      alone.push_back(Json::parse(runIrlens({"check", "--format=json", file}).out)["files"][0]);
  }
  const Json all = Json::parse(runIrlens({"check", "--format=json", folder.path()}).out)["files"];
  REQUIRE(all.size() == count);
  CHECK(std::vector<Json>(all.end() - std::ssize(alone), all.end()) == alone);
}

TEST_CASE("a report that cannot be written is a failure") {
  const Outcome outcome =
      run({"sh", "-c", R"("$0" check "$1" > /dev/full)", irlensProgram(), tour});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "cannot write"));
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
                   "does not look like MLIR", 1),
        std::tuple(folder.write("wide.txt", std::string("\xFF\xFEm\0", 4)), "UTF-16", 2),
        std::tuple(folder.write("a.ir", "; ModuleID = 'a'\n!0 = !{!1}\n"), "LLVM IR", 2),
        std::tuple(folder.write("cut.bc", "ML\xEFR\x0D"), "bytecode", 2)}) {
    for (const Outcome &other :
         {runIrlens({"graph", path}), runIrlens({"pipeline", "-p", "cse", path})}) {
      CHECK(other.status == status);
      CHECK(other.out.empty());
      CHECK(split(other.err).size() == 1);
      CHECK(contains(other.err, message));
    }
    const Outcome outcome = runIrlens({"check", path, folder.path()});
    CHECK(outcome.status == status);
    CHECK(split(outcome.err).size() == 1);
    CHECK(contains(outcome.err, message));
    CHECK(contains(outcome.err, path));
    CHECK(contains(outcome.out, "0 errors, 0 warnings and"));
  }
}

TEST_CASE("loose ops that are all wrong are still MLIR, and each gets its error") {
  const TempFolder folder;
  const std::string globals =
      folder.write("a.mlir", "memref.globa @a\nmemref.globa @b\nmemref.globa @c\n");
  CHECK(contains(runIrlens({"check", globals}).out, "3 errors"));
  const std::string value = folder.write("no-extension", "%x = arith.constant 1 : x8\n");
  CHECK(contains(runIrlens({"check", value}).out, "no-extension:1:24: error"));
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

TEST_CASE("SARIF leaves brackets unescaped, and makes no link of the text's") {
  const Json log = Json::parse(
      runIrlens({"check", "--format", "sarif", "-"},
                {.input = R"x(func.func @f(%v: vector<[4]xi8>) -> i8 { return %v : vector<[4]xi8> }
func.func @g() { call @"[a](1){0}"() : () -> () return })x"})
          .out);
  const Json &results = log["runs"][0]["results"];
  CHECK(contains(results.at(0)["message"]["text"].get<std::string>(), "vector<[4]xi8>"));
  CHECK(contains(results.at(1)["message"]["text"].get<std::string>(), "[a] (1){{0}}"));
}

TEST_CASE("SARIF has what code scanning requires") {
  const TempFolder folder;
  const std::string path = folder.write("real.mlir", readFile(tour));
  std::filesystem::create_symlink(path, folder.path() / "link.mlir");
  const auto sarifRun = [&] {
    return Json::parse(
        runIrlens({"check", "--format", "sarif", "link.mlir"}, {.folder = folder.path()})
            .out)["runs"][0];
  };
  const Json before = sarifRun();
  for (const Json &rule : before["tool"]["driver"]["rules"])
    for (const char *text : {"shortDescription", "fullDescription", "help"})
      CHECK(!rule.at(text).at("text").get<std::string>().empty());
  const Json &result = before["results"].at(0);
  CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "real.mlir");

  writeFile(path,
            "// moved\r\n" + std::regex_replace(readFile(tour), std::regex("\n +"), "\r\n\t"));
  const Json moved = sarifRun()["results"].at(0);
  CHECK(moved["locations"] != result["locations"]);
  CHECK(moved.at("partialFingerprints") == result.at("partialFingerprints"));
  CHECK(moved.at("partialFingerprints") != before["results"].back().at("partialFingerprints"));
}

TEST_CASE("SARIF keeps to code scanning's limit, and keeps the errors") {
  std::string text = "func.func @f(%x: i8) {\n";
  for (int index = 0; index < 25'010; ++index)
    text += "%d" + std::to_string(index) + " = arith.addi %x, %x : i8\n";
  text += "return }\nfunc.func @g() { return %gone : i8 }";
  const Outcome outcome = runIrlens({"check", "--format", "sarif", "-"}, {.input = text});
  CHECK(contains(outcome.err, "the 11 least severe are left out"));
  CHECK(contains(outcome.out, R"("level":"error")"));
  CHECK(std::ranges::count(split(outcome.out, '"'), "ruleId") == 25'000);
}

TEST_CASE("colour is for a terminal, unless NO_COLOR is set") {
  for (const std::string command : {"check", "pipeline -p inline"}) {
    const std::string line = R"("$IRLENS" )" + command + R"( "$TOUR")";
    const auto hasColour = [&](CommandLine shell, const char *noColour) {
      shell.push_back(line);
      return contains(outputOf(shell, {.environment = {{"IRLENS", irlensProgram()},
                                                       {"TOUR", tour},
                                                       {"TERM", "xterm"},
                                                       {"NO_COLOR", noColour}}}),
                      "\033[0m");
    };
    const CommandLine onTerminal = {"script", "--quiet", "--log-out=/dev/null", "--command"};
    CHECK(hasColour(onTerminal, ""));
    CHECK_FALSE(hasColour(onTerminal, "1"));
    CHECK_FALSE(hasColour({"sh", "-c"}, ""));
  }
}
