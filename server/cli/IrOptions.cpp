#include "server/cli/IrOptions.h"

#include "server/compiler/Compilers.h"
#include "server/features/compiler/Routes.h"
#include "server/front/Server.h"
#include "server/td/Catalog.h"

#include <cstdlib>
#include <filesystem>

namespace irlens {

std::vector<Option> IrOptions::describe() {
  return {
      {"--load-dialect-plugin", &extensions.dialectPlugins, "Load dialects from a plugin", "FILE"},
      {"--load-pass-plugin", &extensions.passPlugins, "Load passes from a plugin", "FILE"},
      {"--irdl-file", &extensions.irdlFiles, "Load dialects written in IRDL", "FILE"},
      {"--td-dir", &tdFolders, "Read what ops do from the .td files in this folder", "DIR"},
      {"--opt-tool", &optTool, "Your project's *-opt, to ask about dialects that irlens lacks",
       "PROGRAM"},
      {"--python", &python,
       "The interpreter whose packages, such as JAX and Triton, are asked likewise, or none. By "
       "default that of the active environment, except in serve",
       "PROGRAM"},
      {"--opt-tool-timeout", &optToolSeconds,
       "How long one run of either may take: by default 30, or the --timeout of pipeline",
       "SECONDS"}};
}

std::optional<protocol::Error> IrOptions::apply(Toolkit &toolkit, const Subcommand &command) const {
  if (std::optional<std::string> problem = loadExtensions(extensions, toolkit.registry))
    return protocol::Error{protocol::ErrorCode::invalidParams, std::move(*problem)};
  std::vector<std::string> folders;
  for (const std::string &folder : tdFolders) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored))
      return protocol::Error{protocol::ErrorCode::invalidParams,
                             "--td-dir " + folder + ": there is no such folder"};
    folders.push_back(std::filesystem::absolute(folder, ignored));
  }
  td::setFolders(std::move(folders));
  // A longer time would overflow the clock.
  const double seconds = std::min(optToolSeconds.value_or(command.defaultOptToolSeconds()), 1e8);
  const char *inEnvironment = std::getenv("IRLENS_PYTHON");
  std::string interpreter = python;
  if (python.empty() && command.findsPython())
    interpreter = inEnvironment && *inEnvironment ? inEnvironment : compiler::findPython();
  compiler::configure(
      {optTool, interpreter == "none" ? "" : interpreter, !python.empty(),
       std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds))});
  if (compiler::isConfigured())
    routeThroughCompiler(toolkit.methods);
  return std::nullopt;
}

} // namespace irlens
