#include "protocol/LargeBuffer.h"

#include <memory>
#include <sys/mman.h>

namespace irlens::protocol {

void reserveToFill(std::string &buffer, std::size_t bytes) {
  constexpr std::size_t hugePage = std::size_t{2} << 20;
  buffer.reserve(bytes);
  void *start = buffer.data();
  if (std::align(hugePage, hugePage, start, bytes))
    madvise(start, bytes - (bytes % hugePage), MADV_HUGEPAGE);
}

} // namespace irlens::protocol
