#pragma once

#include "server/diff/Heirs.h"

namespace irlens::diff {

/// Which row of a later table continues which of an earlier one. Paired ops have the same name,
/// unless they define the same symbol.
struct Pairing {
  Pairing(const OpTable &before, const OpTable &after);

  /// The row has the shape of its partner, and uses what stands for its partner's operands.
  bool isSame(RowId afterRow) const;
  bool hasSameOperands(RowId afterRow) const;

  const OpTable &before;
  const OpTable &after;
  /// For each row, its partner or `noRow`.
  std::vector<RowId> toAfter;
  std::vector<RowId> toBefore;
  /// For each row of `after`: it has another parent, region or place in the order.
  std::vector<bool> isMoved;

private:
  /// What rows are first aligned by: how they are computed and used, or their text alone.
  enum class Method : std::uint8_t { dataFlow, text };
  Pairing(const OpTable &before, const OpTable &after, Method method);
  /// How much is reported inside a row of `after` and its partner.
  std::size_t costInside(RowId afterRow) const;

  Heirs heirs;
};

} // namespace irlens::diff
