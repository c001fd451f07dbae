#pragma once

#include "server/text/Source.h"

#include <map>
#include <set>

namespace irlens::check {

/// What a name after `--function` stands for.
struct FunctionMatch {
  /// With their symbols. Columns count bytes. In a log, only those of the latest dumps.
  std::map<protocol::Range, std::string> definitions;
  /// If there are none, the names that contain it.
  std::set<std::string> similar;
};

/// Whether `name` is the symbol, with or without its `@`, or the end of its demangled form, as
/// `Shape::area` is of `geo::Shape::area`, or what Fortran code calls it.
bool isNameOf(std::string_view name, const std::string &symbol);

/// A symbol stands for itself alone, and any other name for all overloads and instantiations.
FunctionMatch matchFunction(const text::Source &source, std::string_view name);
/// The message for a name with no definitions.
std::string noSuchFunction(std::string_view name, const std::set<std::string> &similar);

protocol::Range rangeInBytes(const text::Source &source, text::Span span);

} // namespace irlens::check
