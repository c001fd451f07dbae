#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/text/Navigator.h"
#include "server/text/Quoting.h"

#include <algorithm>

namespace irlens {
namespace {

using text::NameRef;
using text::TokenKind;

protocol::Error refusal(std::string message) {
  return {protocol::ErrorCode::requestFailed, std::move(message)};
}

/// The token for what the user typed, with or without a sigil.
protocol::Expected<std::string> spell(NameRef name, std::string_view typed) {
  const char sigil = name->kind == TokenKind::symbol ? '@' : name->text[0];
  if (typed.starts_with(sigil))
    typed.remove_prefix(1);
  if (typed.empty() || typed == "\"\"")
    return refusal("The new name is empty");
  if (name->kind == TokenKind::symbol)
    return text::symbolToken(typed.starts_with('"') ? text::unquote(typed) : typed);
  const std::string token = sigil + std::string(typed);
  if (text::Lexer(token).next().text != token)
    return refusal(token + " is not a valid name");
  if ((sigil == '#' || sigil == '!') && typed.find('.') != std::string_view::npos)
    return refusal("An alias cannot have a dot in its name, which would make it a dialect's");
  return token;
}

/// Whether a value of an inner region may not have the name of `outer`. It may once its region
/// has ended, or where the outer value is hidden.
bool hides(const text::Scopes &scopes, text::Id outer, const text::Name &inner) {
  const text::Id outerRegion = scopes.names[outer].region;
  const text::Span around = scopes.regions[outerRegion].span;
  const text::Span within = scopes.regions[inner.region].span;
  if (outerRegion == inner.region)
    return true;
  if (!around.contains(within.begin) ||
      scopes.isolatedRegion(outerRegion) != scopes.isolatedRegion(inner.region))
    return false;
  return std::ranges::find(scopes.names, outer, &text::Name::definition)->offset < within.end;
}

NameRef findLocalClash(NameRef defined, std::string_view token) {
  const text::Scopes &scopes = *defined.index->scopes;
  for (NameRef other{defined.index, 0}; other.id < scopes.names.size(); ++other.id) {
    if (other->definition != other.id || other->text != token)
      continue;
    if (defined->kind == TokenKind::block ? other->region == defined->region
                                          : hides(scopes, defined.id, scopes.names[other.id]) ||
                                                hides(scopes, other.id, scopes.names[defined.id]))
      return other;
  }
  return {};
}

NameRef findClash(text::Navigator &navigator, NameRef defined, std::string_view token) {
  const text::Chunk &chunk = *defined.index->unit.chunk;
  const text::Name renamed{.text = token, .kind = defined->kind};
  switch (defined->kind) {
  case TokenKind::symbol:
    return navigator.member(chunk, navigator.parent(defined.op()), renamed.key());
  case TokenKind::attribute:
  case TokenKind::type:
    return navigator.alias(chunk, renamed.key());
  default:
    return findLocalClash(defined, token);
  }
}

protocol::Expected<NameRef> findRenamed(text::Navigator &navigator, NameRef name) {
  if (!name)
    return refusal("Only a value, a block, a symbol or an alias can be renamed");
  if (const NameRef defined = navigator.definition(name))
    return defined;
  return refusal(std::string(name->text) + " is not defined here");
}

protocol::Expected<std::optional<protocol::PreparedRename>>
prepareRename(const View &view, const protocol::PositionParams &params) {
  text::Navigator navigator(view.source);
  const NameRef name = navigator.nameAt(view.offset(params.position));
  if (!name)
    return std::optional<protocol::PreparedRename>();
  if (const auto defined = findRenamed(navigator, name); !defined)
    return defined.error();
  return std::optional(protocol::PreparedRename{view.range(name.span()), std::string(name->text)});
}

protocol::Expected<protocol::WorkspaceEdit> rename(const View &view,
                                                   const protocol::RenameParams &params) {
  text::Navigator navigator(view.source);
  const auto defined = findRenamed(navigator, navigator.nameAt(view.offset(params.position)));
  if (!defined)
    return defined.error();
  const auto token = spell(*defined, params.newName);
  if (!token)
    return token.error();
  if (const NameRef clash = findClash(navigator, *defined, *token); clash && clash != *defined)
    return refusal(*token + " is already defined on line " +
                   std::to_string(view.position(clash.span().begin).line + 1));

  protocol::WorkspaceEdit edit;
  std::vector<protocol::TextEdit> &edits = edit.changes[view.client.uri];
  for (const NameRef name : navigator.occurrences(*defined))
    edits.push_back({view.range(name.span()),
                     name->text.starts_with('"') ? text::quote(text::unquote(*token)) : *token});
  return edit;
}

} // namespace

void addRename(MethodTable &methods) {
  methods.add("textDocument/prepareRename", prepareRename);
  methods.add("textDocument/rename", rename);
  methods.offer("renameProvider", R"({"prepareProvider":true})");
}

} // namespace irlens
