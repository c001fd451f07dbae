#pragma once

#include "protocol/Codec.h"
#include "protocol/Position.h"

namespace irlens::protocol {

/// All that irlens reads of LSP's `ClientCapabilities`. The defaults are those of a client that
/// describes no feature, such as a script: it gets each answer whole, and is asked for nothing.
struct ClientAbilities {
  bool markdownHover = true;
  bool outlineTree = true;
  /// A diagnostic's `relatedInformation`.
  bool diagnosticNotes = true;
  bool preparesRename = true;
  /// Code actions that carry edits, and are not just commands.
  bool actionLiterals = true;
  /// Leaves the edit of a code action until `codeAction/resolve`.
  bool resolvesEdits = false;
  /// Refuses an edit that was made for another version.
  bool versionedEdits = false;
  std::optional<std::uint32_t> foldLimit;

  bool showsProgress = false;
  bool servesSettings = false;
  /// Sends `workspace/didChangeConfiguration` if the server registers for it.
  bool registersSettings = false;
  /// The `workspace/*/refresh` requests that it takes.
  std::vector<std::string> refreshes;
};
BOOST_DESCRIBE_STRUCT(ClientAbilities, (),
                      (markdownHover, outlineTree, diagnosticNotes, preparesRename, actionLiterals,
                       resolvesEdits, versionedEdits, foldLimit, showsProgress, servesSettings,
                       registersSettings, refreshes))

/// A capability of the wrong type counts as missing.
ClientAbilities abilitiesOf(const Json &capabilities);

/// The client's favourite among those that irlens knows, with its name in LSP.
std::pair<std::string_view, Encoding> chooseEncoding(const Json &capabilities);

} // namespace irlens::protocol
