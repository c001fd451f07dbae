#pragma once

#include "protocol/Log.h"
#include "server/diff/Pairing.h"

namespace irlens::diff {

struct EarlierRows {
  /// In the earlier table. Empty if nothing points to a few.
  std::vector<RowId> rows;
  protocol::Evidence evidence = protocol::Evidence::position;
};

/// The ops that an added row of the later table came from.
EarlierRows originsOf(const Pairing &pairing, RowId added);

} // namespace irlens::diff
