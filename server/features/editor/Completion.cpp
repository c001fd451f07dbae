/// Completion from the text, and the request that adds the checker's to it.

#include "passes/common/Clip.h"
#include "server/features/Features.h"
#include "server/features/editor/Completer.h"
#include "server/features/editor/Typing.h"
#include "server/text/Quoting.h"

#include <algorithm>

namespace irlens {

using protocol::CompletionKind;
using text::TokenKind;

/// Past this many, only those that have the typed text are added, and the client asks again.
constexpr std::size_t plentyOfItems = 1000;
constexpr std::size_t maxItems = 2000;
constexpr std::size_t maxDetailBytes = 120;
constexpr const char *parserMethod = "irlens/completeWithParser";

Completer::Completer(const View &view, protocol::Position position)
    : view(view), cursor(view.offset(position)) {
  start = cursor;
  const text::Piece &piece = view.source.pieceAt(cursor == 0 ? 0 : cursor - 1);
  const text::Offset base = view.source.start(piece);
  const std::string_view before = std::string_view(piece.text).substr(0, cursor - base);
  text::Lexer lexer(before, before.find_last_of("\r\n") + 1);
  for (text::Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.span().end < before.size() || token.kind == TokenKind::punctuation) {
      previous = token.text;
      continue;
    }
    kind = token.kind;
    typed = token.text;
    start = base + token.offset;
  }
  // Blanks at the end of a piece belong to the next one.
  if (previous.empty() && base > 0 && before.find_first_of("\r\n") == std::string_view::npos) {
    const std::string_view earlier = view.source.pieceAt(base - 1).text;
    previous = earlier.substr(earlier.size() - (earlier.ends_with("->") ? 2 : 1));
  }
  if (kind == TokenKind::attribute || kind == TokenKind::type || kind == TokenKind::string)
    keep(1);
}

void Completer::keep(std::size_t count) { kept = count; }

void Completer::add(std::string label, CompletionKind itemKind, Rank rank,
                    std::string_view detail) {
  std::optional<std::string> shown;
  if (!detail.empty())
    shown = passes::clip(detail, maxDetailBytes);
  if (const auto known = indexOfLabel.find(label); known != indexOfLabel.end()) {
    if (shown)
      items[known->second].detail = std::move(shown);
    return;
  }
  const std::size_t sigil = typed.find_first_of("%^@") == 0 ? 1 : 0;
  const bool matches =
      label.find(std::string_view(typed).substr(kept + sigil)) != std::string::npos;
  if (items.size() >= (matches ? maxItems : plentyOfItems)) {
    isIncomplete = true;
    return;
  }
  indexOfLabel.emplace(label, items.size());
  // Clients compare these as text, so all have the same length.
  const std::size_t order = (10 + static_cast<std::size_t>(rank)) * 10 * maxItems + items.size();
  items.push_back({std::move(label), itemKind, std::move(shown), std::to_string(order)});
}

protocol::CompletionList Completer::finish() {
  const protocol::Range range = view.range({start + kept, cursor});
  for (protocol::CompletionItem &item : items)
    item.textEdit = {range, item.label};
  return {isIncomplete, std::move(items)};
}

void Completer::addNames() {
  if (kind == TokenKind::value)
    addValues();
  else if (kind == TokenKind::block)
    addBlocks();
  else if (kind == TokenKind::symbol)
    addSymbols();
  else if ((kind == TokenKind::attribute || kind == TokenKind::type) &&
           typed.find('.') == std::string::npos)
    addAliases(typed[0]);
}

/// The nearest first.
void Completer::addValues() {
  const text::UnitIndex &index = navigator.indexAt(start);
  const text::Scopes &scopes = *index.scopes;
  const text::Offset at = start - index.base;
  const text::Offset hiddenBefore =
      scopes.regions[scopes.isolatedRegion(scopes.regionAt(at))].span.begin;
  for (text::Id id = scopes.names.size(); id-- > 0;) {
    const text::Name &name = scopes.names[id];
    const text::Span scope = scopes.regions[name.region].span;
    if (name.kind != TokenKind::value || name.definition != id || name.offset >= at ||
        !scope.touches(at) || scope.begin < hiddenBefore)
      continue;
    if (name.role != text::Name::Role::result)
      add(std::string(name.text), CompletionKind::variable, Rank::usual, "argument");
    else if (const text::WrittenOp &op = scopes.ops[name.op]; op.end <= at)
      add(std::string(name.text), CompletionKind::variable, Rank::usual, op.name);
  }
}

