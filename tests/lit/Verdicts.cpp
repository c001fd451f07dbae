#include "tests/lit/Helpers.h"

#include <random>

using namespace irlens::test;

namespace {

using Strings = std::vector<std::string>;

std::string input(const std::string &name) {
  return readFile(sourceFolder() / "tests/lit/inputs" / name);
}

const std::string body = R"(
// CHECK-LABEL: func @f
// CHECK-COUNT-1: arith.addi
// CHECK-NOT: arith.addi
// TWO-COUNT-2: arith.addi
// GENERIC: "arith.addi"
// TYPE: -> [[T]] {
// STRICT:func.func  @f
// DUMP: IR Dump After CSE
func.func @f(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  %y = arith.addi %a, %a : i32
  %z = arith.muli %x, %y : i32
  return %z : i32
}
)";

} // namespace

TEST_CASE("the verdict is that of a shell with mlir-opt and FileCheck") {
  std::map<bool, int> verdicts;
  for (const std::string &line :
       Strings{"mlir-opt %s --cse | FileCheck %s",
               "mlir-opt %s | FileCheck %s",
               "mlir-opt %s | not FileCheck %s",
               "not mlir-opt %s",
               "mlir-opt < %s | FileCheck -check-prefix TWO %s",
               "mlir-opt %s | FileCheck %s --check-prefixes=TWO,UNUSED",
               "mlir-opt %s | FileCheck %s --check-prefixes=TWO,UNUSED --allow-unused-prefixes",
               "mlir-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC",
               "mlir-opt %s | FileCheck %s --check-prefix=GENERIC",
               "mlir-opt %s -mlir-print-op-generic | mlir-opt -cse \\\n// RUN: | FileCheck %s",
               "mlir-opt %s --emit-bytecode | mlir-opt -p 'builtin.module(cse)' | FileCheck %s",
               "mlir-opt %s | FileCheck %s --check-prefix=TYPE -DT=i32",
               "mlir-opt %s | FileCheck %s --check-prefix=TYPE -DT=i64",
               "mlir-opt %s | FileCheck %s --check-prefix=STRICT",
               "mlir-opt %s | FileCheck %s --check-prefix=STRICT --strict-whitespace",
               "mlir-opt %s -cse | FileCheck %s --implicit-check-not=\"arith.muli\"",
               "mlir-opt %s -cse -o %t && FileCheck %s < %t",
               "mlir-opt %s -cse > %t.a\n// RUN: FileCheck %s --input-file=%t.a",
               "mlir-opt %s -cse -o /dev/null | FileCheck %s",
               "mlir-opt %s -cse --mlir-print-ir-after-all 2>&1 | FileCheck %s --check-prefix=DUMP",
               "mlir-opt %s -cse --mlir-print-ir-after-all | FileCheck %s --check-prefix=DUMP",
               "mlir-opt %s --canonicalize=nope=1 | FileCheck %s",
               "mlir-opt %s -c\\\n// RUN:se | FileCheck %s",
               "mlir-opt %s -cse | FileCheck %s --match-full-lines --match-full-lines=false",
               "mlir-opt %s > %t && mlir-opt %t > %t && FileCheck %s --check-prefix=TWO < %t",
               "cat %s | mlir-opt --pass-pipeline='func.func(cse)' | FileCheck %s"}) {
    const std::string text = "// RUN: " + line + body;
    const bool passes = passesInShell(text);
    ++verdicts[passes];
    const Json result = runTests(text);
    CHECK_MESSAGE(result["status"] == (passes ? "passed" : "failed"), line, result.dump());
    CHECK(result["diagnostics"].empty() == passes);
  }
  CHECK(verdicts[true] > 8);
  CHECK(verdicts[false] > 8);
}

TEST_CASE("so is that of the corpus's tests, as they are and with a CHECK spoiled") {
  std::vector<CorpusFile> files = corpus();
  std::erase_if(files, [](const CorpusFile &file) {
    return file.bytes > 30'000 || !contains(readFile(file.path), "RUN: mlir-opt");
  });
  std::ranges::shuffle(files, std::mt19937(seed()));
  files.resize(std::min<std::size_t>(files.size(), scaled(8)));
  for (const CorpusFile &file : files) {
    const std::string text = readFile(file.path);
    for (const std::string &version : {text, replaced(text, "CHECK: ", "CHECK: spoiled ")})
      if (const Json result = runTests(version); std::ranges::none_of(
              result["runs"], [](const Json &ran) { return ran.contains("reason"); }))
        CHECK_MESSAGE((result["status"] == "passed") == passesInShell(version), file.name);
  }
}

