#include "passes/nextaccess/Places.h"

#include "passes/common/TypeSizes.h"
#include "passes/nextaccess/MemrefPlaces.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace irlens::passes::access {

std::optional<std::int64_t> Places::Layout::strideOf(mlir::Type type) {
  const auto [entry, isNew] = strides.try_emplace(type);
  if (isNew)
    if (const auto bytes = storageBytes(type, layout); bytes && *bytes <= largestInPlace)
      entry->second = *bytes;
  return entry->second;
}

Places::Layout &Places::layoutAround(mlir::Operation *op) {
  do
    op = op->getParentOp();
  while (op->getParentOp() && !llvm::isa<mlir::ModuleOp, mlir::DataLayoutOpInterface>(op));
  return layouts.try_emplace(op, op).first->second;
}

std::optional<Linear> Places::offsetOf(mlir::Operation *op, Layout &layout) {
  auto gep = llvm::cast<mlir::LLVM::GEPOp>(op);
  mlir::Type type = gep.getElemType();
  if (!layout.strideOf(type))
    return std::nullopt;
  Linear offset;
  for (const auto [depth, index] : llvm::enumerate(gep.getIndices())) {
    const auto value = llvm::dyn_cast<mlir::Value>(index);
    const Linear position =
        value ? linearOf(value) : Linear{llvm::cast<mlir::IntegerAttr>(index).getInt()};
    const auto record = llvm::dyn_cast<mlir::LLVM::LLVMStructType>(type);
    if (depth > 0 && record) {
      std::int64_t bytes = 0;
      for (const mlir::Type field : record.getBody().take_front(position.constant + 1)) {
        const std::int64_t alignment =
            record.isPacked() ? 1 : layout.layout.getTypeABIAlignment(field);
        bytes = llvm::alignTo(bytes, alignment) + layout.strideOf(type = field).value_or(0);
      }
      if (!layout.strideOf(type) || !offset.add({bytes - *layout.strideOf(type)}, 1))
        return std::nullopt;
      continue;
    }
    if (depth > 0) {
      const auto array = llvm::dyn_cast<mlir::LLVM::LLVMArrayType>(type);
      if (!array)
        return std::nullopt;
      type = array.getElementType();
    }
    if (!layout.strideOf(type) || !offset.add(position, *layout.strideOf(type)))
      return std::nullopt;
  }
  return offset;
}

Place Places::pointerPlaceOf(mlir::OpOperand &operand) {
  mlir::Operation *op = operand.getOwner();
  Layout &layout = layoutAround(op);
  std::optional<std::int64_t> bytes;
  bool isExact = true;
  if (llvm::isa<mlir::LLVM::MemcpyOp, mlir::LLVM::MemmoveOp, mlir::LLVM::MemsetOp>(op)) {
    bytes = smallConstant(op->getOperand(2));
  } else if (llvm::isa<mlir::LLVM::LoadOp, mlir::LLVM::StoreOp>(op)) {
    const mlir::Type type =
        op->getNumResults() == 1 ? op->getResult(0).getType() : op->getOperand(0).getType();
    bytes = layout.strideOf(type);
    // A store leaves the padding after its value alone.
    const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    const mlir::Type scalar = vector ? vector.getElementType() : type;
    isExact =
        llvm::isa<mlir::LLVM::LLVMPointerType>(type) ||
        (bytes && scalar.isIntOrFloat() &&
         scalar.getIntOrFloatBitWidth() * (vector ? vector.getNumElements() : 1) == *bytes * 8);
  }
  if (!bytes || *bytes <= 0)
    return {};

  Place place{.anchor = operand.get(), .extents = {{.count = *bytes}}, .isExact = isExact};
  for (int steps = 0; steps < longestChain; ++steps) {
    auto gep = place.anchor.getDefiningOp<mlir::LLVM::GEPOp>();
    std::optional<Linear> start = gep ? offsetOf(gep, layout) : std::nullopt;
    if (!start || !start->add(place.extents.front().start, 1))
      break;
    place.extents.front().start = std::move(*start);
    place.anchor = gep.getBase();
  }
  return place;
}

const Place &Places::of(mlir::OpOperand &operand) {
  const auto [entry, isNew] = places.try_emplace(&operand);
  if (isNew)
    entry->second = llvm::isa<mlir::LLVM::LLVMPointerType>(operand.get().getType())
                        ? pointerPlaceOf(operand)
                        : memrefPlaceOf(operand);
  return entry->second;
}

} // namespace irlens::passes::access
