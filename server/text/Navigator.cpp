#include "server/text/Navigator.h"

#include "server/text/Scanner.h"

#include <algorithm>
#include <unordered_set>

namespace irlens::text {

static bool isLocal(NameRef name) {
  return name->kind == TokenKind::value || name->kind == TokenKind::block;
}

/// The symbol that an op of this unit defines directly inside `parent`.
static NameRef findSymbol(const UnitIndex &index, Id parent, NameKey symbol) {
  const Scopes &scopes = *index.scopes;
  for (const auto &[key, op] :
       std::ranges::equal_range(scopes.symbols, symbol, {}, &std::pair<NameKey, Id>::first))
    if (scopes.parent(op) == parent)
      return {&index, scopes.ops[op].symbol};
  return {};
}

Navigator::Navigator(const Source &source, Offset cursor) : source(source) {
  constexpr std::size_t reach = std::size_t{16} << 10;
  const Unit &unit = *source.pieceAt(cursor).unit;
  const Span whole = source.span(unit);
  if (unit.kind != UnitKind::ops || whole.size() < 8 * reach ||
      (unit.pieces.size() == 1 && unit.first().scopes))
    return;
  const auto lineAt = [&](Offset offset) {
    return source.line(source.position(offset, protocol::Encoding::utf8).line);
  };
  const Span lines{lineAt(cursor - std::min(cursor, reach)).begin,
                   lineAt(std::min(cursor + reach / 4, whole.end)).end};
  indexes.emplace(&unit, UnitIndex{unit, source.start(unit.first()),
                                   std::make_shared<Scopes>(scanExcerpt(source, unit, lines))});
  if (!isSettled(cursor))
    indexes.clear();
}

bool Navigator::isSettled(Offset cursor) {
  const NameRef name = nameAt(cursor);
  if (name && (name->kind != TokenKind::value || name->definition > name.id))
    return false;
  const NameRef defined = definition(name);
  const OpRef op = name ? defined.op() : opNamedAt(cursor);
  if (!op)
    return false;
  // The excerpt may have cut its first op and its last ones short.
  const bool needsEnd = !name || defined->role == Name::Role::result;
  return op.id > 0 && (!needsEnd || op->end < op.index->scopes->ops.back().begin);
}

const UnitIndex &Navigator::index(const Unit &unit) {
  if (const auto known = indexes.find(&unit); known != indexes.end())
    return known->second;
  return indexes.emplace(&unit, UnitIndex{unit, source.start(unit.first()), scopesOf(source, unit)})
      .first->second;
}

const UnitIndex &Navigator::indexAt(Offset offset) {
  // A cursor behind a piece's last token is already in the next piece.
  const Piece &piece = source.pieceAt(offset);
  const bool isBehindToken = offset > 0 && offset == source.start(piece) && piece.head > 0;
  return index(*(isBehindToken ? source.pieceAt(offset - 1) : piece).unit);
}

NameRef Navigator::nameAt(Offset offset) {
  const UnitIndex &unit = indexAt(offset);
  return {&unit, unit.scopes->nameAt(offset - unit.base)};
}

OpRef Navigator::opNamedAt(Offset offset) {
  const UnitIndex &unit = indexAt(offset);
  const OpRef op{&unit, unit.scopes->opAt(offset - unit.base)};
  return op && !op->name.empty() && op.nameSpan().touches(offset) ? op : OpRef{};
}

OpRef Navigator::moduleAround(const Unit &unit) {
  if (!unit.parent)
    return {};
  const UnitIndex &module = index(*unit.parent);
  return module.scopes->ops.empty() ? OpRef{} : OpRef{&module, 0};
}

OpRef Navigator::parent(OpRef op) {
  const Id around = op.index->scopes->parent(op.id);
  return around == noId ? moduleAround(op.index->unit) : OpRef{op.index, around};
}

NameRef Navigator::memberAmong(const std::vector<const Piece *> &pieces, OpRef table,
                               NameKey symbol) {
  for (const Piece *piece : pieces)
    if (piece->unit->parent == (table ? &table.index->unit : nullptr))
      if (const NameRef found = findSymbol(index(*piece->unit), noId, symbol))
        return found;
  return {};
}

NameRef Navigator::member(const Chunk &chunk, OpRef table, NameKey symbol) {
  if (table && table.index->unit.kind != UnitKind::module)
    return findSymbol(*table.index, table.id, symbol);
  const auto [found, isNew] = members.try_emplace({&chunk, table, symbol});
  if (isNew)
    found->second = memberAmong(chunk.definers(symbol), table, symbol);
  // The layout knows only the names that stand at the start of a piece.
  if (isNew && !found->second)
    found->second = memberAmong(source.symbolMentions(chunk, symbol), table, symbol);
  return found->second;
}

NameRef Navigator::innerSymbol(OpRef module, NameKey symbol) {
  for (NameRef name{module.index, module->firstName};
       name.id < module.index->scopes->names.size() && name->offset < module->end; ++name.id)
    if (name.isInnerSymbol() && name->key() == symbol)
      return name;
  return {};
}

NameRef Navigator::alias(const Chunk &chunk, NameKey name) {
  const AliasRef definition = chunk.alias(name);
  if (!definition)
    return {};
  const UnitIndex &unit = index(*definition.piece->unit);
  const NameRef found{&unit, unit.scopes->nameAt(definition->head)};
  return found && found->role == Name::Role::definition ? found : NameRef{};
}

Span Navigator::aliasSpan(NameRef defined) const {
  const std::vector<AliasDefinition> &run = defined.index->unit.first().definitions;
  const auto next = std::ranges::upper_bound(run, defined->offset, {}, &AliasDefinition::head);
  return {defined.span().begin, next == run.end() ? source.span(defined.index->unit).end
                                                  : defined.index->base + next->begin};
}

NameRef Navigator::lookUpSymbol(NameRef use) {
  const Unit &unit = use.index->unit;
  const NameKey symbol = use->key();
  OpRef table = use.op() ? parent(use.op()) : moduleAround(unit);
  for (;; table = parent(table)) {
    if (const NameRef found = member(*unit.chunk, table, symbol))
      return found;
    if (!table || table->isModule() || table.index->unit.kind == UnitKind::module)
      break;
  }
  if (use.op())
    return use.op()->hasRegions ? member(*unit.chunk, use.op(), symbol) : NameRef{};
  // An alias stands outside of the module whose symbols it names.
  const std::vector<const Piece *> definers = unit.chunk->definers(symbol);
  return definers.size() == 1 ? findSymbol(index(*definers[0]->unit), noId, symbol) : NameRef{};
}

NameRef Navigator::definition(NameRef name) {
  if (!name || name->role != Name::Role::use)
    return name;
  if (isLocal(name))
    return name->definition == noId ? NameRef{} : NameRef{name.index, name->definition};
  const Chunk &chunk = *name.index->unit.chunk;
  if (name->kind != TokenKind::symbol)
    return alias(chunk, name->key());
  NameRef step = name;
  while (step->isMember)
    --step.id;
  NameRef found = lookUpSymbol(step);
  while (found && step.id++ < name.id) {
    const NameRef nested = member(chunk, found.op(), step->key());
    found = nested ? nested : innerSymbol(found.op(), step->key());
  }
  return found;
}

std::vector<const Unit *> Navigator::unitsNaming(NameRef name) {
  const Unit &own = name.index->unit;
  std::vector<const Unit *> units{&own};
  if (isLocal(name))
    return units;
  std::unordered_set<const Unit *> seen{&own};
  const auto add = [&](const Piece *piece) {
    if (seen.insert(piece->unit).second)
      units.push_back(piece->unit);
  };
  const NameKey key = name->key();
  if (name->kind == TokenKind::symbol) {
    std::ranges::for_each(source.symbolMentions(*own.chunk, key), add);
    return units;
  }
  for (const Unit *unit : own.chunk->units)
    for (const Piece *piece : unit->pieces)
      if (std::ranges::find(piece->aliases, key) != piece->aliases.end())
        add(piece);
  return units;
}

std::vector<NameRef> Navigator::occurrences(NameRef name) {
  const NameRef defined = definition(name);
  const bool isSymbol = name->kind == TokenKind::symbol;
  const std::string plainName = unquote(name->text);
  const auto isSpelledAlike = [&](std::string_view text) {
    return text == name->text ||
           (isSymbol && (text.ends_with('"') ? unquote(text) : text.substr(1)) == plainName);
  };
  std::vector<NameRef> found;
  for (const Unit *unit : unitsNaming(defined ? defined : name)) {
    const UnitIndex &candidates = index(*unit);
    for (NameRef other{&candidates, 0}; other.id < candidates.scopes->names.size(); ++other.id)
      if (other->kind == name->kind && isSpelledAlike(other->text) && definition(other) == defined)
        found.push_back(other);
  }
  std::ranges::sort(found, {}, &NameRef::span);
  return found;
}

} // namespace irlens::text
