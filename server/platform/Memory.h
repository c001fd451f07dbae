#pragma once

#include <cstdint>

namespace irlens::platform {

/// The bytes that a process has resident and that no file backs. 0 if it is gone.
std::uint64_t privateMemory(int pid);
/// The part of `privateMemory` that no other process shares, as the zygote does with a worker.
/// Slow, since the kernel goes through every page. 0 if the process is gone.
std::uint64_t unsharedMemory(int pid);
/// `privateMemory` for this worker. After its first call, it works in the sandbox too.
std::uint64_t ownPrivateMemory();

/// Gives freed memory back to the system. glibc keeps small blocks until it is asked.
void returnFreedMemory();
/// From now on large blocks go back to the system as they are freed. glibc would keep the room of
/// a large message in each thread that had one.
void returnLargeBlocksAtOnce();
/// Takes the read-only pages of shared libraries out of the resident set; those that are used come
/// back. Starting up touches about 80 MB of LLVM's and MLIR's.
void returnLibraryPages();

} // namespace irlens::platform