TEST_CASE("a line that cannot be run is neither passed nor run") {
  const TempFolder folder;
  const std::string file = folder.path() / "made";
  for (const std::string &line :
       Strings{"touch " + file,
               "mlir-opt %s > " + file,
               "mlir-opt %s -o " + file,
               "mlir-opt %s; touch " + file,
               "mlir-opt %s $(touch " + file + ")",
               "mlir-opt %s --mlir-generate-reproducer=" + file,
               "mlir-opt %s --snapshot-op-locations=filename=" + file,
               "mlir-opt %s --load-pass-plugin=x.so",
               "mlir-opt %s --my-own-pass",
               "mlir-opt %s --help",
               "mlir-opt %S/other.mlir",
               "mlir-opt %s | mlir-runner",
               "mlir-opt %s | FileCheck other",
               "FileCheck %s < %t",
               "mlir-opt %s\n// REQUIRES: gpu",
               "mlir-opt %s \\",
               "mlir-opt %s %s",
               "mlir-opt %s -o",
               "mlir-opt %s > %t/x",
               "mlir-opt %s | FileCheck %s -DT",
               "mlir-opt %s | FileCheck %s -DT=%shlibext",
               "not mlir-opt %s --transform-preload-library=transform-library-paths=a.mlir",
               "mlir-opt %s\n// REQUIRES: !asserts",
               "mlir-opt %s\n// UNSUPPORTED: asserts",
               "mlir-opt %s\n// XFAIL: asserts",
               "mlir-opt %s\n// REQUIRES: *",
               "mlir-opt %s\n// XFAIL: a &&",
               "mlir-opt %s\n// UNSUPPORTED: system-{{l.*}}",
               "mlir-opt %s\n// REDEFINE: %{a} = b",
               "mlir-opt %s\n// DEFINE: %{a} = b\n// DEFINE: %{a} = b"}) {
    const Json result = runTests("// RUN: " + line + body);
    CHECK_MESSAGE(result["status"] == "notRun", line);
    CHECK(!result.value("reason", "").empty());
  }
  CHECK(!std::filesystem::exists(file));
  CHECK(runTests("// RUN: acme-opt %s\nacme.op")["status"] == "notRun");
  CHECK(
      runTests(
          "// RUN: acme-opt %s -allow-unregistered-dialect\n\"acme.op\"() : () -> ()")["status"] ==
      "notRun");
  CHECK(runTests("// RUN: mlir-opt %s\nacme.op")["status"] == "failed");
}

TEST_CASE("the named tool runs the lines, with its passes and none of its other flags") {
  const TempFolder folder;
  const auto test = [&](const std::string &tool, const std::string &text) {
    return runIrlens({"test", "--opt-tool", tool, folder.write("a.mlir", "// RUN: " + text)});
  };
  const std::string opt = llvmTool("mlir-opt");
  CHECK(test(opt, "acme-opt %s -cse | FileCheck %s" + body).status == 0);
  CHECK(test(opt, "acme-opt %s | FileCheck %s" + body).status == 1);
  CHECK(test(opt, "acme-opt %s\nacme.op").status == 2);
  CHECK(test(opt, "mlir-opt %s -cse -mlir-print-ir-after-all -o /dev/null 2>&1 | FileCheck %s "
                  "-check-prefix=DUMP" +
                      body)
            .status == 0);
  CHECK(contains(test(opt, "mlir-opt %s --load-pass-plugin=x.so" + body).out, "is not a pass of"));
  CHECK(contains(test("no-such-opt", "acme-opt %s -cse" + body).out, "cannot be run"));
  const Outcome mixed =
      runIrlens({"test", "--opt-tool", opt, sourceFolder() / "tests/lit/inputs/mixed.mlir"});
  CHECK(mixed.out == runIrlens({"test", sourceFolder() / "tests/lit/inputs/mixed.mlir"}).out);
}

