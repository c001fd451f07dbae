/// IR of any size, in the shapes that large programs take.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace irlens::test {

struct Shape {
  std::string_view name;
  std::string (*text)(int size);
  /// The smaller of the two sizes that the benchmark compares.
  int usualSize;
  /// Whether `mlir-opt --inline` itself takes more than linear time on it.
  bool strainsInliner = false;
};

std::span<const Shape> shapes();
/// Throws if there is none.
const Shape &shapeNamed(std::string_view name);

} // namespace irlens::test
