#pragma once

#include "server/diff/OpTable.h"

namespace irlens::diff {

/// One type or attribute in the place of another.
struct Exchange {
  /// Stands for the two, however they are spelled.
  Hash key = 0;
  std::string from;
  std::string to;
};

/// The exchanges that turn one row into another, without repeats. Empty if they differ in more.
std::vector<Exchange> exchangesBetween(const OpTable &before, RowId first, const OpTable &after,
                                       RowId second);

} // namespace irlens::diff
