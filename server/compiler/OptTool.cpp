#include "server/compiler/OptTool.h"

#include "server/compiler/Watch.h"
#include "server/platform/Process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace irlens::compiler {

std::string OptTool::name() const { return llvm::sys::path::filename(program).str(); }

Output OptTool::run(const Job &job) {
  const std::string subject = "the --opt-tool '" + program + "'";
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return unusable(subject, "there is no such executable file");

  std::vector<std::string> command{*path};
  if (job.form == Form::generic)
    command.emplace_back("--mlir-print-op-generic");
  if (job.form != Form::plain)
    command.emplace_back("--mlir-print-debuginfo");
  // A client's words only ever go inside this one argument, never into the name of a flag.
  command.insert(command.end(), {"--pass-pipeline=builtin.module(" + job.passes + ")",
                                 "--allow-unregistered-dialect", "--mlir-disable-threading",
                                 "--mlir-print-op-on-diagnostic=false", "-"});
  platform::Subprocess process;
  if (const std::error_code error = process.start(std::move(command), job.text, job.sandboxed))
    return unusable(subject, platform::explainShortage(error.value()));

  Output output;
  watch(process, timeLimit, job.proceed, {}, subject, output);
  output.ir = std::move(process.out);
  conclude(process, subject, output);
  if (output.succeeded() && job.form == Form::generic &&
      output.ir.find("\"builtin.module\"(") == std::string::npos)
    return {.end = Output::End::unusable, .failure = subject + " printed no IR in generic form"};
  return output;
}

} // namespace irlens::compiler
