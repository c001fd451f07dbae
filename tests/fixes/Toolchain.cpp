#include "tests/fixes/Toolchain.h"

#include "tests/support/Test.h"

namespace irlens::test {
namespace {

constexpr std::string_view dltiName = "dlti.dl_spec = ";

/// The attribute that gives this machine's layout as LLVM writes it.
const std::string &layoutString() {
  static const std::string attribute = [] {
    const std::string empty = outputOf({llvmTool("clang"), "-S", "-emit-llvm", "-xc", "-", "-o-"});
    const std::size_t begin = empty.find('"', empty.find("target datalayout"));
    return "llvm.data_layout = " + empty.substr(begin, empty.find('\n', begin) - begin);
  }();
  return attribute;
}

} // namespace

std::string importC(const std::string &source, std::string_view flags) {
  CommandLine compile = {llvmTool("clang"), "-w", "-c", "-emit-llvm", "-xc", "-", "-o-"};
  CommandLine import = {llvmTool("mlir-translate"), "--import-llvm"};
  for (const std::string_view flag : split(flags, ' ')) {
    compile.emplace_back(flag);
    if (flag.starts_with("-g"))
      import.emplace_back("--mlir-print-debuginfo");
  }
  return outputOf(import, {.input = outputOf(compile, {.input = source})});
}

std::string withLayout(std::string module, Layout layout) {
  if (layout == Layout::dlti)
    return module;
  const std::size_t begin = module.find(dltiName);
  const std::size_t end = module.find(", llvm.ident", begin);
  REQUIRE(end != std::string::npos);
  return layout == Layout::string ? module.replace(begin, end - begin, layoutString())
                                  : module.erase(begin, end + 2 - begin);
}

Outcome runModule(std::string module, const Build &build) {
  // A module with no layout gets this machine's only now, as from a compiler's last stage.
  constexpr std::string_view header = "module attributes {";
  if (const std::size_t at = module.find(header);
      at != std::string::npos && !contains(module, dltiName) && !contains(module, layoutString()))
    module.insert(at + header.size(), layoutString() + ", ");

  const TempFolder folder;
  const std::string program = folder.path() / "program";
  std::vector<CommandLine> steps = {{llvmTool("mlir-translate"), "--mlir-to-llvmir"},
                                    {llvmTool("clang"), "-fuse-ld=lld", "-Wno-override-module",
                                     "-fverify-intermediate-code", "-xir", "-", "-xnone", "-lm",
                                     "-o", program}};
  steps.back().insert(steps.back().end(), build.flags.begin(), build.flags.end());
  if (build.needsLowering)
    steps.insert(steps.begin(),
                 {llvmTool("mlir-opt"), "--convert-bufferization-to-memref", "--expand-realloc",
                  "--convert-linalg-to-loops", "--expand-strided-metadata", "--lower-affine",
                  "--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm",
                  "--reconcile-unrealized-casts"});
  for (const CommandLine &step : steps) {
    Outcome outcome = run(step, {.input = std::move(module)});
    if (outcome.status != 0 || contains(outcome.err, "invalid debug info"))
      return {-1, "", outcome.err.substr(0, 2000)};
    module = std::move(outcome.out);
  }
  CommandLine command = build.arguments;
  command.insert(command.begin(), program);
  return run(command, {.folder = folder.path()});
}

} // namespace irlens::test
