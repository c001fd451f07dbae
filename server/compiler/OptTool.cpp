#include "server/compiler/OptTool.h"

#include "server/compiler/Confinement.h"
#include "server/compiler/Watch.h"
#include "server/platform/Process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace irlens::compiler {

std::string OptTool::name() const { return llvm::sys::path::filename(program).str(); }

static std::string subjectOf(const std::string &program) {
  return "the --opt-tool '" + program + "'";
}

/// Leaves out what a wrapper script has printed around a module, and carriage returns.
static std::string moduleIn(llvm::StringRef printed) {
  enum class Part : std::uint8_t { before, module, after, metadata };
  Part part = Part::before;
  std::string kept;
  for (llvm::StringRef rest = printed; !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    line = line.rtrim('\r');
    const auto [first, others] = line.split(' ');
    if (part == Part::before &&
        (line.starts_with("\"builtin.module\"(") || (first == "module" && line.contains('{'))))
      part = Part::module;
    else if (part == Part::after && line == "{-#")
      part = Part::metadata;
    const bool isAlias =
        first.size() > 1 && (first[0] == '#' || first[0] == '!') && others.starts_with("= ");
    if (part == Part::module || part == Part::metadata || isAlias ||
        (part == Part::after && line.empty()))
      (kept += line) += '\n';
    // A custom printer may leave a brace of its own at the margin, with more of the module below.
    if ((part == Part::module && line.starts_with("}") && !rest.starts_with("  ") &&
         !rest.starts_with("}")) ||
        line == "#-}")
      part = Part::after;
  }
  return part == Part::before ? printed.str() : kept;
}

Output OptTool::execute(std::vector<std::string> flags, const Job &job, bool joinsStreams) {
  const std::string subject = subjectOf(program);
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return unusable(subject, "there is no such executable file");
  flags.insert(flags.begin(), *path);
  platform::Subprocess process;
  process.joinsStreams = joinsStreams;
  if (job.sandboxed && isConfined())
    if (const auto why = confine(process, {.whole = filesOfProgram(*path, timeLimit)}))
      return unusable(subject, *why);
  if (const std::error_code error = process.start(std::move(flags), job.text, job.sandboxed))
    return unusable(subject, platform::explainShortage(error.value()));

  Output output;
  watch(process, timeLimit, job.proceed, {}, subject, output);
  output.ir = std::move(process.out);
  conclude(process, subject, output);
  return output;
}

Output OptTool::run(const Job &job) {
  std::vector<std::string> flags;
  if (job.form == Form::generic)
    flags.emplace_back("--mlir-print-op-generic");
  if (job.form != Form::plain)
    flags.emplace_back("--mlir-print-debuginfo");
  // A client's words only ever go inside this one argument, never into the name of a flag.
  flags.insert(flags.end(), {"--pass-pipeline=builtin.module(" + job.passes + ")",
                             "--allow-unregistered-dialect", "--mlir-disable-threading",
                             "--mlir-print-op-on-diagnostic=false", "-"});
  Output output = execute(std::move(flags), job, /*joinsStreams=*/false);
  output.ir = moduleIn(output.ir);
  if (output.succeeded() && job.form == Form::generic &&
      output.ir.find("\"builtin.module\"(") == std::string::npos)
    return {.end = Output::End::unusable,
            .failure = subjectOf(program) + " printed no IR in generic form"};
  return output;
}

Output OptTool::runWithFlags(std::vector<std::string> flags, Job job, bool joinsStreams) {
  job.sandboxed = true;
  flags.emplace_back("-");
  return execute(std::move(flags), job, joinsStreams);
}

bool OptTool::hasPass(std::string_view name) {
  // The program's own flags are indented by two spaces, and the options of passes by eight.
  const std::string entry = "\n      --" + std::string(name) + ' ';
  // The program may have been built anew since.
  if (help.find(entry) == std::string::npos)
    help = execute({"--help"}, {.sandboxed = true}, /*joinsStreams=*/false).ir;
  return help.find(entry) != std::string::npos;
}

} // namespace irlens::compiler
