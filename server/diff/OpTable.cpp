#include "server/diff/OpTable.h"

#include "server/text/Cutter.h"
#include "server/text/Scanner.h"

#include <algorithm>
#include <charconv>

namespace irlens::diff {

using text::Id;
using text::noId;
using text::Span;
using text::Token;
using text::TokenKind;

static constexpr std::string_view moduleName = "builtin.module";

static std::uint32_t numberIn(std::string_view digits) {
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// Walks the tokens of one chunk beside what the scanner found in them.
class OpTable::Reader {
public:
  Reader(OpTable &table, std::span<const Span> code, const AliasDefinitions &aliases)
      : table(table), rows(table.rows), aliases(aliases), scopes(text::scanText(table.text, code)),
        places(scopes.names.size()) {
    const bool writesModule = !scopes.ops.empty() && scopes.ops.back().begin < scopes.ops[0].end &&
                              (scopes.ops[0].name == "module" || scopes.ops[0].name == moduleName);
    if (rows.empty())
      rows.reserve(scopes.ops.size() + 1);
    if (!writesModule) {
      const text::Offset start = code.empty() ? table.counted : code[0].begin;
      push({.name = moduleName, .span = {start, start}}, SIZE_MAX);
      for (const std::string_view token : {moduleName, std::string_view("{"), {"}"}})
        open.back().meaning.tokens.add(token);
    }
    for (const Span part : code) {
      MeaningLexer lexer(table.text, part);
      for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next())
        take(token);
    }
    while (!open.empty())
      pop();
    for (const Use &use : uses) {
      if (const Operand place = places[use.definition]; place.row != noRow)
        rows[use.row].operands.push_back({place.row, place.slot + use.number});
    }
  }

private:
  struct OpenRow {
    RowId row = 0;
    text::Offset end = 0;
    text::Offset nameOffset = 0;
    Meaning meaning;
    std::vector<std::string_view> distincts;
    std::uint32_t slots = 0;
    std::uint32_t regions = 0;
    /// For a label, how many parentheses are open.
    int depth = 0;
  };
  struct Use {
    RowId row = 0;
    Id definition = 0;
    /// The 1 of `%pair#1`.
    std::uint32_t number = 0;
  };

  void push(Row row, text::Offset end, text::Offset nameOffset = 0) {
    if (!open.empty()) {
      row.parent = open.back().row;
      const Row &parent = rows[row.parent];
      row.scope = parent.symbol.empty() && parent.scope != noRow ? parent.scope : row.parent;
      row.region = std::max(open.back().regions, 1U) - 1;
    }
    row.line = table.lineAt(row.span.begin);
    row.aliases = &aliases;
    open.push_back({static_cast<RowId>(rows.size()), end, nameOffset});
    rows.push_back(std::move(row));
  }

  void pop() {
    Row &row = rows[open.back().row];
    row.slots = open.back().slots;
    row.shape = mix(open.back().meaning.tokens.value, row.slots);
    row.names = open.back().meaning.names;
    row.end = rows.size();
    for (const std::string_view written : open.back().distincts) {
      const auto [entry, isNew] = distincts.try_emplace(written, table.distinctCount);
      table.distinctCount += isNew ? 1 : 0;
      row.distincts.push_back(entry->second);
    }
    open.pop_back();
  }

  bool isInLabel() const { return !open.empty() && rows[open.back().row].name.empty(); }

  /// An op may leave out the dialect of the op around it.
  std::string_view fullName(const text::WrittenOp &op) {
    if (op.isGeneric || op.name.find('.') != std::string_view::npos)
      return op.name;
    if (op.name == "module" || open.empty())
      return moduleName;
    std::string_view dialect = rows[open.back().row].name;
    dialect = dialect.substr(0, dialect.find('.'));
    if (op.name == "unrealized_conversion_cast")
      dialect = "builtin";
    auto &name = table.fullNames[mix(hashOf(dialect), hashOf(op.name))];
    if (!name)
      name = std::make_unique<std::string>(std::string(dialect).append(".").append(op.name));
    return *name;
  }

  void beginOp(const text::WrittenOp &op) {
    if (isInLabel())
      pop();
    Row row{.name = fullName(op), .span = op.span(), .isGeneric = op.isGeneric};
    if (op.symbol != noId)
      row.symbol = scopes.names[op.symbol].text;
    if (op.location != 0)
      row.location = table.text.substr(op.location, op.end - op.location);
    if (!row.symbol.empty())
      undefined.clear();
    // The module of a chunk takes whatever strays behind it.
    push(std::move(row), open.empty() ? SIZE_MAX : op.end, op.nameOffset);
  }

  void take(const Token &token) {
    while (!open.empty() && open.back().end <= token.offset)
      pop();
    for (; nextOp < scopes.ops.size() && scopes.ops[nextOp].begin <= token.offset; ++nextOp)
      beginOp(scopes.ops[nextOp]);
    if (open.empty())
      return;
    for (; nextRegion < scopes.regions.size() &&
           scopes.regions[nextRegion].span.begin <= token.offset;
         ++nextRegion) {
      Span &regions = rows[open.back().row].regions;
      const Span region = scopes.regions[nextRegion].span;
      regions = {open.back().regions++ == 0 ? region.begin : regions.begin, region.end};
    }
    if (token.kind == TokenKind::value || token.kind == TokenKind::block)
      takeName(token);
    else
      takeOther(token);
    previous = token;
  }

  void takeName(const Token &token) {
    while (nextName < scopes.names.size() && scopes.names[nextName].offset < token.offset)
      ++nextName;
    if (nextName == scopes.names.size() || scopes.names[nextName].offset != token.offset)
      return open.back().meaning.tokens.add(token.text);
    const text::Name &name = scopes.names[nextName];
    if (name.role == text::Name::Role::definition) {
      if (isInLabel())
        pop();
      push({.span = token.span()}, open.back().end);
    }
    OpenRow &current = open.back();
    Id definition = name.role == text::Name::Role::use ? name.definition : nextName;
    // Some op's own syntax defines such a name, in a way that the scanner does not know.
    if (definition == noId)
      definition = undefined.try_emplace(name.text, nextName).first->second;
    if (definition == nextName)
      places[nextName] = {current.row, current.slots++};
    else
      uses.push_back({current.row, definition});
    if (token.offset >= current.nameOffset)
      current.meaning.tokens.add(token.text.substr(0, 1));
  }

  void takeOther(const Token &token) {
    OpenRow &current = open.back();
    Row &row = rows[current.row];
    if (token.offset < current.nameOffset) {
      // `%pair:2` and `%a, %b` are the same results.
      if (token.kind == TokenKind::number)
        current.slots += numberIn(token.text) - 1;
    } else if (token.offset == current.nameOffset && !row.name.empty()) {
      current.meaning.tokens.add(row.name);
    } else if (token.kind == TokenKind::attribute && previous.kind == TokenKind::value &&
               previous.span().end == token.offset && !uses.empty()) {
      uses.back().number = numberIn(token.text.substr(1));
    } else {
      aliases.add(token, current.meaning);
      aliases.addDistincts(token, current.distincts);
    }
    if (!row.name.empty())
      return;
    row.span.end = token.span().end;
    current.depth += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'));
    if (current.depth == 0 && token.is(':') && open.size() > 1)
      pop();
  }

  OpTable &table;
  std::vector<Row> &rows;
  const AliasDefinitions &aliases;
  const text::Scopes scopes;
  /// For each name that defines a value or a block.
  std::vector<Operand> places;
  std::unordered_map<std::string_view, Id> undefined;
  std::unordered_map<std::string_view, std::uint32_t> distincts;
  std::vector<Use> uses;
  std::vector<OpenRow> open;
  Token previous;
  Id nextOp = 0;
  Id nextName = 0;
  Id nextRegion = 1;
};

std::uint32_t OpTable::lineAt(text::Offset offset) {
  for (const std::string_view before = text.substr(0, offset);
       (counted = before.find('\n', counted)) != std::string_view::npos; ++counted)
    ++line;
  counted = offset;
  return line;
}

void OpTable::addChunk(std::span<const Span> code,
                       std::shared_ptr<const AliasDefinitions> aliases) {
  for (std::size_t index = 1; index < code.size(); ++index)
    if (code[index - 1].end < code[index].begin)
      gaps.emplace(code[index - 1].end, code[index].begin);
  const Reader reader(*this, code, *aliasTables.emplace_back(std::move(aliases)));
}

OpTable OpTable::read(std::string_view text) {
  OpTable table(text);
  auto aliases = std::make_shared<AliasDefinitions>();
  std::vector<Span> code;
  std::vector<Span> resources;
  const auto endChunk = [&] {
    table.addChunk(code, aliases);
    for (const Span span : resources) {
      RunHash hash;
      MeaningLexer lexer(text, span);
      for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next())
        hash.add(token.text);
      table.rows.push_back({.span = span,
                            .shape = hash.value,
                            .end = static_cast<RowId>(table.rows.size() + 1),
                            .line = table.lineAt(std::max(span.begin, table.counted)),
                            .aliases = aliases.get()});
    }
    aliases = std::make_shared<AliasDefinitions>();
    code.clear();
    resources.clear();
  };
  for (text::Offset at = 0; at < text.size();) {
    const text::Piece piece = text::cutPiece(text, at);
    const Span span{at, at + piece.text.size()};
    at = span.end;
    const auto &definitions = piece.definitions;
    for (std::size_t index = 0; index < definitions.size(); ++index) {
      const std::size_t end =
          index + 1 < definitions.size() ? definitions[index + 1].begin : span.size();
      aliases->define(
          text.substr(span.begin + definitions[index].head, end - definitions[index].head));
    }
    if (piece.shape.kind == text::PieceKind::marker)
      endChunk();
    else if (piece.shape.kind == text::PieceKind::metadata)
      resources.push_back({span.begin + piece.head, span.end});
    else if (!definitions.empty())
      continue;
    else if (!code.empty() && code.back().end == span.begin)
      code.back().end = span.end;
    else
      code.push_back({span.begin + piece.head, span.end});
  }
  endChunk();
  return table;
}

