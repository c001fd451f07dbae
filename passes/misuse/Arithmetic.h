/// The integer ops of `arith`, `index` and `llvm`. MLIR's folders may change an op, and the IR is
/// read-only.
#pragma once

#include "passes/misuse/Datum.h"

#include "mlir/IR/AffineMap.h"

namespace irlens::passes::misuse {

enum class Operator : std::uint8_t {
  none,
  constant,
  compare,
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
  remainderSigned,
  remainderUnsigned,
  minimum,
  maximum,
};
Operator operatorNamed(llvm::StringRef name);

/// The bits of an integer or an index; 0 for any other type, and for one that is wider than 64.
unsigned widthOf(mlir::Type type);

/// The one result of `op`.
Datum compute(mlir::Operation *op, Operator which, llvm::ArrayRef<Datum> operands);
/// The largest or the smallest of a map's results.
Datum compute(mlir::AffineMap map, llvm::ArrayRef<Datum> operands, bool largest);

} // namespace irlens::passes::misuse
