#pragma once

#include <cstdint>

namespace irlens {

/// The bytes that a process has resident and that no file backs. 0 if it is gone.
std::uint64_t privateMemory(int pid);
/// Those that it shares with no other process, as a worker does the zygote's. The kernel goes
/// through every page to tell. 0 if the process is gone.
std::uint64_t unsharedMemory(int pid);
/// `privateMemory` for this worker. After its first call, it works in the sandbox too.
std::uint64_t ownPrivateMemory();

} // namespace irlens
