#include "passes/alloca/Sizes.h"

#include "passes/common/TypeSizes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace irlens::passes {
namespace {

using Count = std::optional<std::uint64_t>;

Count times(Count a, Count b) { return a && b ? llvm::checkedMulUnsigned(*a, *b) : std::nullopt; }

Count constantValue(mlir::Value value) {
  llvm::APInt number;
  if (!mlir::matchPattern(value, mlir::m_ConstantInt(&number)) || number.isNegative())
    return std::nullopt;
  return number.tryZExtValue();
}

Count consumeNumber(llvm::StringRef &text) {
  std::uint64_t number = 0;
  text = text.ltrim();
  return text.consumeInteger(10, number) ? Count() : number;
}

Count roundedBytes(Count bits) {
  return bits ? Count(llvm::PowerOf2Ceil(llvm::divideCeil(*bits, 8))) : std::nullopt;
}

/// Sizes the common types of FIR and CIR by their spelling, since irlens links neither dialect.
class SpelledType {
public:
  /// `extents` stand for the `?` of an array.
  SpelledType(std::uint64_t pointerBytes, mlir::ValueRange extents)
      : pointerBytes(pointerBytes), extents(extents) {}

  Count bytes(llvm::StringRef text) {
    text = text.trim();
    if (!text.consume_back(">"))
      return scalarBytes(text);
    auto [name, body] = text.split('<');
    if (name == "!fir.array")
      return firArrayBytes(body);
    if (name == "!cir.array") {
      auto [element, length] = body.rsplit(" x ");
      return times(bytes(element), consumeNumber(length));
    }
    if (name == "complex" || name == "!cir.complex")
      return times(2, bytes(body));
    if (name == "!fir.logical")
      return consumeNumber(body);
    if (name == "!fir.char") {
      auto [kind, length] = body.split(',');
      return times(consumeNumber(kind), length.empty() ? 1 : consumeNumber(length));
    }
    if (name == "!cir.int") {
      llvm::StringRef width = body.split(',').second;
      return roundedBytes(consumeNumber(width));
    }
    const bool isPointer =
        llvm::is_contained({"!cir.ptr", "!fir.heap", "!fir.ptr", "!fir.ref"}, name);
    return isPointer ? Count(pointerBytes) : std::nullopt;
  }

  bool usedAllExtents() const { return extents.empty(); }

private:
  static Count scalarBytes(llvm::StringRef text) {
    if (text.consume_front("i") || text.consume_front("f"))
      return roundedBytes(consumeNumber(text));
    return llvm::StringSwitch<Count>(text)
        .Case("!cir.bool", 1)
        .Case("!cir.float", 4)
        .Case("!cir.double", 8)
        .Default(std::nullopt);
  }

  Count firArrayBytes(llvm::StringRef body) {
    Count elements = 1;
    while (elements && !body.empty() && (llvm::isDigit(body.front()) || body.front() == '?')) {
      if (!body.consume_front("?")) {
        elements = times(elements, consumeNumber(body));
      } else if (extents.empty()) {
        return std::nullopt;
      } else {
        elements = times(elements, constantValue(extents.front()));
        extents = extents.drop_front();
      }
      body = body.ltrim().drop_front().ltrim();
    }
    return times(elements, bytes(body));
  }

  std::uint64_t pointerBytes;
  mlir::ValueRange extents;
};

Count memrefElements(mlir::MemRefType type, mlir::ValueRange sizes) {
  llvm::SmallVector<Count> shape;
  for (const std::int64_t size : type.getShape()) {
    shape.push_back(mlir::ShapedType::isDynamic(size) ? constantValue(sizes.front()) : size);
    sizes = sizes.drop_front(mlir::ShapedType::isDynamic(size) ? 1 : 0);
  }
  Count elements = 1;
  for (const Count size : shape)
    elements = times(elements, size);
  if (type.getLayout().isIdentity() || elements.value_or(0) == 0)
    return elements;

  // Up to and with the last element that the layout reaches.
  llvm::SmallVector<std::int64_t> strides;
  std::int64_t offset = 0;
  if (mlir::failed(type.getStridesAndOffset(strides, offset)) || offset < 0)
    return std::nullopt;
  Count extent = static_cast<std::uint64_t>(offset) + 1;
  for (const auto [size, stride] : llvm::zip(shape, strides)) {
    if (stride < 0 || !extent)
      return std::nullopt;
    extent = llvm::checkedMulAddUnsigned<std::uint64_t>(*size - 1, stride, *extent);
  }
  return extent;
}

mlir::Type allocatedType(mlir::Operation *alloca) {
  for (const llvm::StringRef name : {"elem_type", "in_type", "allocaType"})
    if (const auto type = alloca->getAttrOfType<mlir::TypeAttr>(name))
      return type.getValue();
  return {};
}

} // namespace

bool isAlloca(mlir::Operation *op) {
  return op->getNumResults() == 1 &&
         llvm::is_contained({"llvm.alloca", "memref.alloca", "fir.alloca", "cir.alloca"},
                            op->getName().getStringRef());
}

bool isConstant(mlir::Operation *op) {
  return op->getNumOperands() == 0 && (op->hasTrait<mlir::OpTrait::ConstantLike>() ||
                                       op->getName().getStringRef() == "cir.const");
}

mlir::Value dynamicSize(mlir::Operation *alloca) {
  for (const mlir::Value size : alloca->getOperands())
    if (!size.getDefiningOp() || !isConstant(size.getDefiningOp()))
      return size;
  return {};
}

Count allocatedBytes(mlir::Operation *alloca, const mlir::DataLayout &layout) {
  if (dynamicSize(alloca))
    return std::nullopt;
  if (const auto type = llvm::dyn_cast<mlir::MemRefType>(alloca->getResult(0).getType());
      type && alloca->getName().getDialectNamespace() == "memref")
    return times(memrefElements(type, alloca->getOperands()),
                 storageBytes(type.getElementType(), layout));
  const mlir::Type type = allocatedType(alloca);
  if (!type)
    return std::nullopt;
  if (Count bytes = storageBytes(type, layout)) {
    for (const mlir::Value count : alloca->getOperands())
      bytes = times(bytes, constantValue(count));
    return bytes;
  }
  std::string spelling;
  llvm::raw_string_ostream(spelling) << type;
  SpelledType spelled(layout.getTypeSize(mlir::IndexType::get(type.getContext())),
                      alloca->getOperands());
  const Count bytes = spelled.bytes(spelling);
  return spelled.usedAllExtents() ? bytes : std::nullopt;
}

} // namespace irlens::passes
