#pragma once

#include <cstdint>

namespace irlens {

/// The bytes that a process has resident and that no file backs. 0 if it is gone.
std::uint64_t privateMemory(int pid);
/// The same for this worker. After its first call, it works in the sandbox too.
std::uint64_t ownPrivateMemory();

} // namespace irlens
