#pragma once

#include "protocol/Basics.h"
#include "server/text/View.h"

namespace irlens {

/// Edits to the document, in the safest form that the client takes.
inline protocol::WorkspaceEdit toWorkspaceEdit(const View &view,
                                               std::vector<protocol::TextEdit> edits) {
  protocol::WorkspaceEdit edit;
  if (view.client.abilities.versionedEdits)
    edit.documentChanges.emplace().push_back({{view.client.uri, view.version}, std::move(edits)});
  else
    edit.changes.emplace()[view.client.uri] = std::move(edits);
  return edit;
}

} // namespace irlens
