/// The one structural diff, for files, pipeline steps and logs. The names of values, blocks and
/// aliases are no change, and neither are locations, comments and layout.
#pragma once

#include "protocol/Diff.h"

#include <string_view>

namespace irlens::diff {

class OpTable;

protocol::DiffResult compare(std::string_view before, std::string_view after);
protocol::DiffResult compare(const OpTable &before, const OpTable &after);
std::pair<protocol::DiffSide, protocol::DiffSide> sidesOf(const OpTable &before,
                                                          const OpTable &after);

/// How often each op is written. Those that a custom syntax leaves out, such as an `scf.yield`
/// without operands, are not counted, and neither is the module around a chunk.
protocol::OpCounts countOps(std::string_view text);
protocol::OpCounts countOps(const OpTable &table);
/// Adds `counts` to `total` so many times, and drops the entries that become 0.
void addCounts(protocol::OpCounts &total, const protocol::OpCounts &counts, std::int64_t times = 1);

/// Such as `+2 arith.addi, -1 arith.muli`: the largest first, and at most `most` of them.
std::string describeCounts(const protocol::OpCounts &counts, std::size_t most = 6);

} // namespace irlens::diff
