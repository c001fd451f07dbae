/// The integer ops of `arith`, `index` and `llvm`. MLIR's folders may change an op, and the IR is
/// read-only.
#pragma once

#include "passes/misuse/Datum.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/IntegerSet.h"

namespace irlens::passes::misuse {

enum class Operator : std::uint8_t {
  none,
  constant,
  compare,
  compareFloats,
  signExtend,
  zeroExtend,
  add,
  subtract,
  multiply,
  bitAnd,
  bitOr,
  bitXor,
  shiftLeft,
  shiftRightSigned,
  shiftRightUnsigned,
  divideSigned,
  divideUnsigned,
  divideUp,
  divideDown,
  remainderSigned,
  remainderUnsigned,
  minimum,
  maximum,
  minimumUnsigned,
  maximumUnsigned,
};
Operator operatorNamed(llvm::StringRef name);

/// The bits of an integer or an index; 0 for any other type, and for one that is wider than 64.
unsigned widthOf(mlir::Type type);

/// A float is known only as an input, and is then a whole number that is no larger than this.
constexpr std::int64_t largestFloat = 1 << 20;
inline bool isChoosableFloat(mlir::Type type) { return type.isF32() || type.isF64(); }
/// The whole number next to a float constant.
std::optional<std::int64_t> roundedConstant(mlir::Value value);

bool dividesByZero(Operator which, llvm::ArrayRef<Datum> operands);
/// The one result of `op`.
Datum compute(mlir::Operation *op, Operator which, llvm::ArrayRef<Datum> operands);
/// The largest or the smallest of a map's results.
Datum compute(mlir::AffineMap map, llvm::ArrayRef<Datum> operands, bool largest);
/// Whether the operands are in the set.
std::optional<bool> satisfy(mlir::IntegerSet set, llvm::ArrayRef<Datum> operands);

} // namespace irlens::passes::misuse
