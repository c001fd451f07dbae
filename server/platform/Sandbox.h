/// Passes that a client names can write files, start programs and open sockets. Here the kernel is
/// told to refuse all that, so that no list of passes has to be right.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irlens::platform {

enum class Sandbox : std::uint8_t {
  /// May use memory, clocks, threads and the descriptors that are open already.
  worker,
  /// May also read files, and turn into another program under the same limits.
  program,
};

/// Lasts for the life of the process, in all its threads. A refused system call fails with EPERM.
/// False if the kernel would not take the filter, and then the caller must run nothing that a
/// client named.
[[nodiscard]] bool enterSandbox(Sandbox kind);

/// Paths that lead nowhere are ignored.
struct Readable {
  /// Files, and folders with all that is under them.
  std::vector<std::string> whole;
  /// Folders in which only the names can be read.
  std::vector<std::string> listed;
};

/// Whether the kernel has Landlock.
bool canLimitReading();
/// From now on, this thread and the program that it turns into can open nothing else to read.
[[nodiscard]] bool limitReading(const Readable &readable);

} // namespace irlens::platform
