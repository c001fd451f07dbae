#include "protocol/Abilities.h"

#include "protocol/JsonRpc.h"

#include <algorithm>
#include <array>

namespace irlens::protocol {
namespace {

using Path = std::initializer_list<std::string_view>;
using Names = std::vector<std::string_view>;

bool isTrue(const Json &json, Path path) { return valueAt<bool>(json, path).value_or(false); }
bool isGiven(const Json &json, Path path) { return !codec::Reader::isNull(memberAt(json, path)); }
Names namesAt(const Json &json, Path path) { return valueAt<Names>(json, path).value_or(Names()); }

void readFeatures(const Json &features, ClientAbilities &abilities) {
  // In the client's order of preference. Before there was such a list, all hovers were Markdown.
  const Names formats = namesAt(features, {"hover", "contentFormat"});
  abilities.markdownHover = formats.empty() || formats.front() == "markdown";
  abilities.outlineTree = isTrue(features, {"documentSymbol", "hierarchicalDocumentSymbolSupport"});
  // Every client takes diagnostics, so one that says nothing of them has not refused their notes.
  abilities.diagnosticNotes = !isGiven(features, {"publishDiagnostics"}) ||
                              isTrue(features, {"publishDiagnostics", "relatedInformation"});
  abilities.preparesRename = isTrue(features, {"rename", "prepareSupport"});
  abilities.actionLiterals = isGiven(features, {"codeAction", "codeActionLiteralSupport"});
  const Names resolved = namesAt(features, {"codeAction", "resolveSupport", "properties"});
  abilities.resolvesEdits =
      isTrue(features, {"codeAction", "dataSupport"}) && std::ranges::count(resolved, "edit") != 0;
  abilities.foldLimit = valueAt<std::uint32_t>(features, {"foldingRange", "rangeLimit"});
}

void readWorkspace(const Json &workspace, ClientAbilities &abilities) {
  abilities.versionedEdits = isTrue(workspace, {"workspaceEdit", "documentChanges"});
  abilities.servesSettings = isTrue(workspace, {"configuration"});
  abilities.registersSettings =
      isTrue(workspace, {"didChangeConfiguration", "dynamicRegistration"});
  for (const std::string feature : {"inlayHint", "codeLens", "semanticTokens"})
    if (isTrue(workspace, {feature, "refreshSupport"}))
      abilities.refreshes.push_back("workspace/" + feature + "/refresh");
}

} // namespace

ClientAbilities abilitiesOf(const Json &capabilities) {
  ClientAbilities abilities{.showsProgress = isTrue(capabilities, {"window", "workDoneProgress"})};
  if (isGiven(capabilities, {"textDocument"}))
    readFeatures(memberAt(capabilities, {"textDocument"}), abilities);
  readWorkspace(memberAt(capabilities, {"workspace"}), abilities);
  return abilities;
}

std::pair<std::string_view, Encoding> chooseEncoding(const Json &capabilities) {
  constexpr std::array<std::pair<std::string_view, Encoding>, 3> known = {
      {{"utf-16", Encoding::utf16}, {"utf-8", Encoding::utf8}, {"utf-32", Encoding::utf32}}};
  for (const std::string_view offered : namesAt(capabilities, {"general", "positionEncodings"}))
    for (const auto &encoding : known)
      if (encoding.first == offered)
        return encoding;
  return known.front();
}

} // namespace irlens::protocol