std::vector<Token> OpTable::ownTokens(RowId id) const {
  std::vector<Token> tokens;
  text::Offset from = rows[id].span.begin;
  const auto take = [&](Span span) {
    MeaningLexer lexer(text, span);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next())
      tokens.push_back(token);
  };
  const auto takeUpTo = [&](text::Offset end) {
    for (auto gap = gaps.lower_bound(from); gap != gaps.end() && gap->second <= end;
         gap = gaps.lower_bound(from)) {
      take({from, gap->first});
      from = gap->second;
    }
    take({from, std::max(from, end)});
  };
  if (rows[id].span.size() == 0)
    return tokens;
  for (RowId child = id + 1; child < rows[id].end; child = rows[child].end) {
    takeUpTo(rows[child].span.begin);
    from = rows[child].span.end;
  }
  takeUpTo(rows[id].span.end);
  return tokens;
}

std::string OpTable::describe(RowId id) const {
  constexpr std::size_t longest = 1000;
  if (rows[id].span.size() == 0)
    return "module";
  std::string result;
  text::Offset end = rows[id].span.begin;
  for (const Token &token : ownTokens(id)) {
    const std::string_view gap = text.substr(end, token.offset - end);
    if (token.is('}') && result.ends_with('{') && token.offset > rows[id].regions.begin &&
        token.offset < rows[id].regions.end)
      result += "...";
    else if (!gap.empty() && !token.is(',') && !token.is(')'))
      result += ' ';
    // Cut between characters.
    std::size_t room = longest - std::min(longest, result.size());
    while (room > 0 && room < token.text.size() && (token.text[room] & 0xC0) == 0x80)
      --room;
    result += token.text.substr(0, room);
    if (room < token.text.size())
      return result + "...";
    end = token.span().end;
  }
  return result;
}

std::string OpTable::functionOf(RowId id) const {
  if (rows[id].symbol.empty() && rows[id].scope != noRow)
    id = rows[id].scope;
  return text::unquote(rows[id].symbol);
}

RowId OpTable::rowAt(std::uint32_t wanted) const {
  RowId found = noRow;
  for (RowId id = 0; id < rows.size() && rows[id].line <= wanted; ++id) {
    const Row &row = rows[id];
    if (row.span.size() == 0)
      continue;
    if (row.line == wanted)
      return id;
    const std::string_view own = text.substr(row.span.begin, row.span.size());
    if (row.line + std::ranges::count(own, '\n') >= wanted)
      found = id;
  }
  return found;
}

Fingerprint OpTable::fingerprint() const {
  Hash hash = 0;
  NameHash names;
  for (const Row &row : rows) {
    names.add(row.names);
    hash = mix(mix(hash, row.shape), mix(row.parent, row.region));
    for (const Operand operand : row.operands)
      hash = mix(hash, mix(operand.row, operand.slot));
    for (const std::uint32_t distinct : row.distincts)
      hash = mix(hash, distinct);
  }
  return {hash, names};
}

} // namespace irlens::diff
