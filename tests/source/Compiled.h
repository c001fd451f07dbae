#pragma once

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {

/// A folder to compile and to run irlens in.
struct Project : TempFolder {
  /// To LLVM IR with debug info, which is text unless `options` has `-c`.
  void compile(const std::string &file, CommandLine options = {"-S"}) const {
    options.insert(options.begin(), {llvmTool("clang"), "-g", "-O1", "-Xclang",
                                     "-disable-llvm-passes", "-emit-llvm", file});
    outputOf(options, {.folder = path()});
  }
  Outcome irlens(const CommandLine &arguments) const {
    return runIrlens(arguments, {.folder = path()});
  }
  Json json(CommandLine arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Outcome outcome = irlens(arguments);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return Json::parse(outcome.out);
  }
};

/// With the manual's sum.c, compiled to sum.ll.
struct SumProject : Project {
  SumProject() {
    write("sum.c", readFile(sourceFolder() / "docs/examples/sum.c"));
    compile("sum.c");
  }
  /// By MLIR's own tool.
  std::string import() const {
    CommandLine command{llvmTool("mlir-translate"), "--import-llvm", "--mlir-print-debuginfo",
                        "sum.ll"};
    if (mlirVersion() >= 22)
      command.emplace_back("--convert-debug-rec-to-intrinsics");
    return outputOf(command, {.folder = path()});
  }
};

} // namespace irlens::test
