#include "server/platform/Memory.h"

#include <array>
#include <fcntl.h>
#include <fstream>
#include <link.h>
#include <malloc.h>
#include <span>
#include <sstream>
#include <string>
#include <sys/mman.h>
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

void returnLibraryPages() {
  const auto release = [](dl_phdr_info *library, std::size_t /*size*/, void * /*data*/) {
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    for (const auto &segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      // Whole pages only, since a neighbour may have been written to.
      const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      const std::uintptr_t begin = (start + page - 1) / page * page;
      const std::uintptr_t end = (start + segment.p_filesz) / page * page;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 && begin < end &&
          library->dlpi_name[0] == '/')
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
        madvise(reinterpret_cast<void *>(begin), end - begin, MADV_DONTNEED);
    }
    return 0;
  };
  dl_iterate_phdr(release, nullptr);
}

} // namespace irlens::platform
