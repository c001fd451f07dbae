/// The user's `--opt-tool`, run with the flags of a RUN line.
#include "server/compiler/OptTool.h"
#include "server/features/lit/Programs.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::lit {

using llvm::StringRef;

/// The tool reads standard input, and calls it so in locations.
static std::string withName(StringRef printed, const OptJob &job) {
  constexpr StringRef piped = "<stdin>";
  return StringRef(job.input).contains(piped)
             ? printed.str()
             : llvm::join(llvm::split(printed, piped), job.inputName);
}

Exit runTool(Snapshot &snapshot, const OptJob &job, compiler::OptTool &tool) {
  using End = compiler::Output::End;
  const compiler::Job input{.text = job.input,
                            .proceed = [&] { return snapshot.checkpoint(0, 1); }};
  // A flag of the tool's own might load code, so only its passes are let through.
  for (const std::string &flag : job.flags)
    if (!isHarmlessDriverFlag(Flag(flag).name) && !tool.hasPass(Flag(flag).name)) {
      const compiler::Output empty = tool.runWithFlags({}, {}, /*joinsStreams=*/false);
      return Exit::notRun(empty.succeeded()
                              ? "--" + Flag(flag).name.str() + " is not a pass of " + tool.name()
                              : empty.failure);
    }
  // With `-o`, the IR is to be told from the log.
  const compiler::Output output =
      tool.runWithFlags(job.flags, input, job.errorsToOutput && !job.file);
  if (output.end == End::crashed)
    return {.kind = Exit::Kind::crashed, .reason = output.failure};
  if (output.end != End::succeeded && output.end != End::failed)
    return Exit::notRun(output.failure);

  const bool isBytecode = StringRef(output.ir).starts_with("ML\xEFR");
  Exit exit{output.succeeded() ? Exit::Kind::succeeded : Exit::Kind::failed,
            isBytecode ? output.ir : withName(output.ir, job), withName(output.log, job)};
  if (wasConfined(exit))
    return Exit::notRun(confinedReason);
  if (programNamed(tool.name()) != job.program && lacksSomething(exit))
    return Exit::notRun(tool.name() + " lacks a pass or a dialect that " + job.program +
                        " may have");
  if (job.file) {
    if (!isBytecode && !isOnlyIr(exit.out))
      return Exit::notRun("with -o, what a pass prints cannot be told from the IR");
    *job.file = std::exchange(exit.out, job.errorsToOutput ? std::exchange(exit.err, {}) : "");
  }
  return exit;
}

} // namespace irlens::lit
