#include "protocol/Navigation.h"
#include "server/features/Features.h"
#include "server/features/editor/WorkspaceEdit.h"
#include "server/features/lit/Variables.h"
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
  std::string token = sigil + std::string(typed);
  if (text::Lexer(token).next().text != token)
    return refusal(token + " is not a valid name");
  if ((sigil == '#' || sigil == '!') && typed.find('.') != std::string_view::npos)
    return refusal("An alias cannot have a dot in its name, which would make it a dialect's");
  return token;
}

/// Where no other value may have this one's name. To MLIR's parser, that includes the functions
/// that follow a value at module level.
text::Span scopeOf(const text::Source &source, NameRef value) {
  if (value->region != 0)
    return value.index->scopes->regions[value->region].span.shifted(value.index->base);
  if (value->role == text::Name::Role::argument && value.op())
    return value.op().span();
  const text::Unit *module = value.index->unit.parent;
  return module ? source.span(*module) : text::Span{0, source.size()};
}

/// A name is free again once its region has ended.
bool encloses(const text::Source &source, NameRef outer, NameRef inner) {
  const text::Span around = scopeOf(source, outer);
  const text::Span within = scopeOf(source, inner);
  if (within.begin < around.begin || within.end > around.end)
    return false;
  const std::vector<text::Name> &names = outer.index->scopes->names;
  const auto firstMention = std::ranges::find(names, outer.id, &text::Name::definition);
  return outer.index->base + firstMention->offset < within.end;
}

NameRef findLocalClash(text::Navigator &navigator, NameRef defined, std::string_view token) {
  const bool isBlock = defined->kind == TokenKind::block;
  const auto mayClash = [&](const text::Piece *piece) {
    return !isBlock && (defined->region == 0 || piece->shape.hasResults) &&
           piece->text.find(token) != std::string::npos;
  };
  for (const text::Unit *unit : defined.index->unit.chunk->units) {
    if (unit != &defined.index->unit && std::ranges::none_of(unit->pieces, mayClash))
      continue;
    const text::UnitIndex &index = navigator.index(*unit);
    for (NameRef other{&index, 0}; other.id < index.scopes->names.size(); ++other.id)
      if (other->definition == other.id && other->text == token &&
          (isBlock ? other->region == defined->region
                   : encloses(navigator.source, defined, other) ||
                         encloses(navigator.source, other, defined)))
        return other;
  }
  return {};
}

NameRef findClash(text::Navigator &navigator, NameRef defined, std::string_view token) {
  const text::Chunk &chunk = *defined.index->unit.chunk;
  const text::Name renamed{.text = token, .kind = defined->kind};
  if (defined.isInnerSymbol()) {
    text::OpRef module = defined.op();
    while (module->symbol == text::noId && navigator.parent(module))
      module = navigator.parent(module);
    return text::Navigator::innerSymbol(module, renamed.key());
  }
  switch (defined->kind) {
  case TokenKind::symbol:
    return navigator.member(chunk, navigator.parent(defined.op()), renamed.key());
  case TokenKind::attribute:
  case TokenKind::type:
    return navigator.alias(chunk, renamed.key());
  default:
    return findLocalClash(navigator, defined, token);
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
  const text::Offset offset = view.offset(params.position);
  for (const lit::Occurrence &variable : lit::variableAt(view.source, offset))
    if (variable.span.touches(offset))
      return std::optional(
          protocol::PreparedRename{view.range(variable.span), view.source.text(variable.span)});
  text::Navigator navigator(view.source);
  const NameRef name = navigator.nameAt(offset);
  if (!name)
    return std::optional<protocol::PreparedRename>();
  if (const auto defined = findRenamed(navigator, name); !defined)
    return defined.error();
  return std::optional(protocol::PreparedRename{view.range(name.span()), std::string(name->text)});
}

protocol::Expected<protocol::WorkspaceEdit> rename(const View &view,
                                                   const protocol::RenameParams &params) {
  const text::Offset offset = view.offset(params.position);
  if (!lit::variableAt(view.source, offset).empty()) {
    auto edits = lit::renameVariable(view, offset, params.newName);
    if (!edits)
      return edits.error();
    return toWorkspaceEdit(view, std::move(*edits));
  }
  text::Navigator navigator(view.source);
  const auto defined = findRenamed(navigator, navigator.nameAt(offset));
  if (!defined)
    return defined.error();
  const auto token = spell(*defined, params.newName);
  if (!token)
    return token.error();
  if (const NameRef clash = findClash(navigator, *defined, *token); clash && clash != *defined)
    return refusal(*token + " is already defined on line " +
                   std::to_string(view.position(clash.span().begin).line + 1));

  std::vector<protocol::TextEdit> edits;
  for (const NameRef name : navigator.occurrences(*defined))
    edits.push_back({view.range(name.span()),
                     name->text.starts_with('"') ? text::quote(text::unquote(*token)) : *token});
  if ((*defined)->kind == TokenKind::symbol)
    std::ranges::move(lit::renameInChecks(view, defined->span().begin,
                                          text::unquote((*defined)->text), token->substr(1)),
                      std::back_inserter(edits));
  std::ranges::sort(edits, {}, [&](const auto &edit) { return view.offset(edit.range.start); });
  return toWorkspaceEdit(view, std::move(edits));
}

} // namespace

void addRename(MethodTable &methods) {
  methods.add("textDocument/prepareRename", prepareRename);
  methods.add("textDocument/rename", rename);
  methods.offer("renameProvider", R"({"prepareProvider":true})",
                &protocol::ClientAbilities::preparesRename);
  methods.offer("renameProvider", "true");
}

} // namespace irlens
