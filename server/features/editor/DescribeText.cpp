#include "server/features/editor/Describe.h"
#include "server/features/editor/Markdown.h"
#include "server/features/editor/WrittenTypes.h"

#include <algorithm>

namespace irlens {

/// More than a code block shows, so that it is clipped there.
constexpr std::size_t excerptBytes = 4000;
constexpr std::size_t maxAliasesShown = 6;

static std::string excerpt(const text::Source &source, text::Span span) {
  return source.text({span.begin, std::min(span.end, span.begin + excerptBytes)});
}

static std::string firstLine(const text::Source &source, text::Span span) {
  const std::string text = excerpt(source, span);
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string describeFromText(text::Navigator &navigator, text::OpRef op) {
  return markdown::code(op->name) + describeWrittenResult(navigator, op) + "\n\n" +
         markdown::mlirBlock(firstLine(navigator.source, op.span()));
}

/// With the first few of the aliases that it is made of.
static std::string describeAlias(text::Navigator &navigator, text::NameRef alias) {
  std::vector<text::NameRef> shown{alias};
  std::string definitions;
  for (std::size_t next = 0; next < shown.size(); ++next) {
    const text::UnitIndex *index = shown[next].index;
    definitions += next == 0 ? "" : "\n";
    const text::Span span = navigator.aliasSpan(shown[next]);
    definitions += excerpt(navigator.source, span);
    for (text::NameRef use{index, shown[next].id + 1};
         use.id < index->scopes->names.size() && span.contains(use.span().begin) &&
         shown.size() < maxAliasesShown;
         ++use.id) {
      const text::NameRef part = navigator.definition(use);
      if (part && part->kind != text::TokenKind::symbol && std::ranges::count(shown, part) == 0)
        shown.push_back(part);
    }
  }
  return (alias->kind == text::TokenKind::type ? "Type alias " : "Attribute alias ") +
         markdown::code(alias->text) + "\n\n" + markdown::mlirBlock(definitions);
}

std::string describeFromText(text::Navigator &navigator, text::NameRef name) {
  const text::NameRef defined = navigator.definition(name);
  if (!defined)
    return {};
  if (name->kind == text::TokenKind::attribute || name->kind == text::TokenKind::type)
    return describeAlias(navigator, defined);
  const text::OpRef op = defined.op();
  if (!op)
    return {};
  if (name->kind == text::TokenKind::symbol)
    return describeFromText(navigator, op);

  const text::Source &source = navigator.source;
  const text::Offset at = defined.span().begin;
  text::Span line = source.line(source.position(at, protocol::Encoding::utf8).line);
  line.begin = std::max(line.begin, op.span().begin);
  std::string written = excerpt(source, line);
  written.erase(0, written.find_first_not_of(" \t"));
  const char *role = defined->role == text::Name::Role::result     ? ", a result of "
                     : defined->role == text::Name::Role::argument ? ", an argument in "
                                                                   : ", a block in ";
  return markdown::code(name->text) + role +
         (op->name.empty() ? "an op" : markdown::code(op->name)) +
         describeWrittenType(navigator, defined) + "\n\n" + markdown::mlirBlock(written);
}

} // namespace irlens
