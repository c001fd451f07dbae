#include "passes/common/TypeSizes.h"

#include "mlir/IR/BuiltinTypes.h"

namespace irlens::passes {

/// `DataLayout` ends the process when it is asked about any other type.
static bool hasLayout(mlir::Type type) {
  const auto check = [](mlir::Type part) {
    if (const auto vector = llvm::dyn_cast<mlir::VectorType>(part);
        vector && (vector.isScalable() || vector.getRank() == 0))
      return mlir::WalkResult::interrupt();
    const bool isSized =
        part.isIntOrIndexOrFloat() ||
        llvm::isa<mlir::VectorType, mlir::ComplexType, mlir::DataLayoutTypeInterface>(part);
    return isSized ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !type.walk(check).wasInterrupted();
}

std::optional<std::uint64_t> storageBytes(mlir::Type type, const mlir::DataLayout &layout) {
  if (!hasLayout(type))
    return std::nullopt;
  return llvm::alignTo(layout.getTypeSize(type).getKnownMinValue(),
                       std::max<std::uint64_t>(layout.getTypeABIAlignment(type), 1));
}

} // namespace irlens::passes