TEST_CASE("lit's other keywords count") {
  const std::string fails = "// RUN: mlir-opt %s | FileCheck %s\n";
  CHECK(runTests(fails + "// XFAIL: *" + body)["status"] == "passed");
  CHECK(runTests(fails + "// XFAIL: system-aix || target={{s390.*}}" + body)["status"] == "failed");
  CHECK(runTests("// RUN: mlir-opt %s\n// XFAIL: !system-aix" + body)["status"] == "failed");
  CHECK(runTests("// RUN: mlir-opt %s\n// END.\n" + fails + body)["status"] == "passed");
  CHECK(runTests("// RUN: mlir-opt %s\n// REQUIRES: gpu || system-linux" + body)["status"] ==
        "passed");
  CHECK(runTests("// RUN: mlir-opt %s | FileCheck %s -check-prefix=TYPE -DT=i%(line+31)" +
                 body)["status"] == "passed");
  const Json defined = runTests(R"(// DEFINE: %{passes} = --cse
// DEFINE: %{check} = mlir-opt %s %{passes} \
// DEFINE:   | FileCheck %s
// RUN: %{check}
// REDEFINE: %{passes} =
// RUN: %{check})" + body);
  CHECK(defined["runs"][0]["status"] == "passed");
  CHECK(defined["runs"][1]["status"] == "failed");
}

TEST_CASE("each failure is on its own line, whatever the line ends") {
  const std::string text = input("mixed.mlir");
  Strings expected{"6 check", "18 staleExpectation", "19 unexpected", "25 staleExpectation",
                   "32 unexpected"};
  // That version's verifier stops at the first function that fails.
  if (mlirVersion() == 20)
    expected.emplace_back("35 staleExpectation");
  for (const std::string &version : {text, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n")}) {
    const Json result = runTests(version);
    CHECK(placesOf(result["diagnostics"]) == expected);
    CHECK(contains(result["diagnostics"][0]["message"].get<std::string>(),
                   "canonicalize removed the arith.addi on line 11"));
    CHECK(result["diagnostics"][1]["severity"] == 2);
  }
}

TEST_CASE("a pass's error that is announced is no failure") {
  CHECK(runTests(input("announced.mlir"))["status"] == "passed");
  CHECK(runIrlens({"pipeline", "-", "--one-shot-bufferize"}, {.input = input("announced.mlir")})
            .status == 0);
}

TEST_CASE("a chunk that FileCheck does not reach has not passed") {
  const auto statuses = [](const std::string &second) {
    const auto chunk = [](const std::string &name, const std::string &check) {
      return "// CHECK-LABEL: @" + check + "\nfunc.func @" + name + "() { return }\n// -----\n";
    };
    const Json result = runTests("// RUN: mlir-opt %s -split-input-file | FileCheck %s\n" +
                                 chunk("a", "a") + chunk("b", second) + chunk("c", "c"));
    Strings found;
    for (const Json &each : result["chunks"])
      found.push_back(each["name"].get<std::string>() + ' ' + each["status"].get<std::string>());
    found.pop_back();
    return found;
  };
  CHECK(statuses("b\n// CHECK: nothing") == Strings{"@a passed", "@b failed", "@c passed"});
  CHECK(statuses("gone").back() == "@c notRun");
  const Json unsplit = runTests("// RUN: mlir-opt %s | FileCheck %s" + body + "// -----\nnonsense");
  CHECK(unsplit["chunks"][0]["status"] == "notRun");
}

TEST_CASE("the flags of a RUN line do not outlast it") {
  LspClient client;
  const std::string uri = client.open("// RUN: mlir-opt %s --mlir-print-op-generic" + body);
  CHECK(client.query("irlens/runTests", uri)["status"] == "passed");
  CHECK(client.query("irlens/runPipeline", uri, {{"pipeline", "cse"}})["output"] ==
        runMlirOpt({"--cse"}, body).out);
}

TEST_CASE("the command line tells failing tests from those that cannot be run") {
  const TempFolder folder;
  folder.write("all/input.mlir", body);
  folder.write("all/good.mlir", "// RUN: mlir-opt %s" + body);
  const auto test = [&] { return runIrlens({"test", folder.path() / "all"}); };
  CHECK(test().out == "1 test: 1 passed, 0 failed, 0 not run\n");
  CHECK(test().status == 0);
  folder.write("all/other.mlir", "// RUN: other %s" + body);
  CHECK(test().status == 2);
  folder.write("all/bad.mlir", "// RUN: not mlir-opt %s" + body);
  CHECK(test().status == 1);
  CHECK(runIrlens({"test", folder.path() / "all/input.mlir"}).status == 2);
}
