#include "server/worker/Memory.h"

#include <fstream>
#include <string>
#include <unistd.h>

namespace irlens {

std::uint64_t privateMemory(int pid) {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> mapped >> resident >> shared;
  return (resident - shared) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

} // namespace irlens
