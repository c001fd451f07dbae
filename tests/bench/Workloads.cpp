#include "tests/bench/Workloads.h"

#include "tests/support/Environment.h"
#include "tests/support/Shapes.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <random>

namespace irlens::bench {
namespace {

namespace fs = std::filesystem;

Path inputsFolder() { return sourceFolder() / "tests/bench/inputs"; }

/// What clang's front end makes of a source, before any optimisation.
std::string imported(const Path &source, bool debugInfo = false) {
  const std::string llvmIr =
      outputOf({llvmTool("clang"), "-O1", debugInfo ? "-g" : "-g0", "-Xclang",
                "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", inputsFolder() / source});
  CommandLine translate{llvmTool("mlir-translate"), "--import-llvm"};
  if (debugInfo)
    translate.emplace_back("--mlir-print-debuginfo");
  return outputOf(translate, {.input = llvmIr});
}

/// A template's copies for each `{n}` from `first` to `last`.
std::string instances(const std::string &name, int first, int last) {
  const std::string pattern = readFile(inputsFolder() / name);
  std::string text;
  for (int n = first; n <= last; ++n) {
    std::string copy = boost::replace_all_copy(pattern, "{n}", std::to_string(n));
    boost::replace_all(copy, "{n/2}", std::to_string(n / 2));
    text += boost::replace_all_copy(copy, "{n-1}", std::to_string(n - 1));
  }
  return text;
}

std::string loopsText(int count) {
  return "module {\n" + instances("loops.mlir.in", 0, count - 1) + "}\n";
}

std::string gpuText(int count) {
  return "module attributes {gpu.container_module} {\n" + instances("gpu.mlir.in", 1, count) +
         "}\n";
}

/// One C function of many blocks, as a generated lexer or an interpreter is.
std::string branchesText() {
  const TempFolder folder;
  return imported(folder.write("branches.c", "int run(int *state, int x, int y) {\n" +
                                                 instances("branches.c.in", 1, 400) +
                                                 "  return x;\n}\n"));
}

std::string genericText() {
  return outputOf({llvmTool("mlir-opt"), "--mlir-print-op-generic"},
                  {.input = imported("images.c")});
}

CommandLine firPluginArguments() {
  return {"--load-dialect-plugin", buildFolder() / "lib/irlens-fir.so"};
}

std::optional<std::string> fortranText() {
  if (!findFirPlugin())
    return std::nullopt;
  const TempFolder folder;
  std::string text = outputOf({llvmTool("flang"), "-fc1", "-emit-hlfir", "-fopenmp", "-o", "-",
                               folder.write("solver.f90", instances("solver.f90.in", 1, 150))});
  // fir-lsp-server 22 rejects the data layout that Flang writes.
  const std::size_t layout = text.find("dlti.dl_spec");
  return text.erase(layout, text.find("fir.defaultkind") - layout);
}

std::optional<std::string> fromCorpus(const Path &name) {
  const std::optional<Path> path = findShared("corpus" / name);
  return path ? std::optional(readFile(*path)) : std::nullopt;
}

/// Puts `prefix` before every symbol name outside strings.
std::string renamed(std::string_view ir, const std::string &prefix) {
  std::string text;
  bool inString = false;
  for (std::size_t i = 0; i < ir.size(); ++i) {
    text += ir[i];
    if (ir[i] == '\\') {
      text += ir[++i];
    } else if (ir[i] == '"') {
      inString = !inString;
    } else if (ir[i] == '@' && !inString) {
      inString = ir[i + 1] == '"';
      if (inString)
        text += ir[++i];
      text += prefix;
    }
  }
  return text;
}

} // namespace

Path Workload::path() const {
  return !file.empty() ? file : buildFolder() / "workloads" / (name + ".mlir");
}

bool Workload::prepare() const {
  if (!file.empty())
    return true;
  auto newest = fs::last_write_time(sourceFolder() / "tests/bench/Workloads.cpp");
  newest = std::max(newest, fs::last_write_time(sourceFolder() / "tests/support/Shapes.cpp"));
  for (const auto &input : fs::directory_iterator(inputsFolder()))
    newest = std::max(newest, input.last_write_time());
  if (fs::exists(path()) && fs::last_write_time(path()) > newest)
    return true;
  const std::optional<std::string> generated = generate();
  if (generated)
    writeFile(path(), *generated);
  return generated.has_value();
}

CommandLine Workload::irlens(const CommandLine &more) const {
  CommandLine command{irlensProgram()};
  command.insert(command.end(), more.begin(), more.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

CommandLine Workload::upstreamOpt(const std::string &flag) const {
  return {llvmTool(tools + "-opt"), flag, path(), "-o", "/dev/null"};
}

CommandLine Workload::upstreamServer() const { return {llvmTool(tools + "-lsp-server")}; }

static std::vector<Workload> allWorkloads() {
  std::vector<Workload> all = {
      {"c", "real", [] { return imported("images.c"); }},
      {"c-debug", "real", [] { return imported("images.c", true); }},
      {"cpp", "real", [] { return imported("json.cpp"); }},
      {"c-audio", "further", [] { return imported("audio.c"); }},
      {"c-tools", "further", [] { return imported("tools.c"); }},
      {"cpp-format", "further", [] { return imported("format.cpp"); }},
      {"cpp-debug", "further", [] { return imported("format.cpp", true); }},
      {"fortran", "further", fortranText, "fir", firPluginArguments()},
      {"loops", "further", [] { return loopsText(2000); }},
      {"gpu", "further", [] { return gpuText(2000); }},
      {"generic", "further", genericText},
      {"model", "huge", [] { return modelText(1000, true); }},
      {"model-100k", "huge", [] { return modelText(7700, false); }},
      {"branches", "huge", branchesText},
      {"deepseek", "huge",
       [] {
         return fromCorpus("buddy-mlir/examples/BuddyDeepSeekR1/subgraph0_decode_bufferize.mlir");
       }},
      {"small", "small", [] { return gpuText(2); }},
  };
  for (const Shape &shape : shapes())
    all.push_back({std::string(shape.name), "shapes", [&] { return shape.text(shape.usualSize); }});
  return all;
}

std::span<const Workload> workloads() {
  static const std::vector<Workload> all = allWorkloads();
  return all;
}

std::string modelText(int layers, bool weights) {
  std::string text = "func.func private @relu(%x: f32) -> f32 {\n"
                     "  %zero = arith.constant 0.0 : f32\n"
                     "  %y = arith.maximumf %x, %zero : f32\n"
                     "  return %y : f32\n"
                     "}\n"
                     "func.func @model(%layer0: memref<64xf32>) {\n"
                     "  %c0 = arith.constant 0 : index\n"
                     "  %c1 = arith.constant 1 : index\n"
                     "  %c64 = arith.constant 64 : index\n";
  std::mt19937 random(seed());
  for (const std::string name : {"%weights0", "%weights1"}) {
    std::string digits(weights ? 262144 * 8 : 8, '0');
    std::ranges::generate(digits, [&] { return "0123456789ABCDEF"[random() % 16]; });
    text += "  " + name + " = arith.constant dense<\"0x" + digits + "\"> : tensor<262144xf32>\n";
  }
  return text + instances("layer.mlir.in", 1, layers) + "  return\n}\n";
}

std::string smallText(int number) {
  return number % 2 == 0 ? gpuText(1 + (number % 3)) : modelText(1 + (number % 5), false);
}

Workload repeated(const Workload &base, int times) {
  Workload larger = base;
  larger.name += "-x" + std::to_string(times);
  larger.file.clear();
  larger.generate = [base, times] {
    const std::string text = base.text();
    const std::size_t module = text.starts_with("module") ? 0 : text.find("\nmodule");
    if (module == std::string::npos)
      throw std::runtime_error(base.name + " has no module to repeat");
    const std::size_t begin = text.find('\n', module + 1);
    const std::size_t end = text.rfind("\n}");
    std::string result = text.substr(0, end);
    for (int copy = 1; copy < times; ++copy)
      result += renamed(std::string_view(text).substr(begin, end - begin),
                        "copy" + std::to_string(copy) + "_");
    return result + text.substr(end);
  };
  return larger;
}

} // namespace irlens::bench
