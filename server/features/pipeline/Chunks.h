/// The text of `// -----` chunks, which passes and tools each get alone, and the results of several
/// of them as one.
#pragma once

#include "protocol/Pipeline.h"
#include "server/text/View.h"

namespace irlens::pipeline {

/// From the end of its marker, or of a byte order mark, to the next marker.
text::Span chunkExtent(const text::Source &source, const text::Chunk &chunk);
/// All of them without a selection.
std::vector<const text::Chunk *> chunksIn(const text::Source &source,
                                          std::optional<text::Span> selection);
/// An empty `selection` is a cursor, and selects what it touches.
bool overlaps(text::Span span, text::Span selection);
/// The token at a place that MLIR names in the text of `extent`, counting from 1.
text::Span tokenAt(const text::Source &source, text::Span extent, unsigned line, unsigned column);

/// Holds a value for each chunk, for as long as the chunk is in the text.
template <typename T>
class PerChunk {
public:
  std::shared_ptr<T> &slot(const text::Source &source, const text::Chunk &chunk) {
    if (values.size() > source.chunks().size()) {
      auto old = std::exchange(values, {});
      for (const auto &live : source.chunks())
        values.insert(old.extract(live->id));
    }
    return values[chunk.id];
  }

private:
  std::map<std::uint64_t, std::shared_ptr<T>> values;
};

/// Joins the IR of chunks as `mlir-opt --split-input-file` does.
class JoinedIr {
public:
  void add(protocol::PrintedIr part);
  protocol::PrintedIr whole;

private:
  bool empty = true;
  /// The lines in `whole.text`, up to this byte.
  std::size_t counted = 0;
  std::uint32_t lines = 0;
};

protocol::Error noSuchStep(std::size_t step, std::size_t count);
/// Adds one chunk's outcome of a step to that of the chunks before.
void mergeStep(protocol::PipelineStep &step, bool changed, protocol::StepStatus status);
/// Adds one chunk's states, which may be fewer than the steps, to those of the chunks before.
void mergeStates(protocol::RunPipelineResult &result, const std::vector<std::string> &states);

} // namespace irlens::pipeline
