#include "server/platform/SharedMemory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace irlens::platform {

ErrorOr<Descriptor> makeSharedMemory(const char *name, std::size_t size) {
  ErrorOr<Descriptor> file = adopt(memfd_create(name, MFD_CLOEXEC));
  if (file && ftruncate(file->get(), static_cast<off_t>(size)) != 0)
    return lastError();
  return file;
}

ErrorOr<std::shared_ptr<void>> mapSharedMemory(const Descriptor &file, std::size_t size,
                                               Protection protection) {
  const int access = PROT_READ | (protection == Protection::writable ? PROT_WRITE : 0);
  void *start = mmap(nullptr, size, access, MAP_SHARED, file.get(), 0);
  if (start == MAP_FAILED)
    return lastError();
  return std::shared_ptr<void>(start, [size](void *mapped) { munmap(mapped, size); });
}

} // namespace irlens::platform
