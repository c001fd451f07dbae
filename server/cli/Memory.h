#pragma once

#include "protocol/Buffers.h"

#include <ostream>

namespace irlens {

/// Each function's peak, the largest first, with at most `top` lines in each of its lists.
void printMemory(std::ostream &out, const std::string &path, protocol::BuffersResult result,
                 std::size_t top);

} // namespace irlens
