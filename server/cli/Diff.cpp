#include "server/cli/Diff.h"

#include "server/cli/Terminal.h"
#include "server/front/Files.h"
#include "server/platform/FileSystem.h"
#include "server/platform/Process.h"

#include "llvm/Support/Program.h"

namespace irlens {

static protocol::Error cannotRun(const std::string &why) {
  return {.message = "cannot run 'diff': " + why};
}

/// LLVM has no line diff that scales; its own `doSystemDiff` runs this program too.
protocol::Expected<std::string> unifiedDiff(const std::string &event, const std::string &before,
                                            const std::string &after) {
  const llvm::ErrorOr<std::string> diff = llvm::sys::findProgramByName("diff");
  if (!diff)
    return cannotRun("it is not on PATH");
  // Files in memory, which `diff` inherits and which no signal can leave behind. The last takes its
  // output, so that a failure to write ours is not mistaken for a failure of `diff`.
  std::vector<platform::Descriptor> files;
  std::vector<std::string> paths;
  for (const llvm::StringRef text : std::initializer_list<llvm::StringRef>{before, after, ""}) {
    auto file = platform::makeMemoryFile("ir", text, platform::Inherited::yes);
    if (!file)
      return cannotRun(platform::explainShortage(file.error().value()));
    paths.push_back(platform::linkTo(files.emplace_back(std::move(*file))));
  }
  std::string why;
  const int status = llvm::sys::ExecuteAndWait(
      *diff,
      {"diff", "--unified", wantsColour() ? "--color=always" : "--color=never",
       "--label=before " + event, "--label=after " + event, paths[0], paths[1]},
      std::nullopt, {std::nullopt, llvm::StringRef(paths[2]), std::nullopt}, 0, 0, &why);
  // `diff` exits with 1 if the texts differ.
  if (status != 0 && status != 1)
    return cannotRun(why.empty() ? "it exited with status " + std::to_string(status) : why);
  return readFile(paths[2], SIZE_MAX);
}

} // namespace irlens
