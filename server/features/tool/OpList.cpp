#include "server/features/tool/OpList.h"

#include "server/text/Lexer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <unordered_map>

namespace irlens::tool {
namespace {

using text::Token;
using text::TokenKind;
using Tokens = llvm::ArrayRef<Token>;

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  text::Lexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
    tokens.push_back(token);
  return tokens;
}

bool isOneOf(const Token &token, std::string_view characters) {
  return llvm::any_of(characters, [&](char c) { return token.is(c); });
}

/// The `loc(...)` of ops and arguments, but not those that are values of attributes or aliases.
std::vector<Tokens> trailingLocations(Tokens tokens) {
  std::vector<Tokens> found;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (!tokens[i].isWord("loc") || !tokens[i + 1].is('(') || isOneOf(tokens[i - 1], "=(,<[:"))
      continue;
    std::size_t end = i + 2;
    int open = 1;
    for (; end < tokens.size() && open > 0; ++end)
      open += static_cast<int>(tokens[end].is('(')) - static_cast<int>(tokens[end].is(')'));
    if (open > 0)
      break;
    found.push_back(tokens.slice(i, end - i));
    i = end - 1;
  }
  return found;
}

class OpListReader {
public:
  OpListReader(OpList &listing, std::string_view input) : listing(listing) {
    for (std::size_t at = input.find('\n'); at != std::string_view::npos;
         at = input.find('\n', at + 1))
      inputLines.push_back(at + 1);
  }

  void read(std::string_view printed) {
    for (llvm::StringRef rest = printed; !rest.empty();) {
      llvm::StringRef line;
      std::tie(line, rest) = rest.split('\n');
      readLine(line);
    }
    for (auto &[op, location] : locations)
      addPlaces(location, listing.ops[op].places, 0);
  }

private:
  struct Open {
    std::size_t op = 0;
    std::size_t indent = 0;
    /// The line that opened the block that is being read.
    std::uint32_t block = 0;
    /// The names of the values that its children define.
    std::vector<std::string_view> values;
  };

  /// The printer starts each op on a line, and indents it by its depth.
  void readLine(std::string_view line) {
    const std::vector<Token> all = tokenize(line);
    Tokens tokens = all;
    if (tokens.size() > 2 && tokens[0].offset == 0 && tokens[1].is('=') &&
        tokens[2].isWord("loc")) {
      aliases[tokens[0].text] = line.substr(tokens[2].offset);
      return;
    }
    std::string_view location;
    std::size_t copied = 0;
    for (const Tokens found : trailingLocations(all)) {
      listing.plain += llvm::StringRef(line.substr(copied, found.front().offset - copied)).rtrim();
      copied = found.back().span().end;
      if (found.end() == tokens.end()) {
        location = line.substr(found.front().offset);
        tokens = tokens.drop_back(found.size());
      }
    }
    (listing.plain += line.substr(copied)) += '\n';
    const std::uint32_t number = lineCount++;
    if (tokens.empty())
      return;

    const Token &first = tokens.front();
    inMetadata = first.kind == TokenKind::metadataBegin || inMetadata;
    const bool starts = first.kind == TokenKind::value || first.kind == TokenKind::string ||
                        first.kind == TokenKind::word;
    if (inMetadata || (!starts && !isOneOf(first, "})]") && first.kind != TokenKind::block))
      return;
    while (!open.empty() && open.back().indent >= first.offset + (starts ? 0 : 1)) {
      for (const std::string_view value : open.back().values)
        definitions.erase(value);
      open.pop_back();
    }
    if (starts)
      tokens = startOp(tokens, number);
    if (open.empty())
      return;
    open.back().block = number;
    if (first.kind == TokenKind::block)
      return;
    readAttributes(tokens, listing.ops[open.back().op]);
    if (!location.empty())
      locations.emplace_back(open.back().op, location);
  }

  /// Reads up to the end of the operands, and gives the rest.
  Tokens startOp(Tokens tokens, std::uint32_t line) {
    const std::size_t index = listing.ops.size();
    const std::size_t indent = tokens.front().offset;
    listing.ops.push_back({.line = line});
    if (!open.empty()) {
      listing.ops[index].parent = open.back().op;
      listing.ops[index].block = open.back().block;
      listing.ops[open.back().op].hasBody = true;
    }
    for (; !tokens.empty() && tokens.front().kind != TokenKind::string;
         tokens = tokens.drop_front())
      if (tokens.front().kind == TokenKind::value)
        define(tokens.front().text, index);
    open.push_back({index, indent});
    if (tokens.empty())
      return tokens;
    ListedOp &op = listing.ops[index];
    op.name = text::unquote(tokens.front().text);
    tokens = tokens.drop_front();
    for (; !tokens.empty() && !tokens.front().is(')'); tokens = tokens.drop_front()) {
      // The `#1` of `%pair#1`.
      if (tokens.front().kind == TokenKind::attribute)
        op.shapeHash = llvm::hash_combine(op.shapeHash, llvm::StringRef(tokens.front().text));
      if (tokens.front().kind != TokenKind::value)
        continue;
      const auto defined = definitions.find(tokens.front().text);
      if (defined == definitions.end()) {
        earlyUses[tokens.front().text].emplace_back(index, op.operands.size());
        op.shapeHash = llvm::hash_combine(op.shapeHash, llvm::StringRef(tokens.front().text));
      }
      op.operands.push_back(defined == definitions.end() ? std::nullopt
                                                         : std::optional(defined->second));
    }
    return tokens;
  }

