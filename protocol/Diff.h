/// The structural difference between two texts. Lines count from 1.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

/// `irlens/diff`
struct DiffParams {
  TextDocument before;
  TextDocument after;
};
BOOST_DESCRIBE_STRUCT(DiffParams, (), (before, after))

enum class ChangeKind : std::uint8_t { added, removed, changed };
BOOST_DESCRIBE_ENUM(ChangeKind, added, removed, changed)

/// One op or block label, or with `lines` one type or attribute that many ops exchanged.
struct DiffChange {
  ChangeKind kind = ChangeKind::changed;
  std::optional<std::uint32_t> before;
  std::optional<std::uint32_t> after;
  /// Empty for a label or an exchange.
  std::string op;
  /// The symbol that it is in or defines.
  std::string function;
  /// Without regions and locations, and cut short if long.
  std::optional<std::string> beforeText;
  std::optional<std::string> afterText;
  /// Set if the op is the same, but in another place.
  std::optional<bool> moved;
  /// Where in the second text the exchange was made.
  std::optional<std::vector<std::uint32_t>> lines;
};
BOOST_DESCRIBE_STRUCT(DiffChange, (),
                      (kind, before, after, op, function, beforeText, afterText, moved, lines))

/// For each op name, how many were added, or removed if negative. No entry is 0.
using OpCounts = std::map<std::string, std::int64_t>;

struct DiffResult {
  /// The exchanges, then the rest in text order.
  std::vector<DiffChange> changes;
  OpCounts ops;
};
BOOST_DESCRIBE_STRUCT(DiffResult, (), (changes, ops))

/// One side of a diff, for a viewer that compares lines: a line for each op, which is equal on both
/// sides unless the op changed.
struct DiffSide {
  std::string text;
  /// For each of its lines, the line that the op is on in the original.
  std::vector<std::uint32_t> lines;
};
BOOST_DESCRIBE_STRUCT(DiffSide, (), (text, lines))

} // namespace irlens::protocol
