#include "server/features/fixes/Excerpt.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::fixes {
namespace {

using text::Offset;
constexpr llvm::StringLiteral blanks = " \t";
constexpr llvm::StringLiteral lineEnds = "\r\n";

std::uint32_t lineOf(const text::Source &source, Offset offset) {
  return source.position(offset, protocol::Encoding::utf8).line;
}

} // namespace

Excerpt::Excerpt(const text::Source &source, text::Span span)
    : start(source.line(lineOf(source, span.begin)).begin) {
  const std::uint32_t next = lineOf(source, span.end) + 1;
  lines = source.text({start, next < source.lineCount() ? source.line(next).begin : source.size()});
  if (source.lineCount() > 1) {
    const std::uint32_t second = std::min(next, source.lineCount() - 1);
    newline = source.text({source.line(second - 1).end, source.line(second).begin});
  }
}

llvm::StringRef Excerpt::text(text::Span span) const {
  return llvm::StringRef(lines).substr(span.begin - start, span.size());
}

Offset Excerpt::lineStart(Offset offset) const {
  // Adding one takes "not found" to zero.
  return start + (text({start, offset}).find_last_of(lineEnds) + 1);
}

Offset Excerpt::endOfLine(Offset offset) const {
  return start +
         std::min(llvm::StringRef(lines).find_first_of(lineEnds, offset - start), lines.size());
}

Offset Excerpt::nextLine(Offset offset) const {
  const Offset end = endOfLine(offset);
  return end + (text({end, end + 2}) == "\r\n" ? 2 : text({end, end + 1}).size());
}

Offset Excerpt::skipBlanks(Offset offset) const {
  return start +
         std::min(llvm::StringRef(lines).find_first_not_of(blanks, offset - start), lines.size());
}

Offset Excerpt::skipBlanksBack(Offset offset) const {
  return start + text({start, offset}).rtrim(blanks).size();
}

llvm::StringRef Excerpt::indent(Offset offset) const {
  const Offset line = lineStart(offset);
  return text({line, skipBlanks(line)});
}

bool Excerpt::startsLine(Offset offset) const {
  const Offset first = skipBlanksBack(offset);
  return first == start || lineEnds.contains(lines[first - start - 1]);
}

bool Excerpt::endsLine(Offset offset) const {
  const Offset next = skipBlanks(offset) - start;
  return next == lines.size() || lineEnds.contains(lines[next]);
}

Offset Excerpt::startOfComments(Offset offset) const {
  Offset first = lineStart(offset);
  while (first > start) {
    const Offset above = lineStart(first - (text({start, first}).ends_with("\r\n") ? 2 : 1));
    const llvm::StringRef line = text({above, first}).trim();
    if (!line.empty() && !line.starts_with("//"))
      break;
    first = above;
  }
  return first;
}

text::Span Excerpt::withSpace(text::Span span) const {
  const Offset after = skipBlanks(span.end);
  if (!endsLine(after))
    return {span.begin, after};
  return startsLine(span.begin) ? text::Span{lineStart(span.begin), nextLine(after)}
                                : text::Span{skipBlanksBack(span.begin), after};
}

void Excerpt::forEachToken(text::Span span,
                           llvm::function_ref<void(const text::Token &)> visit) const {
  const std::string_view part = text(span);
  text::Lexer lexer(part);
  for (text::Token token = lexer.next(); token.kind != text::TokenKind::end; token = lexer.next()) {
    if (token.kind == text::TokenKind::value) {
      text::Lexer ahead = lexer;
      if (const text::Token number = ahead.next(); number.kind == text::TokenKind::attribute &&
                                                   number.text.size() > 1 &&
                                                   llvm::isDigit(number.text[1])) {
        token.text = part.substr(token.offset, number.span().end - token.offset);
        lexer = ahead;
      }
    }
    token.offset += span.begin;
    visit(token);
  }
}

std::vector<text::Token> Excerpt::codeTokens(text::Span span) const {
  std::vector<text::Token> tokens;
  forEachToken(span, [&](const text::Token &token) {
    if (token.kind != text::TokenKind::comment)
      tokens.push_back(token);
  });
  return tokens;
}

std::string Excerpt::comments(text::Span span) const {
  std::string found;
  forEachToken(span, [&](const text::Token &token) {
    if (token.kind == text::TokenKind::comment)
      found += std::string(token.text) + newline + indent(span.begin).str();
  });
  return found;
}

std::string reindent(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  std::string result;
  for (std::size_t end = 0; (end = text.find_first_of(lineEnds)) != llvm::StringRef::npos;) {
    result += text.take_front(end + 1);
    text = text.drop_front(end + 1);
    const llvm::StringRef indent = text.take_front(text.find_first_not_of(blanks));
    text = text.drop_front(indent.size());
    if (text.empty() || lineEnds.contains(text.front()))
      continue;
    // A block's label stands to the left of its ops.
    if (indent.size() < from.size())
      result += to.drop_back(std::min(from.size() - indent.size(), to.size()));
    else
      (result += to) += indent.drop_front(from.size());
  }
  return result += text;
}

} // namespace irlens::fixes
