/// A test as lines, which is how lit and FileCheck read it.
#pragma once

#include "server/text/View.h"

#include <string>
#include <vector>

namespace irlens::lit {

/// Without their line ends. Spaces stand for a byte order mark, so columns are the document's.
using Lines = std::vector<std::string>;

/// Lines and byte columns, from 0.
struct LineSpan {
  std::uint32_t line = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool operator==(const LineSpan &) const = default;
};

Lines linesOf(const text::Source &source);
/// With LF between them.
std::string textOf(const Lines &lines);
text::Span spanOf(const text::Source &source, LineSpan place);
/// From `column`, or from the line's first word, to its end.
LineSpan restOfLine(const Lines &lines, std::uint32_t line, std::size_t column = 0);
std::uint32_t lineOf(const text::Source &source, text::Offset offset);

/// A quick guess for work that is done on every edit: the text is of a size that people write, and
/// has `RUN:` near its start.
bool looksLikeTest(const text::Source &source);

/// All the lines of what looks like a test, and otherwise only the first few.
Lines headOf(const text::Source &source);

struct FunctionLines {
  std::string name;
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
};

/// A chunk, from the line after its marker to before `endLine`.
struct ChunkLines {
  std::uint32_t firstLine = 0;
  std::uint32_t endLine = 0;
  std::vector<FunctionLines> functions;

  bool contains(std::uint32_t line) const { return firstLine <= line && line < endLine; }
};
/// Their lines tile the text: a marker counts to the chunk before it.
std::vector<ChunkLines> chunksOf(const text::Source &source);
const ChunkLines &chunkAt(const std::vector<ChunkLines> &chunks, std::uint32_t line);

} // namespace irlens::lit
