/// Definition, references and highlight.

#include "protocol/Navigation.h"

#include "server/features/Features.h"
#include "server/features/docs/OpDocs.h"
#include "server/features/lit/Variables.h"
#include "server/features/source/SourceLocations.h"

namespace irlens {
namespace {

using text::NameRef;
using Role = text::Name::Role;

/// Generic form may name a symbol far below the start of its op.
text::Span targetOf(NameRef defined) {
  return defined->kind == text::TokenKind::symbol && defined.op()->isGeneric
             ? defined.op().nameSpan()
             : defined.span();
}

/// An op is also defined by the source text that it came from.
std::vector<protocol::Location> definition(const View &view,
                                           const protocol::PositionParams &params) {
  const text::Offset offset = view.offset(params.position);
  std::vector<protocol::Location> locations;
  for (const lit::Occurrence &variable : lit::variableAt(view.source, offset))
    if (variable.isDefinition)
      locations.push_back({view.client.uri, view.range(variable.span)});
  if (!locations.empty())
    return locations;
  text::Navigator navigator(view.source, offset);
  const NameRef name = navigator.nameAt(offset);
  if (!name) {
    const text::OpRef op = navigator.opNamedAt(offset);
    return op ? sourceLocationsOf(view, op) : sourceLocationAt(view, offset);
  }
  const NameRef defined = navigator.definition(name);
  if (!defined)
    return {};
  if (defined->role == Role::result || defined->kind == text::TokenKind::symbol)
    locations = sourceLocationsOf(view, defined.op());
  locations.insert(locations.begin(), {view.client.uri, view.range(targetOf(defined))});
  return locations;
}

/// An op's name stands for all that the op defines.
std::vector<NameRef> occurrencesAt(text::Navigator &navigator, text::Offset offset) {
  if (const NameRef name = navigator.nameAt(offset))
    return navigator.occurrences(name);
  const text::OpRef op = navigator.opNamedAt(offset);
  if (!op)
    return {};
  std::vector<NameRef> found;
  if (const NameRef symbol{op.index, op->symbol})
    found = navigator.occurrences(symbol);
  const std::vector<text::Name> &names = op.index->scopes->names;
  for (NameRef name{op.index, 0}; name.id < names.size(); ++name.id)
    if (name->definition != text::noId && names[name->definition].op == op.id &&
        names[name->definition].role == Role::result)
      found.push_back(name);
  return found;
}

std::vector<protocol::Location> references(const View &view,
                                           const protocol::ReferenceParams &params) {
  const bool wantsDefinition = !params.context || params.context->includeDeclaration;
  text::Navigator navigator(view.source);
  std::vector<protocol::Location> locations;
  for (const NameRef name : occurrencesAt(navigator, view.offset(params.position)))
    if (wantsDefinition || name->role == Role::use)
      locations.push_back({view.client.uri, view.range(name.span())});
  for (const lit::Occurrence &variable : lit::variableAt(view.source, view.offset(params.position)))
    if (wantsDefinition || !variable.isDefinition)
      locations.push_back({view.client.uri, view.range(variable.span)});
  return locations;
}

std::vector<protocol::DocumentHighlight> highlights(const View &view,
                                                    const protocol::PositionParams &params) {
  text::Navigator navigator(view.source);
  std::vector<protocol::DocumentHighlight> found;
  if (const NameRef cursor = navigator.nameAt(view.offset(params.position)))
    for (const NameRef name : navigator.occurrences(cursor))
      found.push_back({view.range(name.span()), name->role == Role::use
                                                    ? protocol::HighlightKind::read
                                                    : protocol::HighlightKind::write});
  for (const lit::Occurrence &variable : lit::variableAt(view.source, view.offset(params.position)))
    found.push_back({view.range(variable.span), variable.isDefinition
                                                    ? protocol::HighlightKind::write
                                                    : protocol::HighlightKind::read});
  return found;
}

} // namespace

void addNavigation(MethodTable &methods) {
  methods.addAsync<protocol::PositionParams>(
      "textDocument/definition", [](MethodCall &call, const protocol::PositionParams &params) {
        docs::replyWithRecord(call, params.position, definition(call.view(), params));
      });
  methods.add("textDocument/references", references);
  methods.add("textDocument/documentHighlight", highlights);
  methods.offer("definitionProvider", "true");
  methods.offer("referencesProvider", "true");
  methods.offer("documentHighlightProvider", "true");
}

} // namespace irlens
