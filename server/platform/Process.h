/// What the system says about processes, and about its limits on them.
#pragma once

#include <array>
#include <chrono>
#include <string>

namespace irlens::platform {

int processId();
int parentProcessId();
void killProcess(int pid);

/// The signals that ask a process to stop: SIGTERM and SIGINT.
std::array<int, 2> stopSignals();
/// From now on a write to a closed pipe, or past the limit on a file's size, fails and does not
/// end the process.
void ignoreWriteSignals();

/// The time that all threads of a process have run. 0 if the process is gone.
std::chrono::nanoseconds processorTime(int pid);
/// A signal such as SIGSTOP has suspended the process.
bool isSuspended(int pid);

/// Raises the soft limit on open descriptors to the hard one.
void raiseDescriptorLimit();
/// How many workers leave room for other things under our limits on processes and descriptors.
std::size_t workersWithinLimits();
/// Why a process or a descriptor could not be made, with the limit to raise.
std::string explainShortage(int error);

} // namespace irlens::platform
