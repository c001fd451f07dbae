#include "server/cli/Diff.h"

#include "server/cli/Terminal.h"
#include "server/front/Files.h"
#include "server/worker/System.h"

#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>

#include <deque>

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
  std::deque<llvm::raw_fd_ostream> files;
  std::vector<std::string> paths;
  for (const llvm::StringRef text : std::initializer_list<llvm::StringRef>{before, after, ""}) {
    const int descriptor = memfd_create("ir", 0);
    if (descriptor < 0)
      return cannotRun(explainShortage(errno));
    files.emplace_back(descriptor, /*shouldClose=*/true, /*unbuffered=*/true) << text;
    if (const std::error_code error = files.back().error()) {
      files.back().clear_error();
      return cannotRun(error.message());
    }
    paths.push_back("/dev/fd/" + std::to_string(descriptor));
  }
  std::string why;
  const int status = llvm::sys::ExecuteAndWait(
      *diff,
      {"diff", "--unified", wantsColour() ? "--color=always" : "--color=never",
       "--label=before " + event, "--label=after " + event, paths[0], paths[1]},
      std::nullopt, {std::nullopt, llvm::StringRef(paths[2]), std::nullopt}, 0, 0, &why);
  // It exits with 1 if the texts differ.
  if (status != 0 && status != 1)
    return cannotRun(why.empty() ? "it exited with status " + std::to_string(status) : why);
  return readFile(paths[2], SIZE_MAX);
}

} // namespace irlens
