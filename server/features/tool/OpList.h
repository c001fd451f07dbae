/// IR as a tool printed it, read without MLIR: the tool may come from any LLVM commit, and MLIR
/// rejects some types even in generic form when it lacks their dialects.
#pragma once

#include "server/text/Span.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irlens::tool {

/// Blanks out each `loc(...)` of an op or argument, so that the tool's locations are places in
/// this text.
std::string withoutLocations(std::string text);

struct SymbolUse {
  /// `@a::@b` has two parts.
  std::vector<std::string> path;
  bool isCallee = false;
};

/// Ops name each other by their index in `OpList::ops`. In custom form, only `line`, `parent` and
/// `places` mean anything.
struct ListedOp {
  std::string name;
  /// In `OpList::plain`, from 0.
  std::uint32_t line = 0;
  std::optional<std::size_t> parent;
  /// The same number for the ops of one block.
  std::uint32_t block = 0;
  /// Where in the input its name was, then the calls that it was inlined at, innermost first.
  std::vector<text::Offset> places;
  /// The op that defines each operand, if one does.
  std::vector<std::optional<std::size_t>> operands;
  /// Of its attributes and types, and of the operands that no op above it defines.
  std::size_t shapeHash = 0;
  std::optional<std::string> symbol;
  bool isPublic = true;
  bool hasFunctionType = false;
  bool hasBody = false;
  std::vector<SymbolUse> uses;
};

struct OpList {
  /// `printed` has debug info, whose places are in `input`, which was the tool's standard input.
  OpList(std::string_view printed, std::string_view input);

  /// In pre-order.
  std::vector<ListedOp> ops;
  /// The text without locations.
  std::string plain;
};

/// Where each op is in `input`, from its first result to its end. Nothing for an op that has no
/// text of its own. `listing` is of the input as it is, with no pass run.
std::vector<std::optional<text::Span>> findSpans(const OpList &listing, std::string_view input);

} // namespace irlens::tool
