#pragma once

#include "protocol/Position.h"
#include "server/text/Span.h"

#include <string_view>
#include <vector>

namespace irlens::text {

bool isAscii(std::string_view text);

/// The size of a text in every unit that positions use. Differences wrap around, and so add up.
struct TextSize {
  std::size_t bytes = 0;
  std::size_t lineEnds = 0;
  std::size_t utf16 = 0;
  std::size_t utf32 = 0;

  static TextSize of(std::string_view text);
  std::size_t units(protocol::Encoding encoding) const;
  TextSize &operator+=(const TextSize &other);
  TextSize &operator-=(const TextSize &other);
};

/// Finds lines and columns inside one piece. Built when a position there is first needed.
class PieceMetrics {
public:
  explicit PieceMetrics(std::string_view text);

  /// The offset just past each line end.
  const std::vector<std::uint32_t> &lineStarts() const { return starts; }
  /// The length of `text` up to `offset`.
  std::size_t unitsBefore(std::string_view text, Offset offset, protocol::Encoding encoding) const;
  /// Follows an edit of whole lines, each with its line end. If the text was ASCII and no longer
  /// is, returns false, and these metrics must be discarded.
  bool replaceLines(Span old, std::string_view now);

private:
  std::vector<std::uint32_t> starts;
  /// The extent up to each line start, and to every so many bytes after it; empty for ASCII.
  std::vector<TextSize> milestones;
};

/// Running totals of the pieces' extents, as a Fenwick tree: an edit costs a logarithm.
class TextSizeSums {
public:
  void assign(std::vector<TextSize> extents);
  void set(std::size_t index, TextSize extent);
  /// Of the pieces before `index`.
  TextSize before(std::size_t index) const;
  /// The largest count of leading pieces whose total of `field` is at most `limit`.
  std::size_t countWithin(std::size_t TextSize::*field, std::size_t limit) const;

private:
  std::vector<TextSize> tree;
};

} // namespace irlens::text
