#include "server/platform/Descriptor.h"

#include <cerrno>
#include <unistd.h>

namespace irlens::platform {

std::error_code lastError() { return {errno, std::generic_category()}; }

void Descriptor::close() {
  if (isOpen())
    ::close(release());
}

ErrorOr<Descriptor> adopt(int result) {
  if (result < 0)
    return lastError();
  return Descriptor(result);
}

} // namespace irlens::platform
