/// Which lines of a compiler's output are which op, and where in its input each op came from.
#pragma once

#include "server/text/Span.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::compiler {

/// The `loc(...)` of ops and arguments, but not those that are values of attributes or aliases.
std::vector<text::Span> trailingLocations(std::string_view text);
/// Blanks those out, so that a compiler's locations are places in this text.
std::string withoutLocations(std::string text);

/// As MLIR counts, from 1.
struct PrintedLocation {
  std::string_view file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  auto operator<=>(const PrintedLocation &) const = default;
};

struct ListedOp {
  /// In generic form; otherwise empty.
  std::string_view name;
  /// From 0. The last is later only for an op with regions.
  std::uint32_t line = 0;
  std::uint32_t lastLine = 0;
  /// Its index in `Listing::ops`.
  std::optional<std::size_t> parent;
  /// Where its name was, then the calls that it was inlined at, innermost first. Of a fused
  /// location, only the first part counts.
  std::vector<PrintedLocation> places;
};

/// Points into `printed`, which has locations.
struct Listing {
  explicit Listing(std::string_view printed);
  /// The text without locations. An op's `line` here is `plainLine`.
  std::string plain() const;
  std::uint32_t plainLine(const ListedOp &op) const { return op.line - locationsAbove; }

  std::vector<std::string_view> lines;
  /// In pre-order.
  std::vector<ListedOp> ops;

private:
  std::uint32_t locationsAbove = 0;
};

} // namespace irlens::compiler
