#pragma once

#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <optional>

namespace irlens::passes {

/// The bytes that a value takes, with the padding that it has in an array. Nothing if the type has
/// no fixed layout.
std::optional<std::uint64_t> storageBytes(mlir::Type type, const mlir::DataLayout &layout);

} // namespace irlens::passes
