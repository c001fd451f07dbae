#include "server/front/Workspace.h"

#include "protocol/JsonRpc.h"
#include "server/features/Advice.h"
#include "server/features/Uri.h"
#include "server/td/Catalog.h"

namespace irlens {
namespace {

struct WorkspaceFolder {
  std::string uri;
};
BOOST_DESCRIBE_STRUCT(WorkspaceFolder, (), (uri))

} // namespace

void noteWorkspace(const protocol::Json &initializeParams) {
  using protocol::valueAt;
  if (launcher() != Launcher::editor)
    return;
  if (valueAt<std::string>(initializeParams, {"initializationOptions", "editor"}) == "vscode")
    launcher() = Launcher::vscode;
  auto workspace = valueAt<std::vector<WorkspaceFolder>>(initializeParams, {"workspaceFolders"})
                       .value_or(std::vector<WorkspaceFolder>());
  if (const auto root = valueAt<std::string>(initializeParams, {"rootUri"});
      root && workspace.empty())
    workspace.push_back({*root});
  std::vector<std::string> folders = td::folders();
  for (const WorkspaceFolder &folder : workspace)
    if (const std::optional<std::string> path = normalPathOf(folder.uri))
      folders.push_back(*path);
  td::setFolders(folders);
  // Any lookup starts the search, which is then over by the first hover.
  if (!folders.empty())
    const td::PendingDialect started("builtin");
}

} // namespace irlens
