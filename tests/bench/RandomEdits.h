#pragma once

#include "protocol/Position.h"

#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace irlens::bench {

struct Edit {
  protocol::Range range;
  std::string text;
  /// Unset where a half-typed op may or may not be valid.
  std::optional<bool> leavesError = false;
};

/// An op with a result and an operand.
struct Cursor {
  protocol::Position onName;
  protocol::Position onOperand;
};

/// A document that is edited at random lines, so each function's share follows its size. The
/// same seed gives each server the same edits.
class RandomEdits {
public:
  explicit RandomEdits(std::string_view text);

  /// Swaps two operands, or changes a constant or an alignment. One in four adds an op instead,
  /// and one in eight deletes an added one. The IR stays valid.
  Edit next();
  /// The next key of someone who, in turn, types a new op, misspells an operand or an op's name and
  /// mends it, and cuts an op and pastes it back. Finish with `isMidway` before any other edit.
  Edit nextKey();
  bool isMidway() const { return !keys.empty(); }
  /// Makes an operand undefined.
  Edit breakAnOp();
  Cursor cursor();
  protocol::Position symbolUse();
  /// Up to 60 lines around `line`.
  protocol::Range viewAround(std::uint32_t line) const;
  std::string text() const;

private:
  /// Offers `accept` random lines until it takes one, whose number is returned.
  std::uint32_t pickLine(const std::function<bool(const std::string &)> &accept);

  Edit apply(Edit edit);
  void planKeys();
  std::pair<std::uint32_t, std::string> newOp();

  std::vector<std::string> lines;
  std::deque<Edit> keys;
  int rounds = 0;
  std::mt19937 random;
  int count = 0;
};

} // namespace irlens::bench
