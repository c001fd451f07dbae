#include "server/ir/foreign/CompilerInput.h"

#include "server/compiler/Listing.h"
#include "server/ir/UnitText.h"
#include "server/text/NameSyntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace irlens::ir {
namespace {

using text::Token;
using text::TokenKind;

int depthChange(const Token &token, std::string_view opening, std::string_view closing) {
  if (token.kind != TokenKind::punctuation || token.text.size() != 1)
    return 0;
  return static_cast<int>(opening.find(token.text[0]) != std::string_view::npos) -
         static_cast<int>(closing.find(token.text[0]) != std::string_view::npos);
}

/// A declaration must not be public.
std::optional<std::string> declareCustom(std::string_view text, text::Lexer lexer,
                                         std::string_view op) {
  Token symbol = lexer.nextCode();
  while (symbol.kind == TokenKind::word)
    symbol = lexer.nextCode();
  if (symbol.kind != TokenKind::symbol)
    return std::nullopt;
  int depth = 0;
  for (Token previous, token = lexer.nextCode(); token.kind != TokenKind::end;
       previous = token, token = lexer.nextCode()) {
    if (depth == 0 && token.is('{') && !previous.isWord("attributes"))
      return std::string(op) + (op == "llvm.func" ? " " : " private ") +
             std::string(text.substr(symbol.offset, token.offset - symbol.offset));
    depth += depthChange(token, "({[<", ")}]>");
  }
  return std::nullopt;
}

std::optional<std::string> declareGeneric(std::string_view text, text::Lexer lexer) {
  std::string declared;
  int depth = 0;
  for (Token previous, token = lexer.nextCode(); token.kind != TokenKind::end;
       previous = token, token = lexer.nextCode()) {
    if (declared.empty() && depth == 1 && token.is('{') && previous.is('('))
      declared = text.substr(0, token.span().end);
    depth += depthChange(token, "({", ")}");
    if (declared.empty() || depth != 1)
      continue;
    declared += text.substr(token.offset);
    constexpr std::string_view isPublic = "sym_visibility = \"public\"";
    if (const std::size_t at = declared.find(isPublic); at != std::string::npos)
      return declared.replace(at, isPublic.size(), "sym_visibility = \"private\"");
    const std::size_t name = declared.find("sym_name");
    if (name != std::string::npos && declared.find("sym_visibility") == std::string::npos)
      declared.insert(name, "sym_visibility = \"private\", ");
    return declared;
  }
  return std::nullopt;
}

} // namespace

std::string textOf(const text::Unit &unit) {
  std::string text;
  for (const text::Piece *piece : unit.pieces)
    text += piece->text;
  return text;
}

std::optional<std::string> declarationOf(std::string_view text) {
  text::Lexer lexer(text);
  const Token op = lexer.nextCode();
  if (!text::opName(op).ends_with("func"))
    return std::nullopt;
  return op.kind == TokenKind::word ? declareCustom(text, lexer, op.text)
                                    : declareGeneric(text, lexer);
}

class CompilerInput::Builder {
public:
  Builder(const text::Chunk &chunk, const llvm::DenseSet<const text::Unit *> &defined)
      : chunk(chunk), defined(defined) {}

  void addMember(const text::Unit &unit, std::string code) {
    if (unit.kind == text::UnitKind::alias)
      text::forEachAlias(unit.first(), [&](text::AliasRef alias) { addAlias(alias); });
    else if (unit.kind == text::UnitKind::module)
      addModule(&unit);
    else
      addOps(unit, Role::member, std::move(code));
  }

  void addWhatIsNamed() {
    while (!unread.empty()) {
      const Entry &entry = *unread.back();
      unread.pop_back();
      const std::uint32_t index = entry.place.unit->first().index;
      text::Lexer lexer(entry.text);
      for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
        if (token.kind == TokenKind::symbol)
          addSymbol(text::nameKey('@', text::unquote(token.text)));
        else if (const text::AliasRef alias =
                     text::isAliasName(token)
                         ? chunk.alias(text::nameKey(token.text[0], token.text.substr(1)))
                         : text::AliasRef();
                 alias && alias.piece->index <= index)
          addAlias(alias);
      }
    }
  }

  void write(CompilerInput &input) const {
    for (const auto *entries : {&aliases, &ops})
      for (const Entry &entry : llvm::make_second_range(*entries)) {
        // In generic form, a module with no ops has no block unless that has a label.
        if (!input.parts.empty() && input.parts.back().place.unit == entry.place.unit &&
            entry.place.unit->kind == text::UnitKind::module && isGeneric(*entry.place.unit) &&
            input.text.find('^', input.parts.back().begin) == std::string::npos)
          input.text += "^bb0:\n";
        input.parts.push_back({input.text.size(), entry.place});
        (input.text += entry.text) += '\n';
      }
  }

