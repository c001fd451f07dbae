#pragma once

#include <compare>
#include <cstddef>

namespace irlens::text {

/// Bytes from the start of the document, unless said otherwise.
using Offset = std::size_t;

/// Half open.
struct Span {
  Offset begin = 0;
  Offset end = 0;

  std::size_t size() const { return end - begin; }
  bool contains(Offset offset) const { return begin <= offset && offset < end; }
  /// A cursor at the end of a name is still on it.
  bool touches(Offset offset) const { return begin <= offset && offset <= end; }
  Span shifted(Offset by) const { return {begin + by, end + by}; }
  auto operator<=>(const Span &) const = default;
};

} // namespace irlens::text
