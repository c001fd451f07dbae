#include "server/features/lit/Lines.h"

#include "server/text/Functions.h"
#include "server/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace irlens::lit {

constexpr std::size_t headBytes = std::size_t{16} << 10;

static Lines splitLines(const std::string &whole) {
  Lines lines;
  for (llvm::StringRef rest = whole;;) {
    const std::size_t end = rest.find_first_of("\r\n");
    lines.push_back(rest.substr(0, end).str());
    if (end == llvm::StringRef::npos)
      break;
    rest = rest.substr(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  if (lines.front().starts_with(text::byteOrderMark))
    std::fill_n(lines.front().begin(), text::byteOrderMark.size(), ' ');
  return lines;
}

Lines linesOf(const text::Source &source) { return splitLines(source.text()); }

Lines headOf(const text::Source &source) {
  if (source.size() <= headBytes || looksLikeTest(source))
    return linesOf(source);
  Lines lines = splitLines(source.text({0, headBytes}));
  lines.pop_back();
  return lines;
}

std::string textOf(const Lines &lines) { return llvm::join(lines, "\n"); }

text::Span spanOf(const text::Source &source, LineSpan place) {
  const text::Span line = source.line(std::min(place.line, source.lineCount() - 1));
  const text::Offset start = place.line == 0 ? 0 : line.begin;
  return {std::min(start + place.begin, line.end), std::min(start + place.end, line.end)};
}

LineSpan restOfLine(const Lines &lines, std::uint32_t line, std::size_t column) {
  line = std::min<std::size_t>(line, lines.size() - 1);
  const llvm::StringRef text = llvm::StringRef(lines[line]).rtrim();
  return {line,
          static_cast<std::uint32_t>(std::min(text.find_first_not_of(" \t", column), text.size())),
          static_cast<std::uint32_t>(text.size())};
}

std::uint32_t lineOf(const text::Source &source, text::Offset offset) {
  return source.position(offset, protocol::Encoding::utf8).line;
}

bool looksLikeTest(const text::Source &source) {
  constexpr std::size_t largest = std::size_t{2} << 20;
  return source.size() <= largest &&
         source.text({0, std::min(source.size(), headBytes)}).find("RUN:") != std::string::npos;
}

std::vector<ChunkLines> chunksOf(const text::Source &source) {
  std::vector<ChunkLines> chunks(1);
  for (const auto &chunk : source.chunks()) {
    if (chunk->marker && !chunk->isDump()) {
      const std::uint32_t marker =
          lineOf(source, source.start(*chunk->marker) + chunk->marker->head);
      chunks.back().endLine = marker + 1;
      chunks.push_back({marker + 1});
    }
    for (const text::Unit *unit : chunk->units)
      for (const text::WrittenFunction &function : text::functionsIn(source, *unit))
        if (function.name)
          chunks.back().functions.push_back({*function.name, lineOf(source, function.span.begin),
                                             lineOf(source, function.span.end)});
  }
  chunks.back().endLine = std::max(chunks.back().firstLine, source.lineCount());
  return chunks;
}

const ChunkLines &chunkAt(const std::vector<ChunkLines> &chunks, std::uint32_t line) {
  return *std::prev(std::ranges::upper_bound(chunks, line, {}, &ChunkLines::firstLine));
}

} // namespace irlens::lit
