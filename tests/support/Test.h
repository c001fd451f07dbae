/// The one header that a test needs: doctest, and the helpers of this folder but for the client,
/// whose JSON library is slow to compile.
#pragma once

#include "tests/support/Environment.h"
#include "tests/support/Marked.h"
#include "tests/support/Process.h"

#include <doctest/doctest.h>

#include <ostream>

namespace irlens::protocol {
std::ostream &operator<<(std::ostream &out, const Position &position);
std::ostream &operator<<(std::ostream &out, const Range &range);
} // namespace irlens::protocol

template <typename T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T> &elements) {
    String text;
    for (const T &element : elements)
      text += (text.size() == 0 ? "" : ", ") + toString(element);
    return "[" + text + "]";
  }
};

namespace irlens::test {

/// Runs the `irlens` of this build to its end.
Outcome runIrlens(CommandLine arguments, const Launch &launch = {});
/// Runs the oracle, `mlir-opt`, on `text`.
Outcome runMlirOpt(CommandLine arguments, std::string text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

} // namespace irlens::test
