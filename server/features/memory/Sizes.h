/// Sizes in words.
#pragma once

#include <string>

namespace mlir {
class Value;
} // namespace mlir

namespace irlens {

class Snapshot;
namespace passes::memory {
struct Size;
} // namespace passes::memory

/// Such as `32 KiB`, `%n × 4 bytes` or `an unknown size`.
std::string sizeInWords(Snapshot &snapshot, const passes::memory::Size &size);

/// A sentence on a tensor or a memref, and nothing for any other value.
std::string describeSizeAndLastUse(Snapshot &snapshot, mlir::Value value);

} // namespace irlens
