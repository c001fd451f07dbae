#include "passes/misuse/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace irlens::passes::misuse {
namespace {

using llvm::APInt;
using Predicate = mlir::arith::CmpIPredicate;

constexpr std::pair<Operator, const char *> names[] = {
    {Operator::constant, "arith.constant index.bool.constant index.constant llvm.mlir.constant"},
    {Operator::compare, "arith.cmpi index.cmp llvm.icmp"},
    {Operator::compareFloats, "arith.cmpf llvm.fcmp"},
    {Operator::signExtend, "arith.extsi arith.index_cast arith.trunci index.casts llvm.freeze "
                           "llvm.intr.expect llvm.sext llvm.trunc"},
    {Operator::zeroExtend, "arith.extui arith.index_castui index.castu llvm.zext"},
    {Operator::add, "arith.addi index.add llvm.add"},
    {Operator::subtract, "arith.subi index.sub llvm.sub"},
    {Operator::multiply, "arith.muli index.mul llvm.mul"},
    {Operator::bitAnd, "arith.andi index.and llvm.and"},
    {Operator::bitOr, "arith.ori index.or llvm.or"},
    {Operator::bitXor, "arith.xori index.xor llvm.xor"},
    {Operator::shiftLeft, "arith.shli index.shl llvm.shl"},
    {Operator::shiftRightSigned, "arith.shrsi index.shrs llvm.ashr"},
    {Operator::shiftRightUnsigned, "arith.shrui index.shru llvm.lshr"},
    {Operator::divideSigned, "arith.divsi index.divs llvm.sdiv"},
    {Operator::divideUnsigned, "arith.divui index.divu llvm.udiv"},
    {Operator::divideUp, "arith.ceildivsi index.ceildivs"},
    {Operator::divideDown, "arith.floordivsi index.floordivs"},
    {Operator::remainderSigned, "arith.remsi index.rems llvm.srem"},
    {Operator::remainderUnsigned, "arith.remui index.remu llvm.urem"},
    {Operator::minimum, "arith.minsi index.mins llvm.intr.smin"},
    {Operator::maximum, "arith.maxsi index.maxs llvm.intr.smax"},
    {Operator::minimumUnsigned, "arith.minui index.minu llvm.intr.umin"},
    {Operator::maximumUnsigned, "arith.maxui index.maxu llvm.intr.umax"},
};

APInt bitsOf(const Datum &datum, unsigned width) {
  return APInt(64, datum.number, /*isSigned=*/true).sextOrTrunc(width);
}

/// The three dialects number their predicates alike.
template <typename Kind = Predicate>
Kind predicateOf(mlir::Operation *op) {
  if (auto index = llvm::dyn_cast<mlir::index::CmpOp>(op))
    return static_cast<Kind>(index.getPred());
  return static_cast<Kind>(op->getAttrOfType<mlir::IntegerAttr>("predicate").getInt());
}

std::optional<llvm::APFloat> floatOf(mlir::Value value, const Datum &datum) {
  if (!isChoosableFloat(value.getType()))
    return std::nullopt;
  if (mlir::FloatAttr constant; mlir::matchPattern(value, mlir::m_Constant(&constant)))
    return llvm::APFloat(constant.getValueAsDouble());
  return datum.isNumber() ? std::optional(llvm::APFloat(static_cast<double>(datum.number)))
                          : std::nullopt;
}

std::optional<APInt> compareFloats(mlir::Operation *op, llvm::ArrayRef<Datum> operands) {
  const std::optional<llvm::APFloat> left = floatOf(op->getOperand(0), operands[0]);
  const std::optional<llvm::APFloat> right = floatOf(op->getOperand(1), operands[1]);
  if (!left || !right)
    return std::nullopt;
  return APInt(1, mlir::arith::applyCmpPredicate(predicateOf<mlir::arith::CmpFPredicate>(op), *left,
                                                 *right));
}

std::optional<bool> areEqualAddresses(const Datum &left, const Datum &right) {
  if (left.kind == Datum::Kind::null && right.kind == Datum::Kind::null)
    return true;
  if ((left.kind == Datum::Kind::null && right.isNonNull) ||
      (right.kind == Datum::Kind::null && left.isNonNull))
    return false;
  if (left.isAddress() && left.isStart && left.isSameAs(right))
    return true;
  return std::nullopt;
}

std::optional<APInt> compare(mlir::Operation *op, const Datum &left, const Datum &right) {
  const Predicate predicate = predicateOf(op);
  if (left.isNumber() && right.isNumber()) {
    const unsigned width = widthOf(op->getOperand(0).getType());
    return APInt(
        1, mlir::arith::applyCmpPredicate(predicate, bitsOf(left, width), bitsOf(right, width)));
  }
  const std::optional<bool> equal = areEqualAddresses(left, right);
  if (!equal || (predicate != Predicate::eq && predicate != Predicate::ne))
    return std::nullopt;
  return APInt(1, *equal == (predicate == Predicate::eq));
}

std::optional<APInt> combine(Operator which, const APInt &left, const APInt &right) {
  const auto onlyIf = [](bool isDefined, auto make) {
    return isDefined ? std::optional<APInt>(make()) : std::nullopt;
  };
  const bool shifts = right.ult(left.getBitWidth());
  switch (which) {
  case Operator::add:
    return left + right;
  case Operator::subtract:
    return left - right;
  case Operator::multiply:
    return left * right;
  case Operator::bitAnd:
    return left & right;
  case Operator::bitOr:
    return left | right;
  case Operator::bitXor:
    return left ^ right;
  case Operator::shiftLeft:
    return onlyIf(shifts, [&] { return left.shl(right); });
  case Operator::shiftRightSigned:
    return onlyIf(shifts, [&] { return left.ashr(right); });
  case Operator::shiftRightUnsigned:
    return onlyIf(shifts, [&] { return left.lshr(right); });
  case Operator::divideSigned:
    return onlyIf(!right.isZero(), [&] { return left.sdiv(right); });
  case Operator::divideUnsigned:
    return onlyIf(!right.isZero(), [&] { return left.udiv(right); });
  case Operator::divideUp:
  case Operator::divideDown:
    return onlyIf(!right.isZero(), [&] {
      return llvm::APIntOps::RoundingSDiv(
          left, right, which == Operator::divideUp ? APInt::Rounding::UP : APInt::Rounding::DOWN);
    });
  case Operator::remainderSigned:
    return onlyIf(!right.isZero(), [&] { return left.srem(right); });
  case Operator::remainderUnsigned:
    return onlyIf(!right.isZero(), [&] { return left.urem(right); });
  case Operator::minimum:
    return llvm::APIntOps::smin(left, right);
  case Operator::maximum:
    return llvm::APIntOps::smax(left, right);
  case Operator::minimumUnsigned:
    return llvm::APIntOps::umin(left, right);
  case Operator::maximumUnsigned:
    return llvm::APIntOps::umax(left, right);
  default:
    return std::nullopt;
  }
}

std::optional<APInt> resultOf(mlir::Operation *op, Operator which, llvm::ArrayRef<Datum> operands,
                              unsigned width) {
  if (which == Operator::constant) {
    const auto number = op->getAttrOfType<mlir::IntegerAttr>("value");
    return number ? std::optional(number.getValue().sextOrTrunc(width)) : std::nullopt;
  }
  if (which == Operator::compare)
    return compare(op, operands[0], operands[1]);
  if (which == Operator::compareFloats)
    return compareFloats(op, operands);
  for (const Datum &operand : operands)
    if (operand.isNumber() && ((which == Operator::bitAnd && operand.number == 0) ||
                               (which == Operator::bitOr && operand.number == -1)))
      return bitsOf(operand, width);
  if (!llvm::all_of(operands, std::mem_fn(&Datum::isNumber)))
    return std::nullopt;
  if (which == Operator::signExtend)
    return bitsOf(operands[0], width);
  if (which == Operator::zeroExtend)
    return bitsOf(operands[0], widthOf(op->getOperand(0).getType())).zextOrTrunc(width);
  return combine(which, bitsOf(operands[0], width), bitsOf(operands[1], width));
}

Datum unknownFrom(llvm::ArrayRef<Datum> operands) {
  Datum result;
  for (const Datum &operand : operands)
    result.inputs |= operand.inputs;
  return result;
}

} // namespace

