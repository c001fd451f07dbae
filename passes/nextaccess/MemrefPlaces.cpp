#include "passes/nextaccess/MemrefPlaces.h"

#include "passes/common/OpFacts.h"
#include "passes/compat/Interfaces.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/VectorInterfaces.h"

namespace irlens::passes::access {
namespace {

namespace memref = mlir::memref;

bool isSize(std::int64_t size) { return 0 < size && size <= largestInPlace; }

std::optional<Linear> combine(const Linear &left, const Linear &right, bool multiply,
                              std::int64_t sign = 1) {
  Linear result = multiply ? Linear() : left;
  if (multiply && !left.terms.empty() && !right.terms.empty())
    return std::nullopt;
  const bool fits = !multiply             ? result.add(right, sign)
                    : right.terms.empty() ? result.add(left, right.constant)
                                          : result.add(right, left.constant);
  return fits ? std::optional(result) : std::nullopt;
}

std::optional<Linear> evaluate(mlir::AffineExpr expression, mlir::AffineMap map,
                               mlir::ValueRange operands, int depth) {
  if (const auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
    return combine({}, {constant.getValue()}, false);
  if (const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
    return linearOf(operands[dimension.getPosition()], depth);
  if (const auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return linearOf(operands[map.getNumDims() + symbol.getPosition()], depth);
  const auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  const bool multiply = binary.getKind() == mlir::AffineExprKind::Mul;
  if (!multiply && binary.getKind() != mlir::AffineExprKind::Add)
    return std::nullopt;
  const auto left = evaluate(binary.getLHS(), map, operands, depth);
  const auto right = evaluate(binary.getRHS(), map, operands, depth);
  return left && right ? combine(*left, *right, multiply) : std::nullopt;
}

mlir::AffineMap mapOf(mlir::Operation *op) {
  return op->getAttrOfType<mlir::AffineMapAttr>("map").getValue();
}

/// Lies in a vector as it does in an array. Others are packed in the one and padded in the other.
bool fillsWholeBytes(mlir::Type element) {
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() >= 8 &&
         llvm::isPowerOf2_32(element.getIntOrFloatBitWidth());
}

/// Widens the extents from one element to a vector's worth. False if that is not all it touches.
bool addVectorShape(mlir::Operation *op, mlir::VectorType vector, mlir::MemRefType type,
                    Place &place) {
  if (vector.isScalable() || vector.getRank() > type.getRank() ||
      vector.getElementType() != type.getElementType() ||
      !(type.getElementType().isIndex() || fillsWholeBytes(type.getElementType())))
    return false;
  auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op);
  if (transfer && !transfer.getPermutationMap().isMinorIdentity())
    return false;
  const std::int64_t first = type.getRank() - vector.getRank();
  for (const auto [at, count] : llvm::enumerate(vector.getShape())) {
    IndexRange &extent = place.extents[first + at];
    const std::int64_t size = type.getDimSize(first + at);
    const bool fits = extent.start.terms.empty() && extent.start.constant + count <= size;
    if (!isSize(count))
      return false;
    extent.count = count;
    if (transfer)
      place.isExact &= !transfer.getMask() && (fits || transfer.isDimInBounds(at));
    else if (!fits)
      extent.bounds.reset();
  }
  return true;
}

Place indexedPlace(mlir::OpOperand &operand, mlir::MemRefType type) {
  mlir::Operation *op = operand.getOwner();
  const mlir::ValueRange indices = op->getOperands().drop_front(operand.getOperandNumber() + 1);
  const bool isAffine = op->getName().getDialectNamespace() == "affine";
  Place place{.anchor = operand.get(), .isExact = true};
  for (const auto [dimension, size] : llvm::enumerate(type.getShape())) {
    const std::optional<Linear> start =
        isAffine ? evaluate(mapOf(op).getResult(dimension), mapOf(op), indices, 4)
                 : linearOf(indices[dimension]);
    if (!start)
      return {};
    place.extents.push_back({*start});
    if (isSize(size))
      place.extents.back().bounds.emplace(0, size - 1);
  }
  const mlir::Type moved =
      op->getNumResults() == 1 ? op->getResult(0).getType() : op->getOperand(0).getType();
  const auto vector = llvm::dyn_cast<mlir::VectorType>(moved);
  if (moved != type.getElementType() && (!vector || !addVectorShape(op, vector, type, place)))
    return {};
  return place;
}

/// The place of an op that takes no indices, and so keeps within its operand.
Place wholePlace(mlir::OpOperand &operand) {
  mlir::Operation *op = operand.getOwner();
  auto declaring = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  const std::optional<mlir::AffineMap> map = compat::indexingMap(operand);
  const auto couldIndex = [](mlir::Type type) {
    return llvm::isa<mlir::IndexType, mlir::VectorType>(type);
  };
  if (!declaring || (!map && llvm::any_of(op->getOperandTypes(), couldIndex)))
    return {};
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance, 4> effects;
  declaring.getEffects(effects);
  const bool claimsAll = llvm::any_of(effects, [&](const auto &effect) {
    return llvm::isa<mlir::MemoryEffects::Write>(effect.getEffect()) &&
           effect.getValue() == operand.get() && effect.getEffectOnFullRegion();
  });
  // A structured op claims so even when it writes only a diagonal, or loops over nothing.
  const bool visitsAll = !map || map->isPermutation();
  return {.anchor = operand.get(), .isWhole = true, .isExact = claimsAll && visitsAll};
}

std::optional<Linear> offsetOf(mlir::OpFoldResult offset) {
  if (const auto value = llvm::dyn_cast<mlir::Value>(offset))
    return linearOf(value);
  return combine({}, {*mlir::getConstantIntValue(offset)}, false);
}

/// Restates the place in the indices of the subview's source, if it can.
bool moveToSource(memref::SubViewOp view, Place &place) {
  llvm::SmallVector<IndexRange, 1> inner = place.extents;
  if (place.isWhole)
    for (const std::int64_t size : view.getType().getShape()) {
      if (!isSize(size))
        return false;
      inner.push_back({.count = size});
    }
  const llvm::SmallBitVector dropped = view.getDroppedDims();
  if (inner.size() + dropped.count() != dropped.size())
    return false;
  llvm::SmallVector<IndexRange, 1> outer;
  const IndexRange *next = inner.begin();
  for (const auto [dimension, offset, stride] :
       llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides())) {
    const IndexRange within = dropped[dimension] ? IndexRange() : *next++;
    const std::optional<Linear> origin = offsetOf(offset);
    const std::int64_t step = mlir::getConstantIntValue(stride).value_or(0);
    if (!origin || !isSize(step) || !isSize(within.step * step))
      return false;
    IndexRange &extent = outer.emplace_back(IndexRange{*origin, within.count, within.step * step});
    if (!extent.start.add(within.start, step))
      return false;
    if (within.bounds && origin->terms.empty() && within.bounds->first >= 0 &&
        within.bounds->second <= largestInPlace)
      extent.bounds.emplace(origin->constant + within.bounds->first * step,
                            origin->constant + within.bounds->second * step);
  }
  place.extents = std::move(outer);
  place.isWhole = false;
  place.anchor = view.getSource();
  return true;
}

/// How many elements lie from the first of a memref to its last, if none has two indices.
std::optional<std::int64_t> footprintOf(mlir::MemRefType type, std::int64_t &offset) {
  llvm::SmallVector<std::int64_t> strides;
  if (mlir::failed(type.getStridesAndOffset(strides, offset)))
    return std::nullopt;
  llvm::SmallVector<std::pair<std::int64_t, std::int64_t>> dimensions;
  for (const auto [stride, size] : llvm::zip(strides, type.getShape()))
    if (size != 1)
      dimensions.emplace_back(stride, size);
  llvm::sort(dimensions);
  std::int64_t footprint = 1;
  for (const auto &[stride, size] : dimensions) {
    if (!isSize(stride) || !isSize(size) || stride < footprint)
      return std::nullopt;
    footprint += stride * (size - 1);
  }
  return footprint;
}

bool isOneToOne(mlir::MemRefType type) {
  std::int64_t offset = 0;
  return type.getLayout().isIdentity() || footprintOf(type, offset) ||
         (type.getRank() == 1 && type.isLastDimUnitStride());
}

Place::Window windowOf(mlir::Value anchor, mlir::MemRefType type) {
  if (!llvm::isa_and_present<memref::ReinterpretCastOp, memref::ViewOp>(anchor.getDefiningOp()))
    return {};
  std::int64_t offset = 0;
  const std::optional<std::int64_t> footprint = footprintOf(type, offset);
  const mlir::Type element = type.getElementType();
  if (!footprint || !isSize(*footprint) || offset < 0 || offset > largestInPlace ||
      !fillsWholeBytes(element))
    return {};
  const std::int64_t bytes = element.getIntOrFloatBitWidth() / 8;
  if (auto cast = anchor.getDefiningOp<memref::ReinterpretCastOp>())
    return {cast.getSource(), offset * bytes, (offset + *footprint) * bytes};
  auto view = anchor.getDefiningOp<memref::ViewOp>();
  const std::optional<std::int64_t> shift = smallConstant(view.getByteShift());
  return shift ? Place::Window{view.getSource(), *shift, *shift + *footprint * bytes}
               : Place::Window();
}

/// Steps from the anchor to the memref that it is a view of.
bool moveBack(Place &place) {
  mlir::Operation *op = place.anchor.getDefiningOp();
  if (auto view = llvm::dyn_cast_if_present<memref::SubViewOp>(op))
    return moveToSource(view, place);
  if (!llvm::isa_and_present<memref::CastOp, memref::AssumeAlignmentOp, memref::MemorySpaceCastOp>(
          op))
    return false;
  place.anchor = op->getOperand(0);
  return true;
}

} // namespace

std::optional<std::int64_t> smallConstant(mlir::Value value) {
  llvm::APInt number;
  if (!mlir::matchPattern(value, mlir::m_ConstantInt(&number)))
    return std::nullopt;
  // The attribute of an `llvm.mlir.constant` may be wider than its result.
  if (const auto type = llvm::dyn_cast<mlir::IntegerType>(value.getType()))
    number = number.sextOrTrunc(type.getWidth());
  return number.isSignedIntN(31) ? std::optional(number.getSExtValue()) : std::nullopt;
}

Linear linearOf(mlir::Value index, int depth) {
  if (const std::optional<std::int64_t> constant = smallConstant(index))
    return {*constant};
  // Arithmetic on narrower integers can wrap.
  mlir::Operation *op = depth > 0 && index.getType().isIndex() ? index.getDefiningOp() : nullptr;
  const llvm::StringRef name = op ? op->getName().getStringRef() : "";
  std::optional<Linear> result;
  if (name == "affine.apply")
    result = evaluate(mapOf(op).getResult(0), mapOf(op), op->getOperands(), depth - 1);
  else if (name == "arith.addi" || name == "arith.subi" || name == "arith.muli")
    result = combine(linearOf(op->getOperand(0), depth - 1), linearOf(op->getOperand(1), depth - 1),
                     name == "arith.muli", name == "arith.subi" ? -1 : 1);
  return result.value_or(Linear{0, {{index, 1}}});
}

Place memrefPlaceOf(mlir::OpOperand &operand) {
  const auto accessed = llvm::dyn_cast<mlir::MemRefType>(operand.get().getType());
  Place place = accessed && has(operand.getOwner(), Fact::indexed) ? indexedPlace(operand, accessed)
                                                                   : wholePlace(operand);
  if (!place.anchor)
    return place;
  const auto staysInside = [](const IndexRange &extent) {
    return extent.count == 1 || extent.bounds;
  };
  const bool mayRunOn = !llvm::isa<mlir::VectorTransferOpInterface>(operand.getOwner()) &&
                        !llvm::all_of(place.extents, staysInside);
  for (int steps = 0; steps < longestChain && moveBack(place);)
    ++steps;
  // A plain vector access can run on from one row into the next.
  if (mayRunOn && place.extents.size() > 1)
    return {};
  const auto type = llvm::dyn_cast<mlir::MemRefType>(place.anchor.getType());
  place.isOneToOne = type && isOneToOne(type);
  // A vector access that is not known to be in bounds may leave the window.
  if (type && (!has(operand.getOwner(), Fact::indexed) || llvm::all_of(place.extents, staysInside)))
    place.window = windowOf(place.anchor, type);
  return place;
}

} // namespace irlens::passes::access
