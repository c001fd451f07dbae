#pragma once

#include "server/diff/Hash.h"

#include <span>
#include <utility>
#include <vector>

namespace irlens::diff {

/// Pairs of indices with equal keys, rising on both sides. These are as many as possible unless a
/// key repeats dozens of times. Takes time n log n.
std::vector<std::pair<std::uint32_t, std::uint32_t>>
commonSubsequence(std::span<const Hash> first, std::span<const Hash> second);

} // namespace irlens::diff
