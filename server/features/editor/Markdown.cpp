#include "server/features/editor/Markdown.h"

#include "passes/common/Clip.h"

#include <algorithm>

namespace irlens::markdown {

constexpr std::size_t maxCodeBytes = 400;
constexpr std::size_t maxBlockBytes = 2000;

/// More backticks than `text` has in a row.
static std::string fenceFor(std::string_view text, std::size_t atLeast) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    atLeast = std::max(atLeast, run + 1);
  }
  std::string fence(atLeast, '`');
  return fence;
}

static bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>&~|$").find(c) != std::string_view::npos)
      escaped += '\\';
    escaped += isLineEnd(c) ? ' ' : c;
  }
  return escaped;
}

std::string code(std::string_view text) {
  std::string line = passes::clip(text, maxCodeBytes);
  std::ranges::replace_if(line, isLineEnd, ' ');
  const std::string fence = fenceFor(line, 1);
  return fence.size() == 1 ? fence + line + fence : fence + ' ' + line + ' ' + fence;
}

std::string mlirBlock(std::string_view text) {
  std::string lines = passes::clip(text, maxBlockBytes);
  std::erase(lines, '\r');
  const std::string fence = fenceFor(lines, 3);
  return fence + "mlir\n" + lines + '\n' + fence;
}

/// Takes the code span or block that `text` starts with, and gives what is between its fences.
static std::string_view takeCode(std::string_view &text) {
  const std::string_view fence = text.substr(0, text.find_first_not_of('`'));
  text.remove_prefix(fence.size());
  std::string_view inside = text.substr(0, text.find(fence));
  text.remove_prefix(std::min(text.size(), inside.size() + fence.size()));
  if (fence.size() == 1 || inside.size() < 2)
    return inside;
  inside.remove_suffix(1);
  return inside.substr(inside.find_first_of(" \n") + 1);
}

std::string toPlainText(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (text.front() == '`') {
      plain += takeCode(text);
      continue;
    }
    const std::size_t last = text.front() == '\\' && text.size() > 1 ? 1 : 0;
    if (text.front() != '*')
      plain += text[last];
    text.remove_prefix(last + 1);
  }
  return plain;
}

protocol::MarkupContent contentOf(std::string text, bool isMarkdown) {
  if (isMarkdown)
    return {.value = std::move(text)};
  return {"plaintext", toPlainText(text)};
}

} // namespace irlens::markdown
