#include "server/log/Latest.h"

#include "server/text/NameSyntax.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace irlens::logs {

bool hasDumps(const text::Source &source) {
  return std::ranges::any_of(source.chunks(), [](const auto &chunk) { return chunk->isDump(); });
}

std::vector<const text::Chunk *> latestChunks(const text::Source &source) {
  std::vector<const text::Chunk *> chunks;
  std::unordered_set<text::NameKey> seen;
  bool hasSeenModule = false;
  for (const auto &chunk : std::views::reverse(source.chunks())) {
    if (chunk->isDump()) {
      const auto head = std::ranges::find_if(chunk->units, [](const text::Unit *unit) {
        return unit->kind == text::UnitKind::module || unit->kind == text::UnitKind::ops;
      });
      if (hasSeenModule || head == chunk->units.end())
        continue;
      const text::Piece &first = (*head)->first();
      hasSeenModule = first.shape.kind == text::PieceKind::moduleHeader &&
                      text::opName(text::Lexer(first.text, first.head).next()) != "gpu.module";
      if (!hasSeenModule && !seen.insert(first.shape.defines).second)
        continue;
    }
    chunks.push_back(chunk.get());
  }
  std::ranges::reverse(chunks);
  return chunks;
}

std::vector<text::Span> latestSpans(const text::Source &source) {
  std::vector<text::Span> spans;
  for (const text::Chunk *chunk : latestChunks(source)) {
    if (chunk->units.empty())
      continue;
    text::Span span{source.start(chunk->units.front()->first()), 0};
    for (const text::Unit *unit : chunk->units)
      span.end = std::max(span.end, source.span(*unit).end);
    if (!spans.empty() && spans.back().end == span.begin)
      spans.back().end = span.end;
    else
      spans.push_back(span);
  }
  return spans;
}

} // namespace irlens::logs
