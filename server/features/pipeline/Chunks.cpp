#include "server/features/pipeline/Chunks.h"

#include "server/text/Lexer.h"

#include <algorithm>

namespace irlens::pipeline {

constexpr std::string_view splitMarker = "// -----\n";

text::Span chunkExtent(const text::Source &source, const text::Chunk &chunk) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  text::Span extent{0, source.size()};
  if (chunk.marker)
    extent.begin = source.start(*chunk.marker) + chunk.marker->text.size();
  else if (source.text({0, std::min(source.size(), byteOrderMark.size())}) == byteOrderMark)
    extent.begin = byteOrderMark.size();
  const auto markerIndex = [](const text::Chunk &other) {
    return other.marker ? std::int64_t{other.marker->index} : -1;
  };
  const auto chunks = source.chunks();
  const auto next = std::ranges::upper_bound(
      chunks, markerIndex(chunk), {}, [&](const auto &other) { return markerIndex(*other); });
  if (next != chunks.end())
    extent.end = source.start(*(*next)->marker) + (*next)->marker->head;
  return extent;
}

bool overlaps(text::Span span, text::Span selection) {
  return selection.size() == 0 ? span.touches(selection.begin)
                               : span.begin < selection.end && selection.begin < span.end;
}

std::vector<const text::Chunk *> chunksIn(const text::Source &source,
                                          std::optional<text::Span> selection) {
  std::vector<const text::Chunk *> chunks;
  for (const auto &chunk : source.chunks())
    if (!selection || overlaps(chunkExtent(source, *chunk), *selection))
      chunks.push_back(chunk.get());
  return chunks;
}

text::Span tokenAt(const text::Source &source, text::Span extent, unsigned line, unsigned column) {
  const std::uint32_t first = source.position(extent.begin, protocol::Encoding::utf8).line;
  text::Span row = source.line(std::min(first + std::max(line, 1U) - 1, source.lineCount() - 1));
  row.begin = std::max(row.begin, extent.begin) + std::max(column, 1U) - 1;
  row.begin = std::min(row.begin, row.end);
  const std::string rest = source.text(row);
  return {row.begin, row.begin + text::Lexer(rest).next().span().end};
}

void JoinedIr::add(protocol::PrintedIr part) {
  if (std::exchange(empty, false)) {
    whole = std::move(part);
    return;
  }
  whole.text += splitMarker;
  lines += std::ranges::count(std::string_view(whole.text).substr(counted), '\n');
  counted = whole.text.size();
  whole.text += part.text;
  for (const protocol::LineOrigin &origin : part.origins)
    whole.origins.push_back({origin.line + lines, origin.range});
}

protocol::Error noSuchStep(std::size_t step, std::size_t count) {
  return {protocol::ErrorCode::invalidParams, "there is no step " + std::to_string(step) +
                                                  " in a pipeline of " + std::to_string(count) +
                                                  ", counting from 0"};
}

void mergeStep(protocol::PipelineStep &step, bool changed, protocol::StepStatus status) {
  step.changed = step.changed || changed;
  step.status = std::max(step.status, status);
}

void mergeStates(protocol::RunPipelineResult &result, const std::vector<std::string> &states) {
  const bool isFirst = !result.states;
  if (isFirst)
    result.states.emplace(result.steps.size() + 1);
  for (std::size_t done = 0; done < result.states->size(); ++done) {
    (*result.states)[done] += isFirst ? "" : splitMarker;
    if (!states.empty())
      (*result.states)[done] += states[std::min(done, states.size() - 1)];
  }
}

} // namespace irlens::pipeline