  void define(std::string_view value, std::size_t op) {
    definitions[value] = op;
    if (!open.empty())
      open.back().values.push_back(value);
    // Earlier uses outside this op's parent were of a block argument of the same name.
    if (auto uses = earlyUses.extract(value))
      for (const auto &[user, operand] : uses.mapped())
        if (listing.ops[op].parent < user)
          listing.ops[user].operands[operand] = op;
  }

  static void readAttributes(Tokens tokens, ListedOp &op) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Token &token = tokens[i];
      op.shapeHash = llvm::hash_combine(op.shapeHash, llvm::StringRef(token.text));
      const std::string_view key = i >= 2 && tokens[i - 1].is('=') ? tokens[i - 2].text : "";
      if (key == "sym_name" && token.kind == TokenKind::string)
        op.symbol = text::unquote(token.text);
      else if (key == "sym_visibility")
        op.isPublic = token.text == "\"public\"";
      else if (key == "function_type" || key == "functionType")
        op.hasFunctionType = true;
      if (token.kind != TokenKind::symbol)
        continue;
      if (i < 3 || tokens[i - 3].kind != TokenKind::symbol || !tokens[i - 1].is(':'))
        op.uses.push_back({{}, key == "callee"});
      op.uses.back().path.push_back(text::unquote(token.text));
    }
  }

  /// Of a fused location, only the first part counts.
  void addPlaces(std::string_view location, std::vector<text::Offset> &places, int depth) const {
    constexpr int deepestAlias = 2000;
    const std::vector<Token> tokens = tokenize(location);
    const std::size_t before = places.size();
    bool fused = false;
    for (std::size_t i = 0; i < tokens.size() && !(fused && places.size() > before); ++i) {
      fused = fused || tokens[i].isWord("fused");
      if (const auto alias = aliases.find(tokens[i].text);
          alias != aliases.end() && depth < deepestAlias)
        addPlaces(alias->second, places, depth + 1);
      std::size_t line = 0;
      std::size_t column = 0;
      if (tokens[i].text == "\"<stdin>\"" && i + 4 < tokens.size() &&
          !llvm::StringRef(tokens[i + 2].text).getAsInteger(10, line) &&
          !llvm::StringRef(tokens[i + 4].text).getAsInteger(10, column) && column > 0 &&
          line - 1 < inputLines.size())
        places.push_back(inputLines[line - 1] + column - 1);
    }
  }

  OpList &listing;
  std::vector<text::Offset> inputLines{0};
  std::uint32_t lineCount = 0;
  bool inMetadata = false;
  std::vector<Open> open;
  std::unordered_map<std::string_view, std::size_t> definitions;
  std::unordered_map<std::string_view, std::vector<std::pair<std::size_t, std::size_t>>> earlyUses;
  /// Aliases of locations are defined after their uses.
  std::unordered_map<std::string_view, std::string_view> aliases;
  std::vector<std::pair<std::size_t, std::string_view>> locations;
};

/// Whether a block label, an alias definition or the metadata starts here.
bool followsLastOp(Tokens tokens, int depth) {
  const Token &token = tokens.front();
  if (token.kind == TokenKind::metadataBegin)
    return true;
  if (tokens.size() < 2)
    return false;
  if (token.kind == TokenKind::block)
    return tokens[1].is(':') || (token.startsLine && tokens[1].is('('));
  return depth == 0 && tokens[1].is('=') &&
         (token.kind == TokenKind::attribute || token.kind == TokenKind::type);
}

} // namespace

std::string withoutLocations(std::string text) {
  if (text.find("loc") == std::string::npos)
    return text;
  const std::vector<Token> tokens = tokenize(text);
  for (const Tokens location : trailingLocations(tokens))
    for (const Token &token : location)
      text.replace(token.offset, token.text.size(), token.text.size(), ' ');
  return text;
}

OpList::OpList(std::string_view printed, std::string_view input) {
  OpListReader(*this, input).read(printed);
}

std::vector<std::optional<text::Span>> findSpans(const OpList &listing, std::string_view input) {
  // What a parser adds, such as a terminator, has its parent's place and comes after it.
  llvm::DenseMap<text::Offset, std::size_t> opNamedAt;
  for (const auto [index, op] : llvm::enumerate(listing.ops))
    if (!op.places.empty())
      opNamedAt.try_emplace(op.places.front(), index);

  std::vector<std::optional<text::Span>> spans(listing.ops.size());
  const std::vector<Token> tokens = tokenize(input);
  std::vector<std::pair<std::size_t, int>> open;
  int depth = 0;
  const auto endOpsBefore = [&](std::size_t token) {
    for (; !open.empty() && open.back().second >= depth; open.pop_back())
      spans[open.back().first]->end = tokens[token - 1].span().end;
  };
  std::size_t firstValue = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token &token = tokens[i];
    if (token.kind == TokenKind::value && (i == 0 || !tokens[i - 1].is(',')))
      firstValue = i;
    if (const auto named = opNamedAt.find(token.offset); named != opNamedAt.end()) {
      const std::size_t start = i > 0 && tokens[i - 1].is('=') ? firstValue : i;
      endOpsBefore(start);
      spans[named->second] = text::Span{tokens[start].offset, token.span().end};
      open.emplace_back(named->second, depth);
    } else if (isOneOf(token, "})]") || followsLastOp(Tokens(tokens).drop_front(i), depth)) {
      endOpsBefore(i);
    }
    depth += static_cast<int>(isOneOf(token, "{([")) - static_cast<int>(isOneOf(token, "})]"));
  }
  depth = 0;
  endOpsBefore(tokens.size());
  return spans;
}

} // namespace irlens::tool
