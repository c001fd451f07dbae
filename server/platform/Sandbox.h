/// Passes that a client names can write files, start programs and open sockets. Here the kernel is
/// told to refuse all that, so that no list of passes has to be right.
#pragma once

#include <cstdint>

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

} // namespace irlens::platform
