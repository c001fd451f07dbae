#include "server/features/Advice.h"

#include "server/ir/Snapshot.h"

#include "mlir/IR/DialectRegistry.h"

#include <algorithm>

namespace irlens {
namespace {

using llvm::StringRef;

/// Short names such as `tpu` and `gpu` are a letter apart by chance, unless two are swapped.
bool isSlipFor(StringRef written, StringRef known) {
  constexpr unsigned swap = 2;
  const unsigned distance = known.edit_distance(written, /*AllowReplacements=*/true, swap);
  return (distance == 1 && std::max(written.size(), known.size()) > 3) ||
         (distance == swap && std::ranges::is_permutation(written, known));
}

std::string routes() {
  if (launcher() == Launcher::vscode)
    return "set irlens.server.python to a Python that has its package, irlens.server.optTool to "
           "your "
           "project's opt tool, or irlens.server.dialectPlugins or irlens.server.irdlFiles to "
           "load it";
  const std::string options =
      "--python for a Python that has its package, --opt-tool for your project's opt tool, or "
      "--load-dialect-plugin or --irdl-file to load it";
  if (launcher() == Launcher::daemon)
    return "restart irlens serve with " + options;
  return (launcher() == Launcher::editor ? "have your editor start irlens with " : "pass ") +
         options;
}

} // namespace

Launcher &launcher() {
  static Launcher current = Launcher::commandLine;
  return current;
}

std::string adviceAfter(Snapshot &snapshot, std::string_view warning) {
  const StringRef dialect = StringRef(warning).split('\'').second.split('\'').first;
  if (dialect == "fir" || dialect == "hlfir")
    return "; " + routes() + " (irlens comes with the plugin irlens-fir.so)";
  if (!snapshot.registry().getDialectAllocator(dialect))
    for (const StringRef known : snapshot.registry().getDialectNames())
      if (isSlipFor(dialect, known))
        return "; did you mean '" + known.str() + "'? If not, " + routes();
  return "; " + routes();
}

} // namespace irlens