private:
  struct Entry {
    Place place;
    std::string text;
  };
  /// In text order.
  using Entries = std::map<std::uint64_t, Entry>;

  void add(Entries &entries, std::uint64_t rank, Place place, std::string code) {
    if (place.unit->first().index == 0 && code.starts_with(text::byteOrderMark))
      code.replace(0, text::byteOrderMark.size(), text::byteOrderMark.size(), ' ');
    Entry &entry = entries[rank] = {place, compiler::withoutLocations(std::move(code))};
    unread.push_back(&entry);
  }

  void addAlias(text::AliasRef alias) {
    if (aliases.contains(alias.rank()))
      return;
    std::string code(alias.text());
    for (const text::Piece *piece : furtherPieces(alias))
      code += piece->text;
    add(aliases, alias.rank(), {alias.piece->unit, Role::context, alias->begin}, std::move(code));
  }

  void addModule(const text::Unit *module) {
    for (; module && !ops.contains(module->first().index); module = module->parent) {
      const text::Piece &header = module->first();
      add(ops, header.index, {module, Role::context, 0}, header.text);
      const Place close{module, Role::context, header.text.size()};
      if (module->pieces.size() > 1)
        add(ops, module->pieces[1]->index, close, textOf(*module).substr(header.text.size()));
      else
        add(ops, UINT64_MAX - header.index, close, isGeneric(*module) ? "}) : () -> ()" : "}");
    }
  }

  void addOps(const text::Unit &unit, Role role, std::string code) {
    addModule(unit.parent);
    for (const text::Piece *piece : unit.pieces)
      taken.insert({unit.parent, piece->shape.defines});
    add(ops, unit.first().index, {&unit, role, 0}, std::move(code));
  }

  /// A second definition of a name would be an error of the first unit's making.
  void addSymbol(text::NameKey symbol) {
    if (!symbols.insert(symbol).second)
      return;
    for (const text::Piece *definer : chunk.definers(symbol)) {
      const text::Unit &unit = *definer->unit;
      if (unit.kind == text::UnitKind::module)
        addModule(&unit);
      if (ops.contains(unit.first().index) || taken.contains({unit.parent, symbol}))
        continue;
      std::string code = textOf(unit);
      if (auto declaration = defined.contains(&unit) ? std::nullopt : declarationOf(code))
        addOps(unit, Role::declaration, std::move(*declaration));
      else
        addOps(unit, Role::definition, std::move(code));
    }
  }

  const text::Chunk &chunk;
  const llvm::DenseSet<const text::Unit *> &defined;
  Entries aliases;
  Entries ops;
  std::vector<const Entry *> unread;
  llvm::DenseSet<text::NameKey> symbols;
  llvm::DenseSet<std::pair<const text::Unit *, text::NameKey>> taken;
};

CompilerInput::CompilerInput(const text::Source &source, const text::Chunk &chunk,
                             llvm::ArrayRef<const text::Unit *> members,
                             const llvm::DenseSet<const text::Unit *> &defined,
                             std::span<const text::Edit> edits) {
  Builder builder(chunk, defined);
  for (const text::Unit *member : members) {
    std::string edited;
    for (const text::Piece *piece : member->pieces)
      edited += text::applyEdits(piece->text, source.start(*piece), edits);
    builder.addMember(*member, std::move(edited));
  }
  builder.addWhatIsNamed();
  builder.write(*this);
  for (std::size_t at = 0; at < text.size(); at = text.find('\n', at) + 1)
    lineStarts.push_back(at);
}

CompilerInput::Place CompilerInput::locate(std::uint32_t line, std::uint32_t column) const {
  if (line == 0 || lineStarts.empty())
    return {};
  const std::size_t offset =
      line > lineStarts.size() ? text.size() - 1 : lineStarts[line - 1] + std::max(column, 1U) - 1;
  const Part &part = *std::prev(std::ranges::upper_bound(parts, offset, {}, &Part::begin));
  return {part.place.unit, part.place.role, part.place.offset + offset - part.begin};
}

} // namespace irlens::ir
