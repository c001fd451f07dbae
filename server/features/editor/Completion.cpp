/// Completion from the text, and the request that adds the checker's to it.

#include "passes/common/Clip.h"
#include "server/features/Features.h"
#include "server/features/docs/Rendering.h"
#include "server/features/editor/Completer.h"
#include "server/features/editor/Markdown.h"
#include "server/features/editor/Typing.h"
#include "server/text/Quoting.h"

#include <algorithm>
#include <set>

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
  // An item brings its own quotes, so it replaces the one that the editor has closed the name with.
  if (typed.starts_with("@\"") && (typed.size() == 2 || !typed.ends_with('"'))) {
    const text::Token whole = text::Lexer(piece.text, start - base).next();
    if (whole.text.ends_with('"'))
      end = base + whole.span().end;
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

std::optional<std::string> Completer::keepDialect() {
  const std::size_t dot = typed.find('.');
  if (dot == std::string::npos || (kind != TokenKind::word && kind != TokenKind::string))
    return std::nullopt;
  const std::size_t quote = kind == TokenKind::string ? 1 : 0;
  keep(dot + 1);
  return typed.substr(quote, dot - quote);
}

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
  const protocol::Range range = replacedRange();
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
    std::string label = text::symbolToken(text::unquote(token));
    // Clients drop an item that lacks the quote which has been typed.
    if (typed.starts_with("@\"") && !label.starts_with("@\""))
      label = "@\"" + label.substr(1) + '"';
    add(std::move(label),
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

namespace {

/// The ops of one dialect: those that the checker has, and those that only a record tells of.
class PendingOps {
public:
  /// Holds no reference into the text, which may change before the answers come.
  PendingOps(MethodCall &call, protocol::Range range, std::string prefix)
      : call(call), range(range), prefix(std::move(prefix)) {}

  void takeLoaded(const MethodTable::Result &result) {
    const auto decoded = result ? protocol::decodeText<protocol::CompletionList>(result->text)
                                : protocol::CompletionList{true};
    loaded = decoded ? *decoded : protocol::CompletionList{true};
    if (documented)
      reply();
  }

  void takeDocumented(const docs::DialectDocs &found) {
    documented = found;
    if (loaded)
      reply();
  }

  void reply() {
    protocol::CompletionList list = loaded.value_or(protocol::CompletionList{true});
    const docs::DialectDocs found = documented.value_or(docs::DialectDocs());
    list.isIncomplete |= !found.isComplete;
    std::set<std::string> labels;
    // The checker knows best which ops of a loaded dialect there are.
    if (list.items.empty())
      for (const std::shared_ptr<const td::Dialect> &source : found.sources)
        for (const auto &[name, op] : source->ops)
          if (const std::string label = name.substr(prefix.size());
              list.items.size() < maxItems && labels.insert(label).second)
            list.items.push_back(
                {label, CompletionKind::field, "operation", label, {range, label}});
    for (protocol::CompletionItem &item : list.items)
      if (const td::OpRecord *op = found.find(prefix + item.label))
        item.documentation = markdown::contentOf(docs::renderForCompletion(*op), isMarkdown);
    call.reply(protocol::encode(list));
  }

private:
  MethodCall &call;
  bool isMarkdown = call.view().client.abilities.markdownHover;
  protocol::Range range;
  std::string prefix;
  std::optional<protocol::CompletionList> loaded;
  std::optional<docs::DialectDocs> documented;
};

} // namespace

static void completeOps(MethodCall &call, const protocol::PositionParams &params,
                        protocol::Range range, const std::string &dialect) {
  const auto pending = std::make_shared<PendingOps>(call, range, dialect + '.');
  call.after(workerPatience, [pending] { pending->reply(); });
  docs::lookUp(call, dialect,
               [pending](const docs::DialectDocs &found) { pending->takeDocumented(found); });
  call.ask(Lane::checker, parserMethod, protocol::encode(params),
           [pending](const MethodTable::Result &result) { pending->takeLoaded(result); });
}

/// Wherever MLIR's own dialects are offered, so are those that only `.td` files tell of.
static protocol::RawJson withProjectDialects(protocol::RawJson json) {
  const std::vector<std::string> dialects = td::dialectsInFolders();
  auto list = dialects.empty() ? protocol::CompletionList()
                               : protocol::decodeText<protocol::CompletionList>(json.text);
  if (!list)
    return json;
  const auto find = [&](const std::string &label) {
    return std::ranges::find(list->items, label, &protocol::CompletionItem::label);
  };
  if (find("builtin") == list->items.end())
    return json;
  protocol::CompletionItem item = *find("builtin");
  for (const std::string &dialect : dialects) {
    item.label = item.textEdit.newText = dialect;
    if (find(dialect) == list->items.end())
      list->items.push_back(item);
  }
  return protocol::encode(*list);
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

  if (const std::optional<std::string> dialect = completer.keepDialect())
    return completeOps(call, params, completer.replacedRange(), *dialect);

  list.isIncomplete = true;
  const auto answerFromText = [&call, json = protocol::encode(list)] { call.reply(json); };
  // The dialects and their ops are worth waiting for, since the text cannot give them.
  if (!list.items.empty() && isCheckerFarBehind(call, completer.start))
    return answerFromText();
  call.after(workerPatience, answerFromText);
  call.ask(Lane::checker, parserMethod, protocol::encode(params),
           [&call, answerFromText](MethodTable::Result result) {
             if (result)
               call.reply(withProjectDialects(std::move(*result)));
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
