#include "passes/nextaccess/Places.h"

#include "passes/common/Layout.h"
#include "passes/nextaccess/MemrefPlaces.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

namespace irlens::passes::access {
namespace {

bool isSmall(const std::optional<Bytes> &bytes) { return bytes && bytes->most <= largestInPlace; }

/// An offset that, by the target, may be up to `slack` bytes more.
struct Offset {
  bool add(const Linear &count, const std::optional<Bytes> &bytes) {
    if (count.terms.empty() && count.constant == 0)
      return true;
    if (!isSmall(bytes) || !least.add(count, bytes->least))
      return false;
    slack += count.constant * static_cast<std::int64_t>(bytes->most - bytes->least);
    return (bytes->exact() || (count.terms.empty() && count.constant > 0)) &&
           slack <= largestInPlace;
  }

  Linear least;
  std::int64_t slack = 0;
};

/// False if the offset is not known.
bool addOffsetOf(mlir::LLVM::GEPOp gep, Layout &layout, Offset &offset) {
  mlir::Type type = gep.getElemType();
  for (const auto [depth, index] : llvm::enumerate(gep.getIndices())) {
    const auto value = llvm::dyn_cast<mlir::Value>(index);
    const Linear position =
        value ? linearOf(value) : Linear{llvm::cast<mlir::IntegerAttr>(index).getInt()};
    if (const auto record = llvm::dyn_cast<mlir::LLVM::LLVMStructType>(type); depth > 0 && record) {
      if (!offset.add({1}, layout.offsetOf(record, position.constant)))
        return false;
      type = record.getBody()[position.constant];
      continue;
    }
    if (depth > 0) {
      const auto array = llvm::dyn_cast<mlir::LLVM::LLVMArrayType>(type);
      if (!array)
        return false;
      type = array.getElementType();
    }
    if (!offset.add(position, layout.strideOf(type)))
      return false;
  }
  return true;
}

/// A store leaves the padding in a struct, and the spare bits of an odd integer, as they may be.
bool setsEveryBit(mlir::Type type) {
  const mlir::Type scalar = mlir::getElementTypeOrSelf(type);
  return llvm::isa<mlir::LLVM::LLVMPointerType>(scalar) ||
         (scalar.isIntOrFloat() && scalar.getIntOrFloatBitWidth() % 8 == 0);
}

Place pointerPlaceOf(mlir::OpOperand &operand, Layout &layout) {
  mlir::Operation *op = operand.getOwner();
  std::optional<Bytes> bytes;
  bool isExact = true;
  if (llvm::isa<mlir::LLVM::MemcpyOp, mlir::LLVM::MemmoveOp, mlir::LLVM::MemsetOp>(op)) {
    if (const std::int64_t length = smallConstant(op->getOperand(2)).value_or(0); length > 0)
      bytes = {static_cast<std::uint64_t>(length), static_cast<std::uint64_t>(length)};
  } else if (llvm::isa<mlir::LLVM::LoadOp, mlir::LLVM::StoreOp>(op)) {
    const mlir::Type type =
        op->getNumResults() == 1 ? op->getResult(0).getType() : op->getOperand(0).getType();
    bytes = layout.accessOf(type);
    isExact = setsEveryBit(type);
  }
  if (!isSmall(bytes) || bytes->least == 0)
    return {};

  mlir::Value anchor = operand.get();
  Offset offset;
  for (int steps = 0; steps < longestChain; ++steps) {
    auto gep = anchor.getDefiningOp<mlir::LLVM::GEPOp>();
    Offset further = offset;
    if (!gep || !addOffsetOf(gep, layout, further))
      break;
    offset = std::move(further);
    anchor = gep.getBase();
  }
  // Where the target decides, the place is all that the access could touch on any.
  return {.anchor = anchor,
          .extents = {{offset.least, static_cast<std::int64_t>(bytes->most) + offset.slack}},
          .isExact = isExact && bytes->exact() && offset.slack == 0};
}

} // namespace

Places &Places::of(Program &program) {
  return program.caches().get<Places>(DependsOn::program(program),
                                      [&](Places &made) { made.program = &program; });
}

mlir::Type Places::storedType(mlir::OpOperand &operand) {
  auto store = llvm::dyn_cast<mlir::LLVM::StoreOp>(operand.getOwner());
  return store ? store.getValue().getType() : mlir::Type();
}

const Place &Places::of(mlir::OpOperand &operand) {
  const auto [entry, isNew] = places.try_emplace(&operand);
  if (isNew)
    entry->second = llvm::isa<mlir::LLVM::LLVMPointerType>(operand.get().getType())
                        ? pointerPlaceOf(operand, Layout::around(*program, operand.getOwner()))
                        : memrefPlaceOf(operand);
  return entry->second;
}

} // namespace irlens::passes::access
