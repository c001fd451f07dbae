#include "server/features/editor/WrittenTypes.h"

#include "server/features/Wording.h"
#include "server/features/editor/Markdown.h"
#include "server/text/NameSyntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace irlens {
namespace {

using llvm::StringRef;
using text::Token;
using text::TokenKind;

/// Of a longer op, such as a constant with weights, only the end is read.
constexpr std::size_t maxOpBytes = std::size_t{64} << 10;
constexpr std::size_t maxTypeBytes = 4000;

int nesting(const Token &token) {
  if (token.kind != TokenKind::punctuation || token.text.size() != 1)
    return 0;
  return static_cast<int>(StringRef("([{<").contains(token.text[0])) -
         static_cast<int>(StringRef(")]}>").contains(token.text[0]));
}

/// The bits of an integer or a float.
std::optional<std::uint64_t> bitsOf(StringRef type) {
  if (type == "tf32")
    return 32;
  std::uint64_t bits = 0;
  for (const StringRef prefix : {"i", "si", "ui", "f", "bf"})
    if (StringRef rest = type; rest.consume_front(prefix) && !rest.consumeInteger(10, bits) &&
                               (rest.empty() || (prefix == "f" && rest.starts_with("E"))))
      return bits;
  return std::nullopt;
}

/// Takes the type that `lexer` stands before. Empty if something else is there.
StringRef takeType(text::Lexer &lexer, StringRef text) {
  const Token first = lexer.nextCode();
  text::Offset end = first.span().end;
  if (text::Lexer(lexer).nextCode().is('<')) {
    int depth = 0;
    do {
      const Token token = lexer.nextCode();
      if (token.kind == TokenKind::end)
        return {};
      depth += nesting(token);
      end = token.span().end;
    } while (depth > 0);
  }
  const bool isBuiltIn =
      bitsOf(first.text) ||
      llvm::is_contained({"tensor", "memref", "vector", "complex", "tuple", "index"}, first.text);
  return first.kind == TokenKind::type || isBuiltIn ? text.slice(first.offset, end) : "";
}

/// Nothing where the size depends on the target, a layout, a packing or the running program.
std::optional<std::uint64_t> bytesOf(StringRef type) {
  const bool isMemref = type.starts_with("memref");
  if (!type.consume_front("tensor<") && !type.consume_front("memref<") &&
      !type.consume_front("vector<"))
    return std::nullopt;
  std::uint64_t count = 1;
  for (std::uint64_t extent = 0; !(type = type.ltrim()).consumeInteger(10, extent);
       type = type.ltrim().substr(1))
    count = llvm::SaturatingMultiply(count, extent);
  if (type.consume_front("complex<"))
    count = llvm::SaturatingMultiply<std::uint64_t>(count, 2);
  const StringRef element = type.take_while(llvm::isAlnum);
  const std::optional<std::uint64_t> bits = bitsOf(element);
  const bool hasLayout = type.contains("sparse") || (isMemref && type.contains(','));
  if (!bits || hasLayout || !llvm::isPowerOf2_64(*bits) || *bits == 2 || *bits == 4)
    return std::nullopt;
  const std::uint64_t bytes = llvm::SaturatingMultiply(count, llvm::divideCeil(*bits, 8));
  return bytes == UINT64_MAX ? std::nullopt : std::optional(bytes);
}

/// One level deep.
std::string expandAliases(text::Navigator &navigator, const text::Unit &unit, StringRef type) {
  std::string expanded;
  text::Offset done = 0;
  text::Lexer lexer(type);
  for (Token token = lexer.nextCode();
       token.kind != TokenKind::end && expanded.size() < maxTypeBytes; token = lexer.nextCode()) {
    const text::NameRef alias =
        text::isAliasName(token)
            ? navigator.alias(*unit.chunk, text::nameKey(token.text[0], token.text.substr(1)))
            : text::NameRef();
    if (!alias)
      continue;
    const text::Span span = navigator.aliasSpan(alias);
    const std::string definition =
        navigator.source.text({span.begin, std::min(span.end, span.begin + maxTypeBytes)});
    expanded +=
        type.slice(done, token.offset).str() + StringRef(definition).split('=').second.trim().str();
    done = token.span().end;
  }
  return expanded + type.substr(done).str();
}

std::string describe(text::Navigator &navigator, const text::Unit &unit, StringRef type,
                     bool isCertain) {
  if (type.empty())
    return {};
  const std::string spelled = expandAliases(navigator, unit, expandAliases(navigator, unit, type));
  const std::optional<std::uint64_t> bytes = bytesOf(spelled);
  const bool isRounded = bytes >= 1024U;
  if (isCertain)
    return "\n\nType: " + markdown::code(type) + (bytes ? "\n\nSize: " + byteCount(*bytes) : "") +
           (isRounded ? " (" + counted(*bytes, "byte") + ")" : "");
  return "\n\nWritten with " + markdown::code(type) +
         (bytes ? " (" + byteCount(*bytes) + ")" : "") + ", which may be the type of an operand.";
}

/// The op's text from its name on, without its regions.
std::string ownText(const text::Source &source, text::OpRef op) {
  const text::Scopes &scopes = *op.index->scopes;
  std::string own;
  const auto add = [&](text::Offset begin, text::Offset end) {
    const bool isLong = end > begin + maxOpBytes;
    const std::string part =
        source.text(text::Span{isLong ? end - maxTypeBytes : begin, std::max(begin, end)}.shifted(
            op.index->base));
    own += isLong ? part.substr(std::min(part.rfind(" : "), part.size())) : part;
  };
  text::Offset from = op->nameOffset;
  const auto begin = [](const text::WrittenRegion &region) { return region.span.begin; };
  for (auto region = std::ranges::upper_bound(scopes.regions, from, {}, begin);
       region != scopes.regions.end() && region->span.begin < op->end; ++region) {
    if (region->op == op.id) {
      add(from, region->span.begin);
      from = region->span.end;
    }
  }
  add(from, op->end);
  return own;
}

/// After a colon alone, many ops give an operand's type. These end in their result's.
bool endsInResultType(StringRef op) {
  const auto starts = [&](StringRef prefix) { return op.starts_with(prefix); };
  return llvm::any_of(std::array{"arith.", "math.", "stablehlo.", "mhlo."}, starts) &&
         llvm::none_of(std::array{"arith.cmp", "math.is", "math.fpowi"}, starts);
}

} // namespace

