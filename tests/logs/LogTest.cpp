#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <algorithm>
#include <regex>

namespace irlens::test {
namespace {

std::string caseText(const std::string &name) {
  return readFile(sourceFolder() / "tests/logs/cases" / name);
}

std::string logOfScale(CommandLine flags) {
  flags.emplace_back(
      "-pass-pipeline=builtin.module(cse,inline,func.func(loop-invariant-code-motion,"
      "lower-affine),symbol-dce)");
  return runMlirOpt(flags, readFile(sourceFolder() / "docs/examples/scale.mlir")).err;
}

const std::string &scaleLog() {
  static const std::string log = logOfScale({"-mlir-print-ir-after-all"});
  return log;
}

Json ask(const std::string &log, CommandLine arguments = {}) {
  arguments.insert(arguments.begin(), {"log", "-", "--format", "json"});
  const Outcome outcome = runIrlens(arguments, {.input = log});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return Json::parse(outcome.out);
}

Json stepOf(const Json &log, const std::string &pass) {
  for (const Json &step : log["steps"])
    if (step["pass"] == pass)
      return step;
  return {};
}

/// From 1.
std::uint32_t lastLineWith(const std::string &text, std::string_view part) {
  return std::ranges::count(text.substr(0, text.rfind(part)), '\n') + 1;
}

std::string withEachLine(const std::string &text, const std::string &start,
                         const std::string &end) {
  std::string result;
  int number = 0;
  for (const std::string_view line : split(text))
    result.append(start.empty() ? "" : start + std::to_string(++number) + "Z ")
        .append(line)
        .append(end);
  return result;
}

TEST_CASE("the inliner's own dumps count for the inliner") {
  const Json log = ask(scaleLog());
  CHECK(stepOf(log, "cse")["changed"].is_null());
  CHECK(stepOf(log, "inline")["ops"] ==
        Json{{"func.call", -1}, {"func.func", -1}, {"func.return", -1}});
  CHECK(stepOf(log, "canonicalize")["within"] == stepOf(log, "inline")["number"]);
  CHECK(stepOf(log, "loop-invariant-code-motion")["functions"] == Json{"scale"});
  CHECK(stepOf(log, "symbol-dce")["changed"] == false);
}

TEST_CASE("timestamps, colours and line ends make no difference") {
  const Json clean = ask(scaleLog());
  CHECK(ask(withEachLine(scaleLog(), "2026-03-02T10:15:41.", "\n")) == clean);
  CHECK(ask(withEachLine(scaleLog(), "build\tRun tests\t\033[36;1m2026-03-02T10:15:41.",
                         "\033[0m\r\n")) == clean);
  CHECK(ask(withEachLine(scaleLog(), "", "\r\n")) == clean);
}

TEST_CASE("so do lost indentation, and a line of other text inside a dump") {
  const Json clean = ask(scaleLog());
  for (const std::string indent : {"", "\t"})
    CHECK(ask(std::regex_replace(scaleLog(), std::regex("  "), indent)) == clean);
  std::string mixed = scaleLog();
  mixed.insert(mixed.rfind("    return"), "warning: low on disk space\n");
  CHECK(ask(mixed) == clean);
}

TEST_CASE("one op, one function and one step can be followed") {
  const Json lowering = stepOf(ask(scaleLog(), {"--op", "affine.load"}), "lower-affine");
  CHECK(lowering["count"] == Json{{"before", 1}, {"after", 0}});
  const Json twice = ask(scaleLog(), {"--function", "@twice"});
  CHECK(stepOf(twice, "lower-affine").is_null());
  CHECK(stepOf(twice, "inline")["ops"]["arith.addf"] == -1);
  const Json hoist = stepOf(ask(scaleLog()), "loop-invariant-code-motion");
  const Json changes = ask(scaleLog(), {"--step", hoist["number"].dump()})["changes"];
  REQUIRE(changes.size() == 1);
  CHECK(changes[0]["op"] == "arith.addf");
  CHECK(changes[0]["moved"] == true);
  for (const CommandLine &wrong : {CommandLine{"log", "-", "--step", "99"},
                                   {"log", "-", "--function", "none"},
                                   {"log", "-", "--blame", "1"}})
    CHECK(runIrlens(wrong, {.input = scaleLog()}).status == 2);
  CHECK(contains(runIrlens({"log", "-"}, {.input = "module {}"}).err, "no IR dump"));
}

TEST_CASE("blame names the pass that brought an op in, and what it came from") {
  for (const std::string &log :
       {scaleLog(), logOfScale({"-mlir-print-ir-before-all", "-mlir-print-debuginfo"})}) {
    const auto blame = [&](std::string_view op) {
      return ask(log, {"--blame", std::to_string(lastLineWith(log, op))});
    };
    const Json load = blame("memref.load");
    CHECK(load["pass"] == "lower-affine");
    CHECK(load["from"].at(0)["name"] == "affine.load");
    const Json sum = blame("arith.addf");
    CHECK(sum["pass"] == "inline");
    CHECK(sum["from"].at(0)["name"] == "func.call");
    CHECK(sum["changes"].at(0)["pass"] == "loop-invariant-code-motion");
    CHECK_FALSE(blame("arith.mulf").contains("pass"));
  }
}

TEST_CASE("a folder of dumps is a log") {
  const TempFolder folder;
  logOfScale({"-mlir-print-ir-after-all", "-mlir-print-ir-tree-dir=" + folder.path().string()});
  const Json log = Json::parse(runIrlens({"log", folder.path(), "--format", "json"}).out);
  const Json lowering = stepOf(log, "lower-affine");
  CHECK(lowering["ops"] == stepOf(ask(scaleLog()), "lower-affine")["ops"]);
  const Path file = folder.path() / lowering["file"].get<std::string>();
  const std::string line = std::to_string(lastLineWith(readFile(file), "memref.load"));
  CHECK(contains(runIrlens({"log", folder.path(), "--blame", file.string() + ":" + line}).out,
                 "brought in by lower-affine"));
}

TEST_CASE("the log's own error is shown on the pass that failed") {
  const std::string text = caseText("log_failed_pass.log");
  const Json failed = stepOf(ask(text), "one-shot-bufferize");
  CHECK(failed["failed"] == true);
  CHECK(contains(failed["errors"].at(0).dump(), "Yield operand #0"));
  const Outcome check = runIrlens({"check", "-"}, {.input = text});
  CHECK(check.status == 1);
  CHECK(contains(check.out, "one-shot-bufferize failed: grow.mlir:6:5: error: Yield"));
  CHECK(contains(check.out, "\n1 error,"));

  const std::string crashed = caseText("log_newer_banners.mlir") + "\nLLVM ERROR: out of luck\n";
  CHECK(ask(crashed)["steps"].back()["failed"] == true);
}

/// Computes `op` twice.
std::string twice(const std::string &name, const std::string &op) {
  return "func.func @" + name + "(%a: i32, %b: i32) -> i32 {\n  %0 = " + op +
         " %a, %b : i32\n  %1 = " + op +
         " %a, %b : i32\n  %2 = arith.muli %0, %1 : i32\n  return %2 : i32\n}\n";
}

/// A character for each step: `+` if it changed the IR, `-` if not, and `?` if that is unknown.
std::string verdictsOf(const Json &log) {
  std::string verdicts;
  for (const Json &step : log["steps"])
    verdicts += step["changed"].is_null() ? "?" : step["changed"] == true ? "+" : "-";
  return verdicts;
}

TEST_CASE("no pass is blamed for the difference between two splits of the input") {
  const std::string input = twice("f", "arith.addi") + "// -----\n" + twice("f", "arith.ori") +
                            "// -----\n" + twice("f", "arith.xori");
  const auto verdicts = [&](const std::string &passes, const std::string &mode) {
    return verdictsOf(
        ask(runMlirOpt({"-split-input-file", "-pass-pipeline=builtin.module(" + passes + ")", mode},
                       input)
                .err));
  };
  CHECK(verdicts("sccp,cse,symbol-dce", "-mlir-print-ir-after-all") == "?+-?+-?+-");
  CHECK(verdicts("sccp,cse,symbol-dce", "-mlir-print-ir-before-all") == "-+?-+?-+?");
  CHECK(verdicts("func.func(sccp,cse)", "-mlir-print-ir-after-all") == "?+?+?+");
  CHECK(verdictsOf(ask(runMlirOpt({"-sccp", "-cse", "-sccp", "-cse", "-mlir-print-ir-after-all"},
                                  twice("f", "arith.addi"))
                           .err)) == "?+--");
}

TEST_CASE("functions and modules are told apart without names of their own") {
  const TempFolder folder;
  runMlirOpt({"-pass-pipeline=builtin.module(builtin.module(func.func(sccp,cse)),symbol-dce)",
              "-mlir-print-ir-after-all", "-mlir-print-ir-tree-dir=" + folder.path().string()},
             "module @a {" + twice("f", "arith.addi") + "}\nmodule @b {" + twice("f", "arith.ori") +
                 "}");
  const Json tree = Json::parse(runIrlens({"log", folder.path(), "--format", "json"}).out);
  CHECK(verdictsOf(tree).starts_with("?+?+"));
  const Outcome nested = runMlirOpt(
      {"-pass-pipeline=builtin.module(builtin.module(sccp,cse),symbol-dce)",
       "-mlir-print-ir-before-all", "-mlir-disable-threading"},
      "module {" + twice("f", "arith.addi") + "}\nmodule {" + twice("g", "arith.ori") + "}");
  CHECK(verdictsOf(ask(nested.err)) == "-+-+?");
}

TEST_CASE("the inliner's runs are told in modules whose functions have the same names") {
  const std::string module =
      "module { func.func private @g(%a: i32) -> i32 {\n%0 = arith.muli %a, %a : i32\n"
      "return %0 : i32 }\nfunc.func @f(%a: i32) -> i32 {\n%0 = call @g(%a) : (i32) -> i32\n"
      "return %0 : i32 } }\n";
  const Json log =
      ask(runMlirOpt({"-inline", "-cse", "-mlir-print-ir-before-all", "-mlir-disable-threading"},
                     module + module + module)
              .err);
  CHECK(stepOf(log, "inline")["ops"] ==
        Json{{"func.call", -3}, {"func.func", -3}, {"func.return", -3}});
  for (const Json &step : log["steps"])
    CHECK(step.contains("within") == (step["pass"] == "canonicalize"));
}

TEST_CASE("dumps that are read on several threads give each function its change") {
  constexpr int count = 1500;
  std::string module;
  for (int index = 0; index < count; ++index)
    module += twice("f" + std::to_string(index), index % 3 == 0 ? "arith.addi" : "arith.ori");
  const std::string text =
      runMlirOpt({"-sccp", "-cse", "-sccp", "-mlir-print-ir-after-all"}, module).err;
  REQUIRE(text.size() > 3 * 128 * 1024);
  const Json log = ask(text);
  CHECK(verdictsOf(log) == "?+-");
  CHECK(stepOf(log, "cse")["functions"].size() == count);
  CHECK(stepOf(log, "cse")["ops"] ==
        Json{{"arith.addi", -count / 3}, {"arith.ori", -2 * count / 3}});
}

TEST_CASE("in Flang's log, renaming and conversion go to the passes that did them") {
  if (!std::filesystem::exists(llvmTool("flang")))
    return sayLlvmLacks("flang is missing");
  const TempFolder folder;
  const Json log = ask(
      run({llvmTool("flang"), "-S", "-emit-llvm", "-o", "-", "-mmlir", "-mlir-print-ir-after-all",
           folder.write("a.f90", "subroutine s(a)\na = a * 2\nend\n")})
          .err);
  CHECK(stepOf(log, "external-name-interop")["changed"] == true);
  CHECK(stepOf(log, "fir-to-llvm-ir")["ops"]["llvm.func"] == 1);
}

TEST_CASE("a module's own change is shown without its functions") {
  const auto dump = [](const std::string &head) {
    return "// -----// IR Dump After A (a) //----- //\n" + head +
           " {\n  tt.func @k() {\n    tt.return\n  }\n}\n\n";
  };
  const TempFolder folder;
  const std::string shown =
      runIrlens({"log", folder.write("a.log", dump("module") + dump("module attributes {x}")),
                 "--step", "2"})
          .out;
  CHECK_MESSAGE(contains(shown, "module attributes {x} {...}\n"), shown);
}

TEST_CASE("MLIR 23's banners are read") {
  const Json steps = ask(caseText("log_newer_banners.mlir"))["steps"];
  REQUIRE(steps.size() == 3);
  CHECK(steps[0]["pass"] == "canonicalize");
  CHECK(steps[0]["ops"] == Json{{"arith.addi", -1}, {"arith.constant", -1}});
  CHECK(steps[1]["changed"] == false);
  CHECK(steps[2]["changed"].is_null());
}

TEST_CASE("the text between dumps is no error") {
  const std::string banner = "// -----// IR Dump After CSE (cse) //----- //\n";
  const std::string function = "func.func @f() {\n  return\n}\n";
  std::vector<std::string> logs{caseText("log_timing_report.log"),
                                caseText("log_newer_banners.mlir")};
  const std::string noise = "<stdin>:1:1: remark: see\nfunc.func @f() {\n^\nTraceback (most recent";
  for (const std::string &dump :
       {function, "module {\n" + function + "}\n", std::string("func.func private @g()\n"),
        std::string("module {\n} loc(#loc)\n#loc = loc(unknown)\n")})
    logs.push_back("Running 3 tests {\n" + banner + dump + "\n" + noise);
  const std::string aliased = "#map = affine_map<(d0) -> (d0)>\nmodule {\n}\n\n";
  logs.push_back(banner + aliased + aliased);
  for (const std::string &log : logs) {
    const Outcome check = runIrlens({"check", "-"}, {.input = log});
    CHECK_MESSAGE(check.status == 0, log, check.out, check.err);
    CHECK_MESSAGE(!contains(check.out, "not analysed"), log, check.out);
  }
}

TEST_CASE("neither are colours, or text that stands right behind a dump, but its own faults are") {
  const std::string start = "// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f() {\n";
  const auto statusOf = [](const std::string &log) {
    return runIrlens({"check", "-"}, {.input = log}).status;
  };
  CHECK(statusOf(withEachLine(scaleLog(), "", "\033[0m\n")) == 0);
  CHECK(statusOf(start + "  return\n}\nTraceback (most recent call last):\n") == 0);
  CHECK(statusOf(start + "  return %x : i8\n}\n\nTraceback (most recent call last):\n") == 1);
}

TEST_CASE("timestamps get one message") {
  const Outcome check = runIrlens({"check", "-"}, {.input = caseText("log_ci_timestamps.mlir")});
  CHECK(contains(check.out, "strip them"));
  CHECK(contains(check.out, "\n1 error,"));
  LspClient client;
  CHECK(contains(
      client.query("textDocument/documentSymbol", client.open(caseText("log_ci_timestamps.mlir")))
          .dump(),
      "fill_ones"));
  CHECK(runIrlens({"check", "-"}, {.input = withEachLine(scaleLog(), "2026-03-02T10:15:41.", "\n")})
            .status == 0);
}

TEST_CASE("check sums a log up, and reports on its latest dumps alone") {
  std::string log;
  for (int index = 0; index < 50; ++index)
    log += "// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f() {\n"
           "  %0 = arith.constant 1 : i8\n  return\n}\n\n";
  const Json file =
      Json::parse(runIrlens({"check", "--only", "cse", "--format", "json", "-"}, {.input = log})
                      .out)["files"][0];
  CHECK(file["findings"].size() == 1);
  CHECK(contains(file["diagnostics"].dump(), "50 steps: 49 changed nothing"));
}

TEST_CASE("editors get the blame on hover, and lenses that lead to a function's changes") {
  LspClient client;
  const std::string uri = client.open(scaleLog());
  const std::uint32_t line = lastLineWith(scaleLog(), "memref.load") - 1;
  CHECK(contains(client.at("textDocument/hover", uri, {line, 14}).dump(),
                 "brought in by lower-affine"));
  Json params;
  for (const Json &lens : client.query("textDocument/codeLens", uri))
    if (lens.contains("command") && lens["command"]["title"] == "next change: lower-affine")
      params = lens["command"]["arguments"][0];
  REQUIRE(params.is_object());
  params["sides"] = true;
  const Json step = client.reply(client.send("irlens/logStep", params))["result"];
  CHECK(contains(step["before"]["text"].dump(), "affine.load"));
  CHECK(contains(step["after"]["text"].dump(), "memref.load"));
}

} // namespace
} // namespace irlens::test
