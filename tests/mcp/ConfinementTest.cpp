/// Passes that run in the user's compiler keep to the roots too.
#include "tests/compilers/Compilers.h"
#include "tests/support/Daemon.h"

using namespace irlens::test;

namespace {

/// MLIR 19 reads this and later versions do not, so it is left to that compiler.
const std::string oldSyntax = R"(func.func @f(%m: memref<4xf32>) {
  %b = bufferization.to_tensor %m : memref<4xf32>
  return
})";

const std::string toyText = "func.func @f(%a: i32) {\n  %b = toy.twice %a : i32\n  return\n}";

std::string toyTool(const TempFolder &folder) {
  return script(folder, "exec '" + llvmTool("mlir-opt") +
                            "' '--load-dialect-plugin=" + toyPlugin() + "' \"$@\"");
}

/// A pass that reads the file, and quotes it in an error.
std::string preload(const Path &file) {
  return "transform-preload-library{transform-library-paths=" + file.string() + "}";
}

struct Folders {
  TempFolder root;
  TempFolder outside;

  std::string pipeline(CommandLine arguments, const std::string &text,
                       const std::string &passes) const {
    root.write("a.mlir", text);
    const Json params = {{"name", "pipeline"},
                         {"arguments", {{"path", "a.mlir"}, {"pipeline", passes}}}};
    arguments.insert(arguments.begin(), "mcp");
    return runIrlens(arguments,
                     {.input = requestOf("tools/call", params).dump(), .folder = root.path()})
        .out;
  }

  void checkReading(const CommandLine &arguments, const std::string &text) const {
    const std::string shown = pipeline(arguments, text, preload(root.write("b.mlir", "shown")));
    CHECK_MESSAGE(contains(shown, "'shown'"), shown);
    const std::string refused =
        pipeline(arguments, text, preload(outside.write("b.mlir", "hidden")));
    CHECK_MESSAGE(contains(refused, "Permission denied"), refused);
    CHECK_FALSE(contains(refused, "hidden"));
  }
};

} // namespace

TEST_CASE_FIXTURE(Folders, "an opt tool's passes read only under the roots") {
  const TempFolder tools;
  checkReading({"--opt-tool", toyTool(tools)}, toyText);
}

TEST_CASE("a daemon's opt tool keeps to the roots, and away from the token") {
  const TempFolder tools;
  const Daemon daemon({"--opt-tool", toyTool(tools)});
  LspClient client = daemon.connect();
  const std::string uri = client.open(toyText);
  const auto run = [&](const Path &file) { return runPipeline(client, uri, preload(file)).dump(); };
  CHECK(contains(run(daemon.root.write("b.mlir", "shown")), "'shown'"));
  CHECK(contains(run(daemon.home.write("b.mlir", "hidden")), "Permission denied"));

  const Daemon wide({"--opt-tool", toyTool(tools), "--root", tools.path().parent_path()});
  LspClient other = wide.connect();
  const Json result = runPipeline(other, other.open(toyText), preload(wide.tokenFile));
  CHECK_MESSAGE(contains(result.dump(), "Permission denied"), result.dump());
}

TEST_CASE_FIXTURE(Folders, "a Python package's passes read only under the roots") {
  if (const std::string python = findPython("python-mlir"); !python.empty())
    checkReading({"--python", python}, oldSyntax);
}

TEST_CASE_FIXTURE(Folders, "JAX and Triton can still load themselves to run passes") {
  const std::string python = findPython();
  if (python.empty())
    return;
  // With a location, the passes also run all at once.
  const std::string kernel =
      "tt.func @f() {\n %p = tt.get_program_id x : i32 loc(\"k.py\":1:1)\n tt.return\n}";
  for (const std::string &text : {jaxText, kernel}) {
    const std::string reply = pipeline({"--python", python}, text, "cse,symbol-dce");
    CHECK_FALSE_MESSAGE(contains(reply, "error"), reply);
    CHECK_MESSAGE(contains(reply, "1 changed"), reply);
  }
}
