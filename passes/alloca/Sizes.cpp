#include "passes/alloca/Sizes.h"
#include "passes/common/Foreign.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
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

/// Sizes the common types of FIR, CIR and Triton by their spelling, since irlens links none of
/// them.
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
        llvm::is_contained({"!cir.ptr", "!fir.heap", "!fir.ptr", "!fir.ref", "!tt.ptr"}, name);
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

/// `DataLayout` ends the process when it is asked about any other type.
bool hasMlirLayout(mlir::Type type) {
  if (const auto vector = llvm::dyn_cast<mlir::VectorType>(type))
    return !vector.isScalable() && hasMlirLayout(vector.getElementType());
  return type.isIntOrIndexOrFloat() || llvm::isa<mlir::ComplexType>(type) ||
         (llvm::isa<mlir::DataLayoutTypeInterface>(type) &&
          type.getDialect().getNamespace() != "llvm");
}

/// With a count that is negative or overflows, the size may be anything.
std::optional<Bytes> times(const std::optional<Bytes> &bytes, Count count) {
  if (!bytes)
    return std::nullopt;
  const Count most = times(bytes->most, count);
  return most ? Bytes{bytes->least * *count, *most} : Bytes{0, UINT64_MAX};
}

std::optional<Bytes> elementBytes(mlir::Type type, Layout &layout, mlir::Operation *alloca) {
  // A descriptor has two pointers, an offset, and a size and a stride for each dimension.
  if (const auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type))
    return Bytes{0, 8 * (3 + 2 * (memref.hasRank() ? memref.getShape().size() : 0))};
  // A vector of any other rank is lowered to an array of rows, which MLIR's own size is not.
  if (const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
      vector && vector.getRank() != 1 && !vector.isScalable()) {
    const std::int64_t length = vector.getRank() == 0 ? 1 : vector.getShape().back();
    return times(
        elementBytes(mlir::VectorType::get(length, vector.getElementType()), layout, alloca),
        vector.getNumElements() / length);
  }
  const std::optional<Bytes> bytes = layout.strideOf(type);
  if ((bytes && bytes->exact()) || !hasMlirLayout(type))
    return bytes;
  const mlir::DataLayout mlirLayout = mlir::DataLayout::closest(alloca);
  const std::uint64_t size =
      llvm::alignTo(mlirLayout.getTypeSize(type).getKnownMinValue(),
                    std::max<std::uint64_t>(mlirLayout.getTypeABIAlignment(type), 1));
  return Bytes{size, size};
}

Count spelledBytes(mlir::Type type, mlir::Operation *op, mlir::ValueRange extents) {
  std::string spelling;
  llvm::raw_string_ostream(spelling) << type;
  SpelledType spelled(
      mlir::DataLayout::closest(op).getTypeSize(mlir::IndexType::get(type.getContext())), extents);
  const Count bytes = spelled.bytes(spelling);
  return spelled.usedAllExtents() ? bytes : std::nullopt;
}

} // namespace

mlir::Value dynamicSize(mlir::Operation *alloca) {
  for (const mlir::Value size : alloca->getOperands())
    if (!size.getDefiningOp() || !isConstant(size.getDefiningOp()))
      return size;
  return {};
}

std::optional<Bytes> allocatedBytes(Program &program, mlir::Operation *alloca) {
  if (dynamicSize(alloca))
    return std::nullopt;
  Layout &layout = Layout::around(program, alloca);
  const llvm::StringRef dialect = dialectOf(alloca);
  if (const auto type = llvm::dyn_cast<mlir::MemRefType>(alloca->getResult(0).getType());
      type && dialect == "memref")
    return times(elementBytes(type.getElementType(), layout, alloca),
                 memrefElements(type, alloca->getOperands()));
  const mlir::Type type = allocatedType(alloca);
  if (!type)
    return std::nullopt;
  if (std::optional<Bytes> bytes =
          dialect == "llvm" ? layout.strideOf(type) : elementBytes(type, layout, alloca);
      bytes || dialect == "llvm") {
    for (const mlir::Value count : alloca->getOperands())
      bytes = times(bytes, constantValue(count));
    return bytes;
  }
  const Count bytes = spelledBytes(type, alloca, alloca->getOperands());
  return bytes ? std::optional(Bytes{*bytes, *bytes}) : std::nullopt;
}

std::optional<std::uint64_t> elementStride(Program &program, mlir::Type type, mlir::Operation *op) {
  if (const auto quantized = llvm::dyn_cast<mlir::quant::QuantizedType>(type))
    type = quantized.getStorageType();
  const std::optional<Bytes> bytes = elementBytes(type, Layout::around(program, op), op);
  if (!bytes)
    return spelledBytes(type, op, {});
  return llvm::isa<mlir::BaseMemRefType>(type) ? bytes->most : bytes->exact();
}

std::uint64_t frameBytes(mlir::Operation *alloca, Bytes bytes) {
  const auto given = alloca->getAttrOfType<mlir::IntegerAttr>("alignment");
  const std::uint64_t alignment =
      std::max<std::uint64_t>(given ? given.getValue().getLimitedValue() : 1, 1);
  return llvm::SaturatingMultiply(llvm::divideCeil(bytes.most, alignment), alignment);
}

} // namespace irlens::passes
