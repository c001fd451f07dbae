#include "server/features/lit/Patterns.h"

#include "server/compiler/Compiler.h"
#include "server/features/lit/Programs.h"
#include "server/features/pipeline/PrintedOps.h"
#include "server/text/Lexer.h"
#include "server/text/OpSyntax.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <array>

namespace irlens::lit {
namespace {

using llvm::StringRef;
using pipeline::PrintedOp;
using text::Token;
using text::TokenKind;

std::vector<Token> tokensOf(StringRef line) {
  std::vector<Token> tokens;
  text::Lexer lexer(line);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode())
    tokens.push_back(token);
  return tokens;
}

/// The values that an op's first line defines: its results, and those like the `%i` of `%i = %a`.
struct Defined {
  std::vector<StringRef> results;
  std::vector<StringRef> bound;

  explicit Defined(StringRef line) {
    const std::vector<Token> tokens = tokensOf(line);
    bool isInResults = !tokens.empty() && tokens.front().kind == TokenKind::value;
    for (const auto [index, token] : llvm::enumerate(tokens)) {
      isInResults = isInResults && !token.is('=');
      if (token.kind == TokenKind::value && isInResults)
        results.emplace_back(token.text);
      else if (token.kind == TokenKind::value && index + 1 < tokens.size() &&
               tokens[index + 1].is('='))
        bound.emplace_back(token.text);
    }
  }
};

/// Finds what the test calls the values of the output.
class SourceNames {
public:
  SourceNames(const std::vector<PrintedOp> &ops, StringRef located, const Lines &test,
              const std::string &testName)
      : test(test), testName(testName) {
    const std::vector<PrintedOp> locatedOps = pipeline::printedOps(located);
    if (locatedOps.size() != ops.size())
      return;
    llvm::SmallVector<StringRef> lines;
    located.split(lines, '\n');
    for (const auto [index, op] : llvm::enumerate(locatedOps)) {
      const StringRef text = located.slice(op.span.begin, op.span.end).rtrim();
      addOp(ops[index].line, lines[op.line], text.substr(text.rfind('\n') + 1));
      addArguments(ops[index].line, lines[op.line]);
      if (op.line > 0 && ops[index].line > 0 && lines[op.line - 1].ltrim().starts_with("^"))
        addArguments(ops[index].line - 1, lines[op.line - 1]);
    }
  }

  /// Of the value that is first named on this line of the output; empty if it is unknown.
  StringRef find(std::uint32_t line, StringRef value) const {
    const auto found = names.find({line, value});
    return found == names.end() ? "" : found->second;
  }

private:
  /// The line of the test that the first location in `text` is on, and the column there.
  std::pair<StringRef, std::size_t> placeIn(StringRef text) const {
    const std::vector<Token> tokens = tokensOf(text.split("loc(").second);
    for (std::size_t i = 0; i + 4 < tokens.size(); ++i) {
      std::uint32_t line = 0;
      std::size_t column = 0;
      if (tokens[i].kind != TokenKind::string ||
          StringRef(tokens[i + 2].text).getAsInteger(10, line) ||
          StringRef(tokens[i + 4].text).getAsInteger(10, column))
        continue;
      const std::string file = text::unquote(tokens[i].text);
      const StringRef name = compiler::unsplit(file, line);
      if ((name == testName || name == "<stdin>") && line > 0 && line <= test.size() && column > 0)
        return {test[line - 1], column - 1};
      break;
    }
    return {};
  }

  void addOp(std::uint32_t line, StringRef first, StringRef last) {
    const Defined printed(first);
    const Defined written(placeIn(last.substr(last.rfind(" loc("))).first);
    for (const auto list : {&Defined::results, &Defined::bound})
      if ((printed.*list).size() == (written.*list).size())
        for (const auto [value, name] : llvm::zip(printed.*list, written.*list))
          names[{line, value}] = name;
  }

