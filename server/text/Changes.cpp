#include "server/text/Changes.h"

#include "server/text/Rope.h"

#include <ranges>

namespace irlens::text {

using protocol::ContentChange;

/// The span of the whole pieces that the changes can touch.
static Span reachOf(const Source &source, std::span<const ContentChange> changes) {
  std::uint32_t firstLine = UINT32_MAX;
  std::uint64_t lastLine = 0;
  // A change takes away its own line ends, and one more if it brings a CR and an LF together.
  std::uint64_t linesLost = 0;
  for (const ContentChange &change : changes) {
    const auto [start, end] = *change.range;
    firstLine = std::min(firstLine, start.line);
    lastLine = std::max(lastLine, end.line + linesLost);
    linesLost += std::uint64_t{end.line} - start.line + 1;
  }
  // One more line on either side, in case a CR and an LF meet there.
  firstLine = std::max(std::min(firstLine, source.lineCount() - 1), 1U) - 1;
  lastLine = std::min<std::uint64_t>(lastLine + 1, source.lineCount());
  const Piece &last = source.pieceAt(source.line(static_cast<std::uint32_t>(lastLine)).end);
  return {source.start(source.pieceAt(source.line(firstLine).begin)),
          source.start(last) + last.text.size()};
}

Combiner makeCombiner(const Source &source, std::vector<ContentChange> changes,
                      protocol::Encoding encoding) {
  const auto isWhole = [](const ContentChange &change) { return !change.range; };
  const auto afterWhole = std::ranges::find_if(std::views::reverse(changes), isWhole).base();
  Edit edit;
  if (afterWhole == changes.begin()) {
    edit.span = reachOf(source, changes);
    edit.text = source.text(edit.span);
  } else {
    edit = {{0, source.size()}, std::move(afterWhole[-1].text)};
    changes.erase(changes.begin(), afterWhole);
  }
  const protocol::Position origin = source.position(edit.span.begin, encoding);
  return [edit = std::move(edit), changes = std::move(changes), origin, encoding]() mutable {
    if (changes.empty())
      return std::move(edit);
    Rope rope(edit.text, origin, encoding);
    for (const ContentChange &change : changes)
      rope.replace(*change.range, change.text);
    return Edit{edit.span, rope.text()};
  };
}

} // namespace irlens::text
