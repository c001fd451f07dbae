#include "server/features/pipeline/PrintedOps.h"

#include "server/text/OpSyntax.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::pipeline {
namespace {

using llvm::StringRef;
using text::Token;
using text::TokenKind;

/// The printer starts each op and each label on a line, ends a line with the `{` of a region, and
/// starts one with its `}`.
class Reader {
public:
  std::vector<PrintedOp> read(StringRef printed) {
    bool inMetadata = false;
    for (const StringRef line : llvm::split(printed, '\n')) {
      inMetadata = line.starts_with("{-#") || (inMetadata && !line.starts_with("#-}"));
      const auto begin = static_cast<text::Offset>(line.data() - printed.data());
      if (line.starts_with("// -----"))
        startChunk();
      else if (!inMetadata && !line.starts_with("#") && !line.starts_with("!"))
        readLine(line, {begin, std::min(begin + line.size() + 1, printed.size())});
      ++lineNumber;
    }
    for (const Mention &mention : mentions)
      resolve(mention);
    return std::move(ops);
  }

private:
  struct Definition {
    std::size_t op = 0;
    bool isResult = false;
  };
  using Values = llvm::DenseMap<StringRef, Definition>;
  struct Region {
    std::optional<std::size_t> owner;
    std::size_t indent = 0;
    Values values;
  };
  struct Mention {
    std::size_t op = 0;
    StringRef name;
  };

  void startChunk() {
    open = {regions.size()};
    regions.emplace_back();
    current.reset();
  }

  void readLine(StringRef line, text::Span span) {
    text::Lexer lexer(line);
    Token token = lexer.nextCode();
    if (token.kind == TokenKind::end)
      return;
    const std::size_t indent = token.offset;
    const bool isLabel = token.kind == TokenKind::block && text::isLabel(token, lexer);
    if (token.is('}') && open.size() > 1 && regions[open.back()].indent == indent) {
      current = regions[open.back()].owner;
      open.pop_back();
    } else if (startsOp(token, lexer)) {
      token = startOp(token, lexer, span);
    }
    Region &region = regions[open.back()];
    Token last = token;
    for (; token.kind != TokenKind::end; last = std::exchange(token, lexer.nextCode()))
      if (token.kind == TokenKind::value && isLabel && region.owner)
        region.values[token.text] = {*region.owner};
      else if (token.kind == TokenKind::value && current)
        mentions.push_back({*current, token.text});
    if (current && !isLabel)
      ops[*current].span.end = span.end;
    if (last.is('{') && current) {
      open.push_back(regions.size());
      regions.push_back({current, indent, Values()});
    }
  }

  bool startsOp(const Token &first, text::Lexer rest) const {
    const Region &region = regions[open.back()];
    if (first.offset != (region.owner ? region.indent + 2 : 0))
      return false;
    if (first.kind == TokenKind::value)
      return text::findResults(first, rest).found;
    if (first.kind == TokenKind::string)
      return rest.nextCode().is('(');
    return first.kind == TokenKind::word && !text::continuesOp(first) && !rest.nextCode().is('=');
  }

  /// Gives the op's name.
  Token startOp(Token token, text::Lexer &lexer, text::Span span) {
    Region &region = regions[open.back()];
    current = ops.size();
    if (token.kind == TokenKind::value) {
      for (; token.kind != TokenKind::end && !token.is('='); token = lexer.nextCode())
        if (token.kind == TokenKind::value)
          region.values[token.text] = {*current, true};
      token = lexer.nextCode();
    }
    const bool isGeneric = token.kind == TokenKind::string;
    std::string name = isGeneric ? text::unquote(token.text) : std::string(token.text);
    if (!StringRef(name).contains('.')) {
      const bool isBuiltin =
          !region.owner || name == "module" || name == "unrealized_conversion_cast";
      name = (isBuiltin ? "builtin" : StringRef(ops[*region.owner].name).split('.').first.str()) +
             '.' + name;
    }
    ops.push_back({std::move(name), lineNumber, span, isGeneric, region.owner, {}, {}});
    regionOf.push_back(open.back());
    return token;
  }

  /// A name that nothing around defines is an argument that the op's own syntax declares.
  void resolve(const Mention &mention) {
    for (std::optional<std::size_t> at = mention.op; at; at = ops[*at].parent) {
      const auto &values = regions[regionOf[*at]].values;
      std::optional<Definition> found;
      if (*at != mention.op && declared.contains({*at, mention.name}))
        found = Definition{*at};
      else if (const auto known = values.find(mention.name); known != values.end())
        found = known->second;
      if (!found)
        continue;
      ops[mention.op].definers.push_back(found->op);
      if (found->isResult)
        ops[found->op].users.push_back(mention.op);
      return;
    }
    declared.insert({mention.op, mention.name});
  }

  std::vector<PrintedOp> ops;
  std::vector<std::size_t> regionOf;
  std::vector<Region> regions{1};
  std::vector<std::size_t> open{0};
  std::optional<std::size_t> current;
  std::vector<Mention> mentions;
  llvm::DenseSet<std::pair<std::size_t, StringRef>> declared;
  std::uint32_t lineNumber = 0;
};

} // namespace

std::vector<PrintedOp> printedOps(std::string_view printed) { return Reader().read(printed); }

OpCounts countOps(const std::vector<PrintedOp> &ops) {
  OpCounts counts;
  for (const PrintedOp &op : ops)
    ++counts[op.name];
  return counts;
}

void addCounts(protocol::PipelineStep &step, const OpCounts &before, const OpCounts &after) {
  OpCounts changes = std::move(step.ops).value_or(OpCounts());
  step.opCount = step.opCount.value_or(0);
  for (const auto &[name, count] : before)
    changes[name] -= count;
  for (const auto &[name, count] : after) {
    changes[name] += count;
    *step.opCount += count;
  }
  std::erase_if(changes, [](const auto &entry) { return entry.second == 0; });
  step.ops = std::move(changes);
}

} // namespace irlens::pipeline