  /// Such as `%arg0: i32 loc(...)`.
  void addArguments(std::uint32_t line, StringRef text) {
    for (const Token &token : tokensOf(text)) {
      const StringRef rest = text.substr(token.span().end);
      if (token.kind != TokenKind::value || !rest.starts_with(": "))
        continue;
      const auto [written, column] = placeIn(rest.split('%').first);
      if (const Token name = text::Lexer(written.substr(column)).next();
          name.kind == TokenKind::value)
        names[{line, token.text}] = name.text;
    }
  }

  const Lines &test;
  const std::string &testName;
  std::map<std::pair<std::uint32_t, StringRef>, StringRef> names;
};

/// `text` as a pattern that matches only itself, but for places in the test.
std::string literal(StringRef text, StringRef testName) {
  std::string pattern;
  while (!text.empty()) {
    const StringRef brackets = text.take_while([](char c) { return c == '[' || c == '{'; });
    if (text.consume_front(testName)) {
      pattern += "{{.*}}";
      // The CHECK lines themselves move the lines that locations name.
      if (text.consume_front("\":")) {
        text = text.drop_while(llvm::isDigit);
        pattern += "\":{{[0-9]+}}";
      }
    } else if (brackets.contains("[[") || brackets.contains("{{")) {
      pattern += "{{";
      for (const char c : brackets)
        pattern += {'\\', c};
      pattern += "}}";
      text = text.drop_front(brackets.size());
    } else {
      // lit finds its keywords anywhere on a line.
      const bool endsKeyword =
          text.front() == ':' && !pattern.empty() &&
          llvm::any_of(std::array{"RUN", "DEFINE", "XFAIL", "REQUIRES", "UNSUPPORTED"},
                       [&](const char *word) { return pattern.ends_with(word); });
      pattern += endsKeyword ? "{{:}}" : text.take_front().str();
      text = text.drop_front();
    }
  }
  return pattern;
}

/// Turns the lines of one op into patterns, with a capture for each value.
class Capturer {
public:
  Capturer(const SourceNames &names, StringRef testName) : names(names), testName(testName) {}

  /// `opName` is that of the op that starts on the line, if one does.
  std::string pattern(std::uint32_t number, StringRef line, StringRef opName) {
    const std::vector<Token> tokens = tokensOf(line);
    if (tokens.empty())
      return {};
    const std::size_t indent = tokens.front().offset;
    // Other regions use the names of one that has ended.
    for (; tokens.front().is('}') && !scope.empty() && scope.back().second > indent;
         scope.pop_back())
      captures.erase(scope.back().first);
    const bool isLabel = tokens.front().kind == TokenKind::block;
    const Defined defined(opName.empty() ? "" : line);
    std::string result;
    std::size_t done = indent;
    for (const Token &token : tokens) {
      if (token.kind != TokenKind::value)
        continue;
      result += literal(line.slice(done, token.offset), testName);
      done = token.span().end;
      const StringRef value = token.text;
      const auto [capture, isNew] = captures.try_emplace(value);
      if (!isNew) {
        result += "%[[" + capture->second + "]]";
        continue;
      }
      const bool isResult = llvm::is_contained(defined.results, value);
      const bool isArgument = !isResult && (isLabel || tokens.back().is('{'));
      scope.emplace_back(value, indent + (isArgument ? 1 : 0));
      capture->second = choose(names.find(number, value), value, isResult ? opName : "");
      const bool isPlain = llvm::all_of(
          value.drop_front(), [](char c) { return llvm::isDigit(c) || llvm::isLower(c); });
      result += "%[[" + capture->second +
                (isResult  ? ":.*"
                 : isPlain ? ":[a-z0-9]+"
                           : ":[^ ,:)]+") +
                "]]";
    }
    return result + literal(line.slice(done, tokens.back().span().end), testName);
  }

private:
  /// The first of the three that is more than a number.
  std::string choose(StringRef written, StringRef printed, StringRef opName) {
    std::string name = "V";
    for (const StringRef each : {opName.rsplit('.').second, printed.ltrim('%'), written.ltrim('%')})
      if (!each.empty() && !llvm::isDigit(each.front()))
        name = each.upper();
    std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
    std::string unique = name;
    while (!taken.insert(unique).second)
      unique = name + '_' + std::to_string(++repeats[name]);
    return unique;
  }

