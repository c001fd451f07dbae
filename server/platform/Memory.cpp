#include "server/platform/Memory.h"

#include <array>
#include <fcntl.h>
#include <fstream>
#include <malloc.h>
#include <sstream>
#include <string>
#include <unistd.h>

namespace irlens::platform {

static int openStatm(int pid) {
  return open(("/proc/" + std::to_string(pid) + "/statm").c_str(), O_RDONLY | O_CLOEXEC);
}

static std::uint64_t readStatm(int file) {
  std::array<char, 256> text{};
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  if (pread(file, text.data(), text.size() - 1, 0) > 0)
    std::istringstream(text.data()) >> mapped >> resident >> shared;
  return (resident - shared) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::uint64_t privateMemory(int pid) {
  const int file = openStatm(pid);
  const std::uint64_t bytes = readStatm(file);
  close(file);
  return bytes;
}

std::uint64_t unsharedMemory(int pid) {
  std::ifstream totals("/proc/" + std::to_string(pid) + "/smaps_rollup");
  std::uint64_t kibibytes = 0;
  for (std::string word; totals >> word;)
    if (word == "Private_Dirty:")
      totals >> kibibytes;
  return kibibytes << 10;
}

std::uint64_t ownPrivateMemory() {
  static const int file = openStatm(getpid());
  return readStatm(file);
}

void returnFreedMemory() { malloc_trim(0); }

void returnLargeBlocksAtOnce() {
  constexpr int large = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, large);
  mallopt(M_TRIM_THRESHOLD, 2 * large);
}

} // namespace irlens::platform