std::string describeWrittenResult(text::Navigator &navigator, text::OpRef op) {
  const std::string results =
      navigator.source.text(text::Span{op->begin, op->nameOffset}.shifted(op.index->base));
  if (results.empty() || results.find_first_of(",:") != std::string::npos)
    return {};
  const std::string own = ownText(navigator.source, op);
  std::optional<text::Lexer> afterColon;
  std::optional<text::Lexer> afterArrow;
  bool hasOperands = false;
  text::Lexer lexer(own);
  int depth = 0;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
    depth += nesting(token);
    hasOperands |= token.kind == TokenKind::value;
    if (depth == 0 && token.is(':')) {
      afterColon = lexer;
      afterArrow.reset();
    } else if (depth == 0 && (token.text == "->" || (afterColon && token.isWord("to")))) {
      afterArrow = lexer;
    }
  }
  const StringRef name = op->name;
  // The constant may be a function.
  if (afterArrow && (op->isGeneric || !name.ends_with("constant"))) {
    if (text::Lexer(*afterArrow).nextCode().is('('))
      afterArrow->nextCode();
    const StringRef type = takeType(*afterArrow, own);
    return describe(navigator, op.index->unit, type, !afterArrow->nextCode().is(','));
  }
  if (!afterColon)
    return {};
  StringRef type = takeType(*afterColon, own);
  Token next = afterColon->nextCode();
  for (; next.is(',') && endsInResultType(name); next = afterColon->nextCode())
    type = takeType(*afterColon, own);
  const bool isAlone = next.kind != TokenKind::word || next.isWord("loc") || next.startsLine;
  if (!isAlone || next.is(','))
    return {};
  return describe(navigator, op.index->unit, type, !hasOperands || endsInResultType(name));
}

std::string describeWrittenType(text::Navigator &navigator, text::NameRef value) {
  if (value->role == text::Name::Role::result)
    return describeWrittenResult(navigator, value.op());
  const text::Offset begin = value.span().end;
  const std::string rest = navigator.source.text({begin, begin + maxTypeBytes});
  text::Lexer lexer(rest);
  if (value->role != text::Name::Role::argument || !lexer.nextCode().is(':'))
    return {};
  return describe(navigator, value.index->unit, takeType(lexer, rest), /*isCertain=*/true);
}

} // namespace irlens
