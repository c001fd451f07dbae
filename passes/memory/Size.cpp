#include "passes/memory/Size.h"

#include "passes/alloca/Sizes.h"
#include "passes/common/Library.h"
#include "passes/misuse/Arithmetic.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace irlens::passes::memory {
namespace {

void scale(Size &size, std::uint64_t count) {
  if (size.unit)
    size.unit = llvm::SaturatingMultiply(*size.unit, count);
}

/// A number that is computed from constants in a few steps.
std::optional<std::int64_t> constantOf(Program &program, mlir::Value value, unsigned steps = 6) {
  if (llvm::APInt number; mlir::matchPattern(value, mlir::m_ConstantInt(&number)))
    return number.trySExtValue();
  mlir::Operation *op = value.getDefiningOp();
  if (!op || !op->isRegistered() || steps == 0)
    return std::nullopt;
  if (auto size = llvm::dyn_cast<mlir::ShapedDimOpInterface>(op)) {
    const auto type = llvm::dyn_cast<mlir::ShapedType>(size.getShapedValue().getType());
    const std::int64_t at = mlir::getConstantIntValue(size.getDimension()).value_or(-1);
    const bool isStatic =
        type && type.hasRank() && at >= 0 && at < type.getRank() && !type.isDynamicDim(at);
    return isStatic ? std::optional(type.getDimSize(at)) : std::nullopt;
  }
  // The lowering of `memref.alloc` takes the bytes of an array from an offset to null.
  if (auto offset = llvm::isa<mlir::LLVM::PtrToIntOp>(op)
                        ? op->getOperand(0).getDefiningOp<mlir::LLVM::GEPOp>()
                        : nullptr;
      offset && offset.getBase().getDefiningOp<mlir::LLVM::ZeroOp>() &&
      offset.getRawConstantIndices().size() == 1) {
    const std::optional<std::int64_t> count =
        offset.getDynamicIndices().empty()
            ? offset.getRawConstantIndices().front()
            : constantOf(program, offset.getDynamicIndices().front(), steps - 1);
    const std::optional<std::uint64_t> stride = elementStride(program, offset.getElemType(), op);
    return count && stride ? llvm::checkedMul<std::int64_t>(*count, *stride) : std::nullopt;
  }
  const misuse::Operator which = misuse::operatorNamed(op->getName().getStringRef());
  if (which == misuse::Operator::none)
    return std::nullopt;
  llvm::SmallVector<misuse::Datum, 2> operands;
  for (const mlir::Value operand : op->getOperands()) {
    const std::optional<std::int64_t> number = constantOf(program, operand, steps - 1);
    if (!number)
      return std::nullopt;
    operands.push_back(misuse::Datum::of(*number));
  }
  const misuse::Datum result = misuse::compute(op, which, operands);
  return result.isNumber() ? std::optional(result.number) : std::nullopt;
}

void scale(Program &program, Size &size, mlir::Value count) {
  if (const std::optional<std::int64_t> number = constantOf(program, count); number >= 0)
    scale(size, *number);
  else
    size.factors.push_back({count});
}

/// The operands that give the dynamic dimensions of a new tensor or buffer, in their order.
llvm::SmallVector<mlir::Value> dynamicSizesOf(mlir::Value value) {
  mlir::Operation *op = value.getDefiningOp();
  if (!op ||
      !llvm::is_contained({"bufferization.alloc_tensor", "gpu.alloc", "memref.alloc",
                           "memref.alloca", "memref.realloc", "tensor.empty", "tensor.generate"},
                          op->getName().getStringRef()))
    return {};
  return llvm::filter_to_vector(op->getOperands(),
                                [](mlir::Value operand) { return operand.getType().isIndex(); });
}

Size shapedSize(Program &program, mlir::Value value, mlir::ShapedType type, mlir::Operation *op) {
  if (!type.hasRank())
    return {};
  Size size{elementStride(program, type.getElementType(), op)};
  const llvm::SmallVector<mlir::Value> given = dynamicSizesOf(value);
  const auto *next = given.begin();
  for (const auto [dimension, extent] : llvm::enumerate(type.getShape())) {
    if (!mlir::ShapedType::isDynamic(extent))
      scale(size, extent);
    else if (next != given.end())
      scale(program, size, *next++);
    else
      size.factors.push_back({{}, static_cast<unsigned>(dimension)});
  }
  return size;
}

/// What stands between the brackets of a `!torch.vtensor`, such as `[2,?],f32`.
std::optional<std::string> torchTensorBody(mlir::Type type) {
  const auto opaque = llvm::dyn_cast<mlir::OpaqueType>(type);
  if ((opaque ? opaque.getDialectNamespace().getValue() : type.getDialect().getNamespace()) !=
      "torch")
    return std::nullopt;
  std::string spelling;
  llvm::raw_string_ostream(spelling) << type;
  llvm::StringRef body = spelling;
  if (!body.consume_front("!torch.vtensor"))
    return std::nullopt;
  return body.trim("<>").str();
}

Size torchSize(llvm::StringRef body) {
  auto [shape, element] = body.split(']');
  element = element.ltrim(", ");
  const bool isComplex = element.consume_front("complex<");
  element = element.drop_until(llvm::isDigit);
  std::uint64_t bits = 0;
  if (!shape.consume_front("[") || element.consumeInteger(10, bits) || bits > 128)
    return {};
  Size size{llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)) * (isComplex ? 2 : 1)};
  for (unsigned dimension = 0; !shape.empty(); ++dimension) {
    const auto [first, rest] = shape.split(',');
    if (std::uint64_t extent = 0; !first.trim().getAsInteger(10, extent))
      scale(size, extent);
    else
      size.factors.push_back({{}, dimension});
    shape = rest;
  }
  return size;
}

