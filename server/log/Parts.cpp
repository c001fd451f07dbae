#include "server/log/Parts.h"

#include "server/log/Decoration.h"
#include "server/log/Lines.h"
#include "server/text/NameSyntax.h"
#include "server/text/OpSyntax.h"

namespace irlens::logs {
namespace {

using text::Token;
using text::TokenKind;

constexpr std::size_t npos = std::string_view::npos;

/// In generic form, a name stands among the properties or the attributes.
std::optional<std::string> genericNameIn(std::string_view line) {
  constexpr std::string_view key = "sym_name = \"";
  const std::size_t at = line.find(key);
  if (at == npos)
    return std::nullopt;
  return text::unquote(text::Lexer(line, at + key.size() - 1).next().text);
}

/// Fills in what the first line of an op says. False unless the op seems to be a symbol or a
/// module.
bool readHead(std::string_view line, Part &part) {
  text::Lexer lexer(line);
  Token token = lexer.next();
  part.op = text::opName(token);
  part.isGeneric = token.kind == TokenKind::string;
  if (!text::isOpName(token) && !(part.isGeneric && lexer.next().is('(')))
    return false;
  std::optional<std::string> name;
  bool hasSignature = false;
  if (part.isGeneric) {
    name = genericNameIn(line);
    hasSignature = line.find("_type = ") != npos;
  } else {
    do
      token = lexer.next();
    while (token.kind == TokenKind::word || token.kind == TokenKind::string);
    if (token.kind == TokenKind::symbol && !text::usesLeadingSymbol(part.op))
      name = text::unquote(token.text);
    hasSignature = lexer.next().is('(');
  }
  const bool isFunction = part.op.ends_with("func");
  const bool opens = line.ends_with('{');
  if (name)
    part.name = std::move(*name);
  else if (!isFunction && !part.op.ends_with("module"))
    return false;
  part.isModule =
      opens && !isFunction && (!hasSignature || !name) && part.op.find("global") == npos;
  return opens || isFunction || line.find('%') == npos;
}

/// Printers put labels and closing brackets in line with the op that they belong to.
bool continuesOp(std::string_view line, std::size_t indent) {
  const std::size_t first = line.find_first_not_of(' ');
  return first != indent || std::string_view("}])^{").find(line[first]) != npos;
}

} // namespace

Part headOf(const Dumps &dumps, Index dump) {
  Part part;
  readHead(Lines(dumps.text, {dumps.dumps[dump].op.begin, dumps.text.size()}, 1).line, part);
  return part;
}

std::vector<Part> partsOf(const Dumps &dumps, Index dump) {
  constexpr std::size_t step = 2;
  const text::Span span = dumps.dumps[dump].op;
  std::vector<Part> parts;
  /// The parts around a line, outermost first, each indented one step more than the one before.
  std::vector<Index> open;
  for (Lines lines(dumps.text, span, dumps.dumps[dump].opLine); !lines.atEnd();) {
    const std::string_view line = lines.line;
    // Another thread or process may print into a dump.
    if (!open.empty() && isPlainlyNoIr(line)) {
      lines.advance();
      continue;
    }
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent % step == 0 && indent > 0 && indent / step < open.size() &&
        !continuesOp(line, indent))
      open.resize(indent / step);
    else if (indent % step == 0 && indent / step + 1 < open.size() && line[indent] == '}')
      open.resize((indent / step) + 1);
    if (open.empty() || (indent == open.size() * step && parts[open.back()].isModule)) {
      Part part{.parent = open.empty() ? none : open.back(), .dump = dump, .line = lines.number};
      if (readHead(line, part) || open.empty()) {
        open.push_back(parts.size());
        parts.push_back(std::move(part));
      }
    }
    Part &part = parts[open.back()];
    if (part.isGeneric && part.name.empty() && indent == (open.size() - 1) * step)
      part.name = genericNameIn(line).value_or("");
    if (part.code.empty() || part.code.back().end != lines.begin)
      part.code.push_back({lines.begin, lines.begin});
    part.lastLine = lines.number;
    lines.advance();
    part.code.back().end = lines.begin;
  }
  return parts;
}

void addPart(diff::OpTable &table, const Part &part,
             std::shared_ptr<const diff::AliasDefinitions> aliases) {
  table.setLine(part.code[0].begin, part.line);
  table.addChunk(part.code, std::move(aliases));
}

} // namespace irlens::logs
