#pragma once

#include "protocol/Position.h"

#include <functional>
#include <random>
#include <string>
#include <vector>

namespace irlens::bench {

struct Edit {
  protocol::Range range;
  std::string text;
};

/// An op with a result and an operand.
struct Cursor {
  protocol::Position onName;
  protocol::Position onOperand;
};

/// A document that is edited at random lines, so each function's share follows its size. Every
/// edit changes an op and leaves the IR valid. The same seed gives each server the same edits.
class RandomEdits {
public:
  explicit RandomEdits(std::string_view text);

  /// Swaps two operands, or changes a constant or an alignment. One in four adds an op instead.
  Edit next();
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

  std::vector<std::string> lines;
  std::mt19937 random;
  int count = 0;
};

} // namespace irlens::bench
