/// What the system says about processes, and about its limits on them.
#pragma once

#include <chrono>
#include <string>

namespace irlens {

/// Of all its threads. 0 if the process is gone.
std::chrono::nanoseconds processorTime(int pid);
/// A signal such as SIGSTOP has suspended the process.
bool isSuspended(int pid);

/// How many workers leave room for other things under our limits on processes and descriptors.
std::size_t workersWithinLimits();
/// Why a process or a descriptor could not be made, with the limit to raise.
std::string explainShortage(int error);

} // namespace irlens
