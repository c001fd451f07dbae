#pragma once

#include "server/platform/Descriptor.h"

#include <cstdint>
#include <memory>

namespace irlens::platform {

/// A file of `size` zero bytes, for several processes to map.
ErrorOr<Descriptor> makeSharedMemory(const char *name, std::size_t size);

enum class Protection : std::uint8_t { readOnly, writable };
/// The mapping outlives `file`, and ends with the last copy of the pointer.
ErrorOr<std::shared_ptr<void>> mapSharedMemory(const Descriptor &file, std::size_t size,
                                               Protection protection);

} // namespace irlens::platform