  const SourceNames &names;
  StringRef testName;
  llvm::StringMap<std::string> captures;
  /// The values in `captures`, each with how deep it is.
  std::vector<std::pair<StringRef, std::size_t>> scope;
  llvm::StringSet<> taken;
  llvm::StringMap<std::size_t> repeats;
};

/// The token that names the symbol which the line defines.
std::optional<Token> symbolOn(StringRef line, bool isGeneric) {
  const std::vector<Token> tokens = tokensOf(line);
  for (const auto [index, token] : llvm::enumerate(tokens))
    if (isGeneric ? index > 1 && text::isSymbolNameKey(tokens[index - 2])
                  : token.kind == TokenKind::symbol && tokens.front().kind != TokenKind::value)
      return token;
  return std::nullopt;
}

/// A label may have no capture, so the rest of a function's head goes on a line of its own.
void addHead(CheckBlock &block, std::string pattern, const PrintedOp &op, StringRef line) {
  const std::optional<Token> symbol = symbolOn(line, op.isGeneric);
  block.name = symbol ? text::unquote(symbol->text) : "";
  const std::size_t at = symbol ? pattern.find(std::string(symbol->text) + '(') : std::string::npos;
  if (at == std::string::npos) {
    const bool isLabel =
        symbol && op.isGeneric && !line.contains('%') && !StringRef(pattern).contains("{{");
    block.lines.push_back({isLabel ? "-LABEL" : "", std::move(pattern)});
    return;
  }
  const std::size_t end = line.contains('%') ? at + symbol->text.size() + 1 : pattern.size();
  block.lines.push_back({"-LABEL", pattern.substr(0, end)});
  if (end < pattern.size())
    block.lines.push_back({"-SAME", "  " + pattern.substr(end)});
}

} // namespace

std::vector<CheckBlock> patternsFor(StringRef output, StringRef located, const Lines &test,
                                    const std::string &testName) {
  const std::vector<PrintedOp> ops = pipeline::printedOps(output);
  const SourceNames names(ops, located, test, testName);
  llvm::SmallVector<StringRef> lines;
  output.split(lines, '\n');
  std::vector<const PrintedOp *> opOn(lines.size());
  for (const PrintedOp &op : ops)
    opOn[op.line] = &op;

  std::vector<CheckBlock> blocks;
  for (std::size_t first = 0, end = 1; first < lines.size(); first = end++) {
    const StringRef line = lines[first];
    const PrintedOp *op = opOn[first];
    if (!op || op->name.ends_with(".module")) {
      const bool isAlias = (line.starts_with("#") || line.starts_with("!")) && line.contains(" = ");
      if (isAlias || (op && line.trim() != "module {" && !line.contains("transform.with_named")))
        blocks.push_back({"", {{"", literal(line.trim(), testName)}}});
      continue;
    }
    end = first + 1 + output.slice(op->span.begin, op->span.end).rtrim().count('\n');
    if (op->name.starts_with("transform."))
      continue;
    CheckBlock &block = blocks.emplace_back();
    Capturer capturer(names, testName);
    const std::size_t margin = line.size() - line.ltrim().size();
    addHead(block, capturer.pattern(first, line, op->name), *op, line);
    bool follows = true;
    for (std::size_t at = first + 1; at < end; ++at) {
      const std::string pattern =
          capturer.pattern(at, lines[at], opOn[at] ? StringRef(opOn[at]->name) : "");
      const std::size_t indent =
          std::max(lines[at].size() - lines[at].ltrim().size(), margin) - margin;
      if (!pattern.empty())
        block.lines.push_back({follows ? "-NEXT" : "", std::string(indent, ' ') + pattern});
      follows = !pattern.empty();
    }
  }
  return blocks;
}

} // namespace irlens::lit