Size unlimitedSizeOf(Program &program, mlir::Value value) {
  mlir::Operation *maker = value.getDefiningOp();
  mlir::Operation *op = maker ? maker : value.getParentBlock()->getParentOp();
  // An allocation's layout may leave gaps between the elements.
  const bool isPlainAllocation =
      maker && (isAlloca(maker) || maker->getName().getStringRef() == "memref.alloc");
  if (const auto bytes = isPlainAllocation ? allocatedBytes(program, maker) : std::nullopt;
      bytes && bytes->exact())
    return {bytes->exact()};
  if (const auto shaped = llvm::dyn_cast<mlir::ShapedType>(value.getType())) {
    const auto memref = llvm::dyn_cast<mlir::MemRefType>(shaped);
    return isPlainAllocation && memref && !memref.getLayout().isIdentity()
               ? Size()
               : shapedSize(program, value, shaped, op);
  }
  if (const std::optional<std::string> body = torchTensorBody(value.getType()))
    return torchSize(*body);
  Size size;
  llvm::SmallVector<mlir::Value, 2> counts;
  if (const auto type =
          isPlainAllocation ? op->getAttrOfType<mlir::TypeAttr>("elem_type") : nullptr) {
    size.unit = elementStride(program, type.getValue(), op);
    counts = op->getOperands();
  } else if (const auto call = maker ? heapCallOf(program, maker) : std::nullopt;
             call && !call->sizes.empty()) {
    size.unit = 1;
    counts = call->sizes;
  }
  for (const mlir::Value count : counts)
    scale(program, size, count);
  return size;
}

} // namespace

bool isTensor(mlir::Type type) {
  return llvm::isa<mlir::TensorType>(type) || torchTensorBody(type);
}

Size sizeOf(Program &program, mlir::Value value) {
  const Size size = unlimitedSizeOf(program, value);
  if (size.unit == 0U)
    return {0};
  return size.unit && *size.unit <= largestSize ? size : Size();
}

} // namespace irlens::passes::memory
