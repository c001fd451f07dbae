#pragma once

#include "server/diff/OpTable.h"

namespace irlens::diff {

struct Pairing;

/// Which value or `distinct` attribute of the later table stands for which of the earlier one,
/// where the pairing of rows does not say. Their users decide, by majority.
class Heirs {
public:
  Heirs() = default;
  explicit Heirs(const Pairing &pairing);

  /// For the result of an op that another replaced on the spot, and for the values of a row that
  /// gained or lost some.
  bool ofValue(Operand old, Operand now) const;
  bool ofDistinct(std::uint32_t old, std::uint32_t now) const;

private:
  std::unordered_map<std::uint64_t, std::uint64_t> heirs;
};

} // namespace irlens::diff
