/// `mlir-opt`'s own driver, run in this process with the dialects and passes that irlens has.
#include "passes/compat/Support.h"
#include "passes/pipeline/Flags.h"
#include "passes/pipeline/Plan.h"
#include "server/features/lit/Programs.h"
#include "server/features/pipeline/PassTimer.h"
#include "server/ir/foreign/DialectUse.h"
#include "server/platform/StandardStreams.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <array>

namespace irlens::lit {
namespace {

using llvm::StringRef;

/// Passes become flags when this is first called, so they must be registered by then.
mlir::DialectRegistry &prepareDriver(const Snapshot &snapshot) {
  static mlir::DialectRegistry registry;
  [[maybe_unused]] static const bool prepared = [&] {
    passes::pipeline::registerPasses();
    snapshot.registry().appendTo(registry);
    mlir::MlirOptMainConfig::registerCLOptions(registry);
    mlir::registerAsmPrinterCLOptions();
    mlir::registerMLIRContextCLOptions();
    mlir::registerPassManagerCLOptions();
    mlir::registerDefaultTimingManagerCLOptions();
    return true;
  }();
  return registry;
}

/// A flag or a pass that only another build of the program has.
std::optional<std::string> findUnknown(const OptJob &job) {
  for (const std::string &argument : job.flags) {
    const Flag flag(argument);
    if (flag.name != "pass-pipeline") {
      if (isHarmlessDriverFlag(flag.name) ? !llvm::cl::getRegisteredOptions().contains(flag.name)
                                          : !passes::pipeline::isRegistered(flag.name))
        return "--" + flag.name.str();
      continue;
    }
    llvm::Expected<passes::pipeline::PipelineOutline> outline =
        passes::pipeline::outline(flag.value.value_or(""));
    if (!outline) {
      llvm::consumeError(outline.takeError());
      continue;
    }
    for (const passes::pipeline::Element &element : outline->elements)
      if (!passes::pipeline::isRegistered(element.name))
        return element.name;
  }
  return std::nullopt;
}

Exit drive(const OptJob &job, mlir::DialectRegistry &registry) {
  using Output = platform::CapturedOutput;
  const Output output([] { llvm::outs().flush(); },
                      job.errorsToOutput ? Output::Streams::together : Output::Streams::apart);
  std::vector<const char *> arguments = {job.program.c_str()};
  for (const std::string &flag : job.flags)
    arguments.push_back(flag.c_str());
  // The flags are global, and would otherwise change how other requests print IR.
  const auto reset = compat::atScopeExit(llvm::cl::ResetAllOptionOccurrences);
  std::string written;
  llvm::raw_string_ostream file(job.file ? *job.file : written);
  const bool succeeded = llvm::cl::ParseCommandLineOptions(static_cast<int>(arguments.size()),
                                                           arguments.data(), "", &llvm::errs()) &&
                         mlir::succeeded(mlir::MlirOptMain(
                             job.file ? static_cast<llvm::raw_ostream &>(file) : llvm::outs(),
                             llvm::MemoryBuffer::getMemBuffer(job.input, job.inputName), registry,
                             mlir::MlirOptMainConfig::createFromCLOptions()));
  return {succeeded ? Exit::Kind::succeeded : Exit::Kind::failed, output.wholeText(),
          output.errorText()};
}

Exit needsTool(const std::string &what, const OptJob &job) {
  Exit exit =
      Exit::notRun("irlens lacks " + what + "; name your " + job.program + " with --opt-tool");
  exit.needsTool = true;
  return exit;
}

/// In the sandbox such a pass finds no file and no program, and says so in words of its own.
bool reachesOutside(StringRef argument) {
  const Flag flag(argument);
  return llvm::any_of(
      std::array{"path=", "paths=", "file=", "filename=", "gpu-module-to-binary", "gpu-lower-to-"},
      [&](StringRef part) {
        return flag.name.starts_with(part) || flag.value.value_or("").contains(part);
      });
}

/// Ops that are unregistered here may have a verifier, folders and a syntax in the real program.
std::optional<std::string> findForeignDialect(const OptJob &job, const Snapshot &snapshot) {
  ir::DialectUse use;
  if (llvm::is_contained(job.flags, "--allow-unregistered-dialect"))
    use.add(job.input, snapshot.registry());
  return use.unknown.empty() ? std::nullopt : std::optional(*use.unknown.begin());
}

} // namespace

bool isHarmlessDriverFlag(StringRef name) {
  constexpr std::array names = {"split-input-file",
                                "output-split-marker",
                                "allow-unregistered-dialect",
                                "verify-diagnostics",
                                "verify-each",
                                "verify-roundtrip",
                                "no-implicit-module",
                                "run-reproducer",
                                "emit-bytecode",
                                "emit-bytecode-version",
                                "dump-pass-pipeline",
                                "pass-pipeline",
                                "mlir-use-nameloc-as-prefix",
                                "mlir-pretty-debuginfo",
                                "mlir-diagnostic-verbosity-level",
                                "mlir-very-unsafe-disable-verifier-on-parsing"};
  constexpr std::array prefixes = {"mlir-print-", "mlir-elide-", "mlir-disable-", "mlir-timing",
                                   "mlir-pass-statistics"};
  return llvm::is_contained(names, name) ||
         (name != "mlir-print-ir-tree-dir" &&
          llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); }));
}

Exit runOpt(Snapshot &snapshot, const OptJob &job, std::optional<double> timeout) {
  // These two are not built on MLIR, and print IR in their own way.
  if (job.program == "xdsl-opt" || job.program == "scair-opt")
    return Exit::notRun("irlens cannot stand in for " + job.program);
  mlir::DialectRegistry &registry = prepareDriver(snapshot);
  if (const std::optional<std::string> unknown = findUnknown(job)) {
    Exit exit = needsTool(*unknown, job);
    if (passes::pipeline::isDriverFlag(Flag(*unknown).name))
      exit.reason = "irlens does not pass on " + *unknown;
    return exit;
  }
  const bool standsIn = job.program != "mlir-opt";
  if (const auto dialect = standsIn ? findForeignDialect(job, snapshot) : std::nullopt)
    return needsTool("the dialect " + *dialect, job);
  Exit exit;
  const std::uint64_t fingerprint =
      llvm::xxh3_64bits(job.input) ^ llvm::xxh3_64bits(llvm::join(job.flags, "\n"));
  if (const auto failure = pipeline::PassTimer(snapshot, timeout)
                               .guard({"the RUN line's passes", fingerprint, job.input.size()},
                                      [&] { exit = drive(job, registry); }))
    return {failure->cause == passes::StepFailure::Cause::crashed ? Exit::Kind::crashed
                                                                  : Exit::Kind::notRun,
            {},
            {},
            failure->message};
  if (wasConfined(exit) ||
      (exit.kind == Exit::Kind::failed && llvm::any_of(job.flags, reachesOutside)))
    return Exit::notRun(confinedReason);
  if (standsIn && lacksSomething(exit))
    return needsTool("a dialect or an op that it uses", job);
  // `mlir-opt` fails just so, unless the user has a build with more in it.
  exit.needsTool = lacksSomething(exit);
  return exit;
}

} // namespace irlens::lit