void Completer::addBlocks() {
  const text::UnitIndex &index = navigator.indexAt(start);
  const text::Id region = index.scopes->regionAt(start - index.base);
  for (const text::Name &name : index.scopes->names)
    if (name.kind == TokenKind::block && name.region == region && name.text.size() > 1 &&
        index.base + name.offset != start)
      add(std::string(name.text), CompletionKind::reference, Rank::usual);
}

void Completer::addSymbols() {
  const text::NameRef name = navigator.nameAt(start);
  if (!name)
    return;
  text::OpRef table = name.op() ? navigator.parent(name.op()) : text::OpRef();
  if (name->isMember) {
    const text::NameRef outer = navigator.definition({name.index, name.id - 1});
    if (!outer)
      return;
    table = outer.op();
  } else {
    while (table && !table->isModule())
      table = navigator.parent(table);
  }
  const auto addSymbol = [&](std::string_view token, std::string_view opName) {
    add(text::symbolToken(text::unquote(token)),
        opName.ends_with("func") ? CompletionKind::function : CompletionKind::value, Rank::usual,
        opName);
  };

  if (table && table.index->unit.kind != text::UnitKind::module) {
    const text::Scopes &scopes = *table.index->scopes;
    for (const auto &[key, op] : scopes.symbols)
      if (scopes.parent(op) == table.id)
        addSymbol(scopes.names[scopes.ops[op].symbol].text, scopes.ops[op].name);
    return;
  }
  for (const text::Unit *unit : name.index->unit.chunk->units) {
    if (unit->kind == text::UnitKind::alias ||
        unit->parent != (table ? &table.index->unit : nullptr))
      continue;
    for (const text::Piece *piece : unit->pieces)
      if (piece->shape.defines != 0 && view.source.start(*piece) + piece->nameOffset != start)
        addSymbol(piece->nameToken(),
                  text::unquote(text::Lexer(piece->text, piece->head).next().text));
  }
}

void Completer::addAliases(char sigil) {
  const auto offer = [&](text::AliasRef alias) {
    if (!alias.nameToken().starts_with(sigil))
      return;
    text::Lexer lexer(alias.tokens(), alias->nameSize);
    lexer.nextCode();
    add(std::string(alias.nameToken().substr(kept)), CompletionKind::value, Rank::alias,
        alias.tokens().substr(lexer.nextCode().offset));
  };
  for (const text::Unit *unit : navigator.indexAt(start).unit.chunk->units)
    text::forEachAlias(unit->first(), offer);
}

static void complete(MethodCall &call, const protocol::PositionParams &params) {
  const View view = call.view();
  Completer completer(view, params.position);
  completer.addNames();
  protocol::CompletionList list = completer.finish();
  const TokenKind kind = completer.kind;
  if (kind == TokenKind::symbol || kind == TokenKind::block || kind == TokenKind::comment ||
      kind == TokenKind::number)
    return call.reply(protocol::encode(list));

  list.isIncomplete = true;
  const auto answerFromText = [&call, json = protocol::encode(list)] { call.reply(json); };
  // The dialects and their ops are worth waiting for, since the text cannot give them.
  if (!list.items.empty() && isCheckerFarBehind(call, completer.start))
    return answerFromText();
  call.after(workerPatience, answerFromText);
  call.ask(Lane::checker, parserMethod, protocol::encode(params),
           [&call, answerFromText](MethodTable::Result result) {
             if (result)
               call.reply(std::move(result));
             else
               answerFromText();
           });
}

void addCompletion(MethodTable &methods) {
  methods.addAsync<protocol::PositionParams>("textDocument/completion", complete);
  methods.addPart(parserMethod, completeWithParser);
  methods.offer("completionProvider", R"({"triggerCharacters":[".","%","^","!","#","@","\""]})");
}

} // namespace irlens