Operator operatorNamed(llvm::StringRef name) {
  for (const auto &[which, spellings] : names)
    if (llvm::is_contained(llvm::split(spellings, ' '), name))
      return which;
  return Operator::none;
}

unsigned widthOf(mlir::Type type) {
  if (const auto integer = llvm::dyn_cast<mlir::IntegerType>(type))
    return integer.getWidth() <= 64 ? integer.getWidth() : 0;
  return llvm::isa<mlir::IndexType>(type) ? 64 : 0;
}

std::optional<std::int64_t> roundedConstant(mlir::Value value) {
  const std::optional<llvm::APFloat> constant = floatOf(value, {});
  if (!constant || !(std::abs(constant->convertToDouble()) < largestFloat))
    return std::nullopt;
  return std::llround(constant->convertToDouble());
}

bool dividesByZero(Operator which, llvm::ArrayRef<Datum> operands) {
  return which >= Operator::divideSigned && which <= Operator::remainderUnsigned &&
         operands[1].isNumber() && operands[1].number == 0;
}

Datum compute(mlir::Operation *op, Operator which, llvm::ArrayRef<Datum> operands) {
  const unsigned width = widthOf(op->getResult(0).getType());
  const std::optional<APInt> result =
      width == 0 ? std::nullopt : resultOf(op, which, operands, width);
  return result ? Datum::of(result->getSExtValue()) : unknownFrom(operands);
}

Datum compute(mlir::AffineMap map, llvm::ArrayRef<Datum> operands, bool largest) {
  if (map.isSingleConstant())
    return Datum::of(map.getSingleConstantResult());
  llvm::SmallVector<mlir::Attribute> constants;
  for (const Datum &operand : operands) {
    if (!operand.isNumber())
      return unknownFrom(operands);
    constants.push_back(
        mlir::IntegerAttr::get(mlir::IndexType::get(map.getContext()), operand.number));
  }
  llvm::SmallVector<std::int64_t> results;
  map.partialConstantFold(constants, &results);
  if (results.empty())
    return {};
  return Datum::of(largest ? *llvm::max_element(results) : *llvm::min_element(results));
}

std::optional<bool> satisfy(mlir::IntegerSet set, llvm::ArrayRef<Datum> operands) {
  bool holds = true;
  for (const auto [expression, isEquality] : llvm::zip(set.getConstraints(), set.getEqFlags())) {
    const Datum side = compute(
        mlir::AffineMap::get(set.getNumDims(), set.getNumSymbols(), expression), operands, true);
    if (!side.isNumber())
      return std::nullopt;
    holds &= isEquality ? side.number == 0 : side.number >= 0;
  }
  return holds;
}

} // namespace irlens::passes::misuse
