#pragma once

#include "passes/nextaccess/Place.h"

#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <unordered_map>

namespace irlens::passes::access {

/// The places of accesses. They depend on the data layout of the module, so an edit ends this.
class Places {
public:
  /// What the owner of `operand` touches through it. The reference lasts as long as this object.
  const Place &of(mlir::OpOperand &operand);

private:
  struct Layout {
    explicit Layout(mlir::Operation *scope) : layout(mlir::DataLayout::closest(scope)) {}
    /// With padding, as between the elements of an array.
    std::optional<std::int64_t> strideOf(mlir::Type type);

    mlir::DataLayout layout;
    llvm::DenseMap<mlir::Type, std::optional<std::int64_t>> strides;
  };
  Layout &layoutAround(mlir::Operation *op);
  Place pointerPlaceOf(mlir::OpOperand &operand);
  /// `op` is an `llvm.getelementptr`.
  static std::optional<Linear> offsetOf(mlir::Operation *op, Layout &layout);

  std::unordered_map<mlir::OpOperand *, Place> places;
  std::unordered_map<mlir::Operation *, Layout> layouts;
};

} // namespace irlens::passes::access
