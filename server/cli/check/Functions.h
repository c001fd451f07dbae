#pragma once

#include "server/text/Source.h"

#include <set>

namespace irlens::check {

/// What a name after `--function` stands for.
struct FunctionMatch {
  std::vector<text::Span> definitions;
  /// If there are none, the names that contain it.
  std::set<std::string> similar;
};

/// `name` is a symbol without its `@`. Failing that it is the end of a C++ name, as `Shape::area`
/// is of `geo::Shape::area`, and stands for all overloads and instantiations.
FunctionMatch matchFunction(const text::Source &source, const std::string &name);

} // namespace irlens::check
